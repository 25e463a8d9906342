package bundle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/zarf-dev/zarf/src/pkg/value"
	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// Values returns the package values that the values_files of an HCL bundle gave a package. Each
// file is a Go template over the variables, and a later file is merged over an earlier one.
func (s Settings) Values(p *Package, stand StandIn) (map[string]any, error) {
	if len(p.valuesFiles) == 0 {
		return map[string]any{}, nil
	}
	vars := map[string]any{}
	for name, v := range s.tree {
		vars[name] = stand.fill(v)
	}

	merged := value.Values{}
	for _, f := range p.valuesFiles {
		// Where no file has variables, UDS CLI does not take a values file for a template.
		if s.tree != nil {
			filled, err := execute(f, vars)
			if err != nil {
				return nil, err
			}
			f = filled
		}
		values, err := zarfValues(f)
		if err != nil {
			return nil, err
		}
		merged.DeepMerge(values)
	}
	return merged, nil
}

// Mentioned returns the variables whose names are in a package's values_files.
func (s Settings) Mentioned(p *Package) []Variable {
	var mentioned []Variable
	for _, name := range slices.Sorted(maps.Keys(s.tree)) {
		if slices.ContainsFunc(p.valuesFiles, func(f file) bool { return bytes.Contains(f.text, []byte(name)) }) {
			mentioned = append(mentioned, s.tree[name])
		}
	}
	return mentioned
}

// fill returns a variable's value with the stand-ins for its parts. A part is named by its path, with
// underscores. What a template would take for false gets none, since that would send it down another branch.
func (s StandIn) fill(v Variable) any {
	switch whole := v.Value.(type) {
	case map[string]any:
		filled := map[string]any{}
		for key, member := range whole {
			part := v
			part.Value = member
			part.Path = append(slices.Clip(v.Path), key)
			filled[key] = s.fill(part)
		}
		return filled
	case []any:
		filled := make([]any, len(whole))
		for i, element := range whole {
			part := v
			part.Value = element
			part.InList = true
			filled[i] = s.fill(part)
		}
		return filled
	case bool:
		return whole
	}
	if truthy, _ := template.IsTrue(v.Value); truthy {
		if text, ok := s.text(strings.ToUpper(strings.Join(v.Path, "_")), v); ok {
			return text
		}
	}
	return v.Value
}

// templateError matches the start of text/template's errors: the line, and the expression if that is a plain reference.
// The rest can quote a value.
var templateError = regexp.MustCompile(`^template: values:(\d+):(?:\d+: executing "[^"]*" at <([.$][\w.]*)>)?`)

func execute(f file, vars map[string]any) (file, error) {
	t, err := template.New("values").Option("missingkey=error").Parse(string(f.text))
	if err != nil {
		field, _ := locate(f.root, err)
		return file{}, field.Errorf("it is not a valid Go template, or uses a function that UDS CLI does not have")
	}

	var out boundedBuffer
	err = t.Execute(&out, map[string]any{"vars": vars})
	if errors.Is(err, errTooLarge) {
		return file{}, f.root.Errorf("with its variables filled in, %w", err)
	}
	if err != nil {
		field, reference := locate(f.root, err)
		return file{}, field.Errorf("the template fails at %s: the variable is not set by the defaults, -config or -set, or is of another kind",
			cmp.Or(reference, "an expression"))
	}

	filled := file{out.text, f.root}
	if !bytes.Equal(filled.text, f.text) {
		filled.root.file += " (with its variables filled in)" // which may have moved its lines
	}
	return filled, nil
}

// locate returns the line of a template's error, and the reference at which it failed, if the error names one.
func locate(root Field, err error) (field Field, reference string) {
	found := templateError.FindStringSubmatch(err.Error())
	if found == nil {
		return root, ""
	}
	root.line, _ = strconv.Atoi(found[1]) // the pattern lets in only digits
	return root, found[2]
}

type boundedBuffer struct{ text []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.text)+len(p) > maxFileSize {
		return 0, errTooLarge
	}
	b.text = append(b.text, p...)
	return len(p), nil
}

// zarfValues reads a file of package values as Zarf does. The result has only the types of JSON, with int64 for an integer.
func zarfValues(f file) (map[string]any, error) {
	doc, err := parseDocument(f)
	if err != nil {
		return nil, err
	}
	var decoded map[string]any
	if err := doc.decode(&decoded); err != nil {
		return nil, err
	}
	text, err := json.Marshal(decoded)
	if err != nil {
		return nil, f.root.Errorf("it holds a value such as .inf or .nan, which Helm cannot store")
	}
	var values map[string]any
	if err := kubejson.Unmarshal(text, &values); err != nil {
		return nil, f.root.Errorf("it does not hold a map of values")
	}
	return values, nil
}
