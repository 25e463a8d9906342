package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// A postRenderer does to one release's rendered text what Zarf's does. It fills in the
// variables, labels the objects, and takes Namespaces out of the release to make them itself.
type postRenderer struct {
	*deployment
	ctx        context.Context
	namespaces map[string]map[string]string // those that the release needs, with their labels
	crds       []string                     // the names of the CRDs among its objects
}

func (d *deployment) postRenderer(ctx context.Context, namespace string) *postRenderer {
	return &postRenderer{deployment: d, ctx: ctx, namespaces: map[string]map[string]string{namespace: nil}}
}

func (p *postRenderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	text, err := p.fill(rendered.Bytes())
	if err != nil {
		return nil, err
	}
	hooks, documents, err := releaseutil.SortManifests(map[string]string{"chart.yaml": string(text)}, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	for _, hook := range hooks {
		fmt.Fprintf(&out, "---\n%s\n", hook.Manifest)
	}
	for _, document := range documents {
		edited, err := p.edit(document.Content)
		if err != nil {
			return nil, err
		}
		if edited != nil {
			fmt.Fprintf(&out, "---\n%s\n", edited)
		}
	}
	return &out, p.makeNamespaces()
}

// edit returns nil for a document that is no part of the release.
func (p *postRenderer) edit(document string) ([]byte, error) {
	var object unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(document+"\n"), &object); err != nil || len(object.Object) == 0 {
		return nil, err
	}
	object.SetLabels(p.labelled(object.GetLabels()))
	podLabels := []string{"spec", "template", "metadata", "labels"}
	labels, found, err := unstructured.NestedStringMap(object.Object, podLabels...)
	if found {
		err = unstructured.SetNestedStringMap(object.Object, p.labelled(labels), podLabels...)
	}
	if err != nil {
		return nil, err
	}

	switch object.GetKind() {
	case "Namespace":
		p.namespaces[object.GetName()] = object.GetLabels()
		return nil, nil
	case "CustomResourceDefinition":
		p.crds = append(p.crds, object.GetName())
	}
	if _, known := p.namespaces[object.GetNamespace()]; !known && object.GetNamespace() != "" {
		p.namespaces[object.GetNamespace()] = nil
	}
	return yaml.Marshal(&object)
}

func (p *postRenderer) labelled(labels map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, labels)
	all["zarf.dev/package"] = p.record.Name
	if p.record.NamespaceOverride != "" {
		all["zarf.dev/namespace-override"] = p.record.NamespaceOverride
	}
	return all
}

// makeNamespaces leaves those that exist as they are.
func (p *postRenderer) makeNamespaces() error {
	existing, err := p.client.List(p.ctx, "/api/v1/namespaces")
	if err != nil {
		return err
	}
	for name, labels := range p.namespaces {
		if slices.ContainsFunc(existing, func(o kube.Object) bool { return o.Metadata.Name == name }) {
			continue
		}
		namespace := kube.New("Namespace", "", name)
		namespace.Metadata.Labels = map[string]string{"zarf.dev/agent": "mutate"}
		maps.Copy(namespace.Metadata.Labels, labels)
		namespace.Metadata.Labels["app.kubernetes.io/managed-by"] = "zarf"
		err = errors.Join(err, p.client.Apply(p.ctx, namespace))
	}
	return err
}

// awaitCRDs is the one part of Zarf's wait that can end in the bed. The next release may need the kinds.
func (p *postRenderer) awaitCRDs() error {
	type condition struct{ Type, Status string }
	for _, name := range p.crds {
		err := wait.PollUntilContextTimeout(p.ctx, 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			var crd struct {
				Status struct{ Conditions []condition }
			}
			body, err := p.client.Do(ctx, http.MethodGet, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"+name, nil)
			if err == nil {
				err = json.Unmarshal(body, &crd)
			}
			return slices.Contains(crd.Status.Conditions, condition{"Established", "True"}), err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
