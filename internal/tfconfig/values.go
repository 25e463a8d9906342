package tfconfig

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/patcher"
)

// VariablePrefix starts the name of the environment variable that sets a variable.
const VariablePrefix = "TF_VAR_"

// Values holds variables by name, each spelt as in the environment.
type Values map[string]string

// GivenValues returns the values that the environment, the automatic files and the
// flags set, in the engine's order of precedence. It reports false if a file
// cannot be read, in which case the engine stops before it asks for anything.
func (d Dir) GivenValues(flags engine.Flags) (Values, bool) {
	values := Values{}
	for _, setting := range d.Env {
		if setting, ok := strings.CutPrefix(setting, VariablePrefix); ok {
			values.set(setting)
		}
	}
	entries, _ := os.ReadDir(d.Path)
	var plain, auto []string
	for _, entry := range entries {
		switch name := strings.TrimSuffix(entry.Name(), ".json"); {
		case name == "terraform.tfvars":
			plain = append(plain, entry.Name())
		case strings.HasSuffix(name, ".auto.tfvars"):
			auto = append(auto, entry.Name())
		}
	}
	ok := true
	for _, name := range slices.Concat(plain, auto) {
		ok = values.read(d.Abs(name)) && ok
	}
	for _, flag := range flags {
		switch flag.Name {
		case "var":
			values.set(flag.Value)
		case "var-file":
			ok = values.read(d.Abs(flag.Value)) && ok
		}
	}
	return values, ok
}

func (v Values) set(setting string) {
	name, value, _ := strings.Cut(setting, "=")
	v[name] = value
}

func (v Values) read(path string) bool {
	text, err := os.ReadFile(path)
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		path += ".json"
	}
	if err != nil || (patcher.File{Name: path, Text: text}).Check().HasErrors() {
		return false
	}
	body, diags := ParseFile(path, text)
	attrs, more := body.JustAttributes()
	for name, attr := range attrs {
		v[name] = string(attr.Expr.Range().SliceBytes(text))
		if value, _ := attr.Expr.Value(nil); value.Type() == cty.String && value.IsKnown() && !value.IsNull() {
			v[name] = value.AsString()
		}
	}
	return !diags.Extend(more).HasErrors()
}

// Missing returns the required variables that have no value, in the order in
// which the engine asks for them.
func (v Values) Missing(declared map[string]Variable) []Variable {
	missing := slices.DeleteFunc(slices.Collect(maps.Values(declared)), func(d Variable) bool {
		_, given := v[d.Name]
		return given || d.optional
	})
	rank := map[bool]int{true: 0, false: 1} // early ones first
	slices.SortFunc(missing, func(a, b Variable) int {
		return cmp.Or(rank[a.Early]-rank[b.Early], strings.Compare(a.Name, b.Name))
	})
	return missing
}
