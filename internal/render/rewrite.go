package render

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/internal/manifest"
)

// Between the templates and the stored manifest a document is parsed and written three times: by Helm with
// kyaml, by Zarf, and by Helm again. That can change its meaning, so these steps use the same libraries.

// fileAnnotation is how Helm remembers a document's template while the post-renderer has it.
const fileAnnotation = "postrenderer.helm.sh/postrender-filename"

// annotate returns a document as Helm hands it to Zarf. kyaml unwraps a List,
// and takes an unquoted marker for a comment, which it may move or drop.
func annotate(d document) (string, error) {
	return throughKyaml(d.text, kyaml.SetAnnotation(fileAnnotation, d.file))
}

func throughKyaml(text string, edit kyaml.Filter) (string, error) {
	nodes, err := kio.ParseAll(text)
	if err != nil {
		return "", err
	}
	for _, node := range nodes {
		if err := node.PipeE(edit); err != nil {
			return "", err
		}
	}
	return kio.StringAll(nodes)
}

// withLineBreak does as Zarf does, so that a block of text at a document's end gets back the line break that splitting took.
func withLineBreak(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

// parseAsZarf returns an empty object for a document that is only comments.
func parseAsZarf(text string) (manifest.Object, error) {
	var u unstructured.Unstructured
	err := yaml.Unmarshal([]byte(text), &u)
	return u.Object, err
}

// rewriteAndStore returns what Helm stores of an object that Zarf has labelled.
func rewriteAndStore(object manifest.Object) ([]manifest.Object, error) {
	text, err := yaml.Marshal(object)
	if err != nil {
		return nil, err
	}
	return store(string(text))
}

// store returns what Helm stores of a document that Zarf hands back.
func store(text string) ([]manifest.Object, error) {
	text, err := throughKyaml(text+"\n", kyaml.ClearAnnotation(fileAnnotation))
	if err != nil {
		return nil, err
	}
	return manifest.Parse(text)
}
