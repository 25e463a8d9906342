package manifest

import (
	"errors"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// ErrSyntax is worded to follow a file's name. The parser's own errors quote the text, which can hold secrets.
var ErrSyntax = errors.New("is not valid YAML")

var separator = regexp.MustCompile(`^---[ \t]*(#.*)?\r?\n?$`)

// Documents splits a YAML stream as Helm does, at each line that starts with three dashes.
func Documents(text string) []string {
	var documents []string
	start, end := 0, 0
	for line := range strings.Lines(text) {
		// The expression is too slow to be run over megabytes of CRDs.
		if strings.HasPrefix(line, "---") && separator.MatchString(line) {
			documents = append(documents, text[start:end])
			start = end + len(line)
		}
		end += len(line)
	}
	return append(documents, text[start:])
}

// Parse returns the objects of a manifest. It leaves out empty documents, and gives a list's items in place of the list.
func Parse(text string) ([]Object, error) {
	var objects []Object
	for _, document := range Documents(text) {
		// Helm drops the white space before a separator, where YAML would refuse a tab.
		data, err := yaml.YAMLToJSON([]byte(strings.TrimSpace(document) + "\n"))
		if err != nil {
			return nil, ErrSyntax
		}
		object, err := FromJSON(data)
		if err != nil {
			return nil, ErrSyntax
		}
		switch {
		case strings.HasSuffix(object.Text("kind"), "List") && object["items"] != nil:
			objects = append(objects, object.Items("items")...)
		case len(object) > 0:
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// FromJSON decodes one object.
func FromJSON(data []byte) (Object, error) {
	var fields map[string]any
	err := json.Unmarshal(data, &fields)
	return fields, err
}

// UnmarshalJSON keeps whole numbers whole.
func (o *Object) UnmarshalJSON(data []byte) (err error) {
	*o, err = FromJSON(data)
	return err
}
