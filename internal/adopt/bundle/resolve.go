package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"helm.sh/helm/v4/pkg/strvals"
)

// A flag is the Helm option as which UDS CLI hands an override on. Helm applies them in this order.
type flag int

const (
	setJSON flag = iota // a list or a map
	set                 // any other value
	setFile
)

// An assignment is one PATH=TEXT for Helm. For setFile, text is what the file holds.
type assignment struct {
	flag       flag
	path, text string
	field      Field
}

var placeholder = regexp.MustCompile(`\$\{([^}]+)\}`)

// A StandIn returns a text to use in place of a variable's value, if there is one. With it a caller
// can find where a variable ends up, whatever the typing of Helm or of YAML makes of the value.
// The name is in capitals. A nil StandIn replaces nothing.
type StandIn func(name string, v Variable) (string, bool)

func (s StandIn) text(name string, v Variable) (string, bool) {
	if s == nil {
		return "", false
	}
	return s(name, v)
}

// Resolve returns the values that the overrides give Helm. It goes on past an
// override that fails, so the values are of use beside an error too.
func (o Overrides) Resolve(variables Variables, stand StandIn) (map[string]any, error) {
	fill := func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(match string) string {
			name := placeholderName(match)
			variable, isSet := variables[name]
			if !isSet {
				return match
			}
			if standIn, ok := stand.text(name, variable); ok {
				return standIn
			}
			return variable.Text()
		})
	}

	var assignments []assignment
	var errs []error
	for _, v := range o.Values {
		a, err := assign(v.Path, v.Value, v.field)
		a.text = fill(a.text)
		assignments = append(assignments, a)
		errs = append(errs, err)
	}
	for _, v := range o.Variables {
		variable, isSet := v.Lookup(variables)
		if !isSet {
			continue
		}
		a, err := v.assign(variable)
		if standIn, ok := stand.text(strings.ToUpper(v.Name), variable); ok {
			a.flag = max(a.flag, set)
			a.text = standIn
		}
		assignments = append(assignments, a)
		errs = append(errs, err)
	}

	slices.SortStableFunc(assignments, func(a, b assignment) int { return cmp.Compare(a.flag, b.flag) })
	values := map[string]any{}
	for _, a := range assignments {
		errs = append(errs, a.apply(values))
	}
	return values, errors.Join(errs...)
}

func placeholderName(match string) string {
	return strings.ToUpper(match[len("${") : len(match)-len("}")])
}

// Names returns the variables that the overrides ask for, in capitals.
func (o Overrides) Names() []string {
	var names []string
	for _, v := range o.Values {
		for _, match := range placeholder.FindAllString(fmt.Sprint(v.Value), -1) {
			names = append(names, placeholderName(match))
		}
	}
	for _, v := range o.Variables {
		names = append(names, strings.ToUpper(v.Name))
	}
	return names
}

// Lookup returns the variable's setting, or else its default. Without either, its path is left alone.
func (v ChartVariable) Lookup(variables Variables) (Variable, bool) {
	if variable := variables[strings.ToUpper(v.Name)]; variable.Value != nil {
		return variable, true
	}
	return Variable{Value: v.Default, Where: v.field.Key("default").String(), dir: v.field.dir}, v.Default != nil
}

func (v ChartVariable) assign(variable Variable) (assignment, error) {
	if !v.IsFile() {
		return assign(v.Path, variable.Value, v.field)
	}
	a := assignment{flag: setFile, path: v.Path, field: v.field}
	// The name is not shown: by mistake it may be the secret that the file should hold.
	text, err := readFile(variable.file())
	if err != nil {
		return a, v.field.Errorf("the file that %s names cannot be read: %w", variable.Where, err)
	}
	if !utf8.Valid(text) {
		return a, v.field.Errorf("the file that %s names is not UTF-8 text, which is all that HCL can hold", variable.Where)
	}
	a.text = string(text)
	return a, nil
}

func (v Variable) file() string { return resolve(v.dir, filepath.FromSlash(v.Text())) }

func assign(path string, value any, field Field) (assignment, error) {
	switch value.(type) {
	case []any, map[string]any:
		text, err := json.Marshal(value)
		if err != nil {
			return assignment{setJSON, path, "null", field}, field.Errorf("its value cannot be written as JSON")
		}
		return assignment{setJSON, path, string(text), field}, nil
	default:
		return assignment{set, path, fmt.Sprint(value), field}, nil
	}
}

func (a assignment) apply(values map[string]any) error {
	var err error
	switch a.flag {
	case setJSON:
		err = strvals.ParseJSON(a.path+"="+a.text, values)
	case set:
		err = strvals.ParseInto(strings.ReplaceAll(a.path+"="+a.text, ",", `\,`), values)
	case setFile:
		err = strvals.ParseIntoFile(a.path+"=file", values, func([]rune) (any, error) { return a.text, nil })
	}
	if err != nil {
		// Helm's own message can quote the value.
		return a.field.Errorf("Helm cannot set %q to this value: the path or the value is malformed, or another override sets a part of the path to something else", a.path)
	}
	return nil
}
