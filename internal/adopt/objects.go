package adopt

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strings"

	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// An object is one of a release's Kubernetes objects, as kubectl names it.
type object struct {
	Namespace string // kubectl ignores it for a kind that has none
	Type      string // KIND.VERSION.GROUP
	Name      string
}

// manifestEntry is a document of a release's manifest: an object, or a list of them.
type manifestEntry struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Items []manifestEntry `json:"items"`
}

// objectsIn lists a release's objects. Its errors do not quote the manifest, which can hold secrets.
func objectsIn(manifest, namespace string) ([]object, error) {
	var objects []object
	documents := kubeyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(manifest)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		var entry *manifestEntry
		if err != nil || yaml.Unmarshal(document, &entry) != nil {
			return nil, errors.New("its manifest is not a series of Kubernetes objects")
		}
		if entry == nil {
			continue // only comments
		}
		found, err := entry.objects(namespace)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
}

func (e manifestEntry) objects(namespace string) ([]object, error) {
	if strings.HasSuffix(e.Kind, "List") && e.Items != nil {
		var objects []object
		for _, item := range e.Items {
			found, err := item.objects(namespace)
			if err != nil {
				return nil, err
			}
			objects = append(objects, found...)
		}
		return objects, nil
	}
	if e.APIVersion == "" || e.Kind == "" || e.Metadata.Name == "" {
		return nil, errors.New("its manifest has an object without a kind or a name")
	}
	group, version, grouped := strings.Cut(e.APIVersion, "/")
	if !grouped {
		group, version = "", e.APIVersion
	}
	return []object{{cmp.Or(e.Metadata.Namespace, namespace), e.Kind + "." + version + "." + group, e.Metadata.Name}}, nil
}
