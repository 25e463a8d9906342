// Package live works on the objects of a test's cluster. It records them, puts a
// recording into another cluster, and does the part of the controllers that Helm waits for.
package live

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// A Cluster is a connection to an API server.
type Cluster struct {
	objects dynamic.Interface
	kinds   discovery.DiscoveryInterface
}

// Connect uses the current context of a kubeconfig file.
func Connect(kubeconfig string) (*Cluster, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	kinds, err := discovery.NewDiscoveryClientForConfig(config)
	return &Cluster{objects, kinds}, err
}

// An Entry is one line of a snapshot.
type Entry struct {
	Plural string
	Object *unstructured.Unstructured
}

// unrecorded are the kinds that only the bed, the API server and [Cluster.WhileControlled] make.
var unrecorded = []string{"componentstatuses", "events", "ipaddresses", "nodes", "pods", "replicasets"}

// List returns the objects that packages and people have made, in an order in which they can be made again.
func (c *Cluster) List(ctx context.Context) ([]Entry, error) {
	groups, err := c.kinds.ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) { // nothing runs behind a package's APIService
		return nil, err
	}
	var entries []Entry
	for _, group := range groups {
		version, err := schema.ParseGroupVersion(group.GroupVersion)
		if err != nil {
			return nil, err
		}
		for _, kind := range group.APIResources {
			if !slices.Contains(kind.Verbs, "list") || slices.Contains(unrecorded, kind.Name) {
				continue
			}
			list, err := c.objects.Resource(version.WithResource(kind.Name)).List(ctx, metav1.ListOptions{})
			if err != nil {
				return nil, fmt.Errorf("listing %s: %w", kind.Name, err)
			}
			for _, o := range list.Items {
				if !builtIn(&o) {
					entries = append(entries, Entry{kind.Name, &o})
				}
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.rank(), b.rank()) })
	return entries, nil
}

// Snapshot writes what [Cluster.List] returns to a file.
func (c *Cluster) Snapshot(ctx context.Context, file string) error {
	entries, err := c.List(ctx)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	for _, entry := range entries {
		if entry.Object.GetLabels()["status"] == "superseded" {
			continue // Helm's earlier revisions would only make the file larger.
		}
		if err := json.NewEncoder(&text).Encode(entry); err != nil {
			return err
		}
	}
	return os.WriteFile(file, text.Bytes(), 0o600)
}

func builtIn(o *unstructured.Unstructured) bool {
	managers := o.GetManagedFields()
	return len(managers) > 0 && !slices.ContainsFunc(managers, func(m metav1.ManagedFieldsEntry) bool {
		return m.Manager != "kube-apiserver" && m.Manager != "api-priority-and-fairness-config-producer-v1"
	})
}

// rank puts what other objects need before them, and what could refuse them after.
func (e Entry) rank() string {
	switch e.Plural {
	case "namespaces", "customresourcedefinitions":
		return "1" + e.Plural
	case "validatingadmissionpolicybindings":
		return "3" + e.Plural
	}
	return "2" + e.Plural
}

// Read returns the entries of a snapshot.
func Read(file string) ([]Entry, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for line := range bytes.Lines(text) {
		var entry Entry
		if err := json.Unmarshal(line, &entry); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
