package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// A manifestObject is a Kubernetes object of any kind.
type manifestObject map[string]any

func parseObjects(manifest string) ([]manifestObject, error) {
	var objects []manifestObject
	for document := range strings.SplitSeq("\n"+manifest, "\n---\n") {
		var o manifestObject
		if err := yaml.Unmarshal([]byte(document+"\n"), &o); err != nil {
			return nil, err
		}
		if len(o) > 0 {
			objects = append(objects, o)
		}
	}
	return objects, nil
}

func (o manifestObject) metadata() map[string]any {
	metadata, _ := o["metadata"].(map[string]any)
	return metadata
}

// mark sets a label or an annotation.
func (o manifestObject) mark(kind, key, value string) {
	marks, ok := o.metadata()[kind].(map[string]any)
	if !ok {
		marks = map[string]any{}
		o.metadata()[kind] = marks
	}
	marks[key] = value
}

// collection goes by the kind's name. Of the kinds without a namespace it knows only the definitions of custom resources.
func (o manifestObject) collection(namespace string) string {
	group := fmt.Sprint("/apis/", o["apiVersion"])
	if o["apiVersion"] == "v1" {
		group = "/api/v1"
	}
	if o["kind"] != "CustomResourceDefinition" {
		group += "/namespaces/" + namespace
	}
	return group + "/" + strings.ToLower(fmt.Sprint(o["kind"])) + "s"
}

func (o manifestObject) path(namespace string) string {
	return fmt.Sprint(o.collection(namespace), "/", o.metadata()["name"])
}

func (o manifestObject) yaml() string {
	text, _ := yaml.Marshal(o) // it was decoded from YAML
	return string(text)
}

// apply waits a little for a kind to be served, since that comes some time after its definition is made.
func (o manifestObject) apply(ctx context.Context, client *kube.Client, namespace string) error {
	for tries := 1; ; tries++ {
		_, err := client.Do(ctx, http.MethodPatch, o.path(namespace), []byte(o.yaml()))
		if !errors.Is(err, kube.ErrNotFound) || tries == 100 {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
