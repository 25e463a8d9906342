package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zarf-dev/zarf/src/pkg/value"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

const defaultsName = "defaults.uds.hcl"

// An hclConfig is a config.uds.hcl.
type hclConfig struct {
	Options   *hclOptions    `hcl:"options,block"`
	Variables *hcl.Attribute `hcl:"variables,optional"`
	Rest      hcl.Body       `hcl:",remain"`
}

type hclOptions struct {
	Architecture  string   `hcl:"architecture,optional"`
	PlainHTTP     bool     `hcl:"plain_http,optional"`
	SkipTLSVerify bool     `hcl:"skip_tls_verify,optional"`
	Rest          hcl.Body `hcl:",remain"`
}

// An hclDefaults is a defaults.uds.hcl.
type hclDefaults struct {
	Variables *hcl.Attribute `hcl:"variables,optional"`
}

// readHCLSettings lays the configuration's variables over the defaults, and those of -set over both.
func readHCLSettings(d HCLDeployment) (Settings, error) {
	s := Settings{Set: d.Set, Dir: d.Dir}
	if err := s.readDefaults(filepath.Join(filepath.Dir(d.Bundle), defaultsName)); err != nil {
		return s, err
	}
	if d.Config != "" {
		if err := s.readConfig(d.Config); err != nil {
			return s, err
		}
	}
	for _, entry := range d.Set {
		if err := s.addSet(entry); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *Settings) readDefaults(name string) error {
	f, err := openFile(s.Dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.addDefaults(f)
}

func (s *Settings) addDefaults(f file) error {
	h, err := parseHCL(f)
	if err != nil {
		return err
	}
	var written hclDefaults
	if err := h.decode(h.scope(), &written); err != nil {
		return err
	}
	return s.addVariables(h, written.Variables)
}

func (s *Settings) readConfig(name string) error {
	if !IsHCL(name) {
		return fmt.Errorf("%s: a bundle in HCL takes a configuration in HCL, such as config.uds.hcl", name)
	}
	f, err := openFile(s.Dir, name)
	if err != nil {
		return err
	}
	return s.addConfig(f)
}

func (s *Settings) addConfig(f file) error {
	h, err := parseHCL(f)
	if err != nil {
		return err
	}
	var written hclConfig
	if err := h.decode(h.scope(), &written); err != nil {
		return err
	}
	s.Config = Config{Field: h.root, Ignored: skipped(h.root, written, "it sets no variable of a package")}
	if o := written.Options; o != nil {
		s.Config.Options = Options{o.Architecture, o.PlainHTTP, o.SkipTLSVerify}
		s.Config.Ignored = append(s.Config.Ignored, skipped(h.root.Key("options"), o, ownSetting)...)
	}
	return s.addVariables(h, written.Variables)
}

// secretMark is on each value that comes from the functions sensitive or file.
type secretMark struct{}

func markSecret(v cty.Value) cty.Value { return v.Mark(secretMark{}) }

var sensitiveFunction = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType}},
	Type:   func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
	Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return markSecret(args[0]), nil },
})

// addVariables adds the argument "variables" of a file, which may have none.
func (s *Settings) addVariables(h hclFile, attribute *hcl.Attribute) error {
	if attribute == nil {
		return nil
	}
	scope := &hcl.EvalContext{Functions: map[string]function.Function{"file": h.fileFunction(markSecret), "sensitive": sensitiveFunction}}
	marked, diags := attribute.Expr.Value(scope)
	if diags.HasErrors() {
		return h.errorOf(diags)
	}
	object, _ := marked.Unmark()
	field := h.root.Key("variables")
	if object.IsNull() || !object.IsKnown() || !object.Type().IsObjectType() {
		return field.Errorf("an object is expected here")
	}

	if s.tree == nil {
		s.tree = map[string]Variable{}
	}
	fields, members := field.fields(), object.AsValueMap()
	for _, name := range slices.Sorted(maps.Keys(members)) {
		place, spelledOut := fields[name]
		if !spelledOut {
			place = field.named(name)
		}
		decoded, err := fromCty(members[name])
		if err != nil {
			return place.Errorf("%w", err)
		}
		sensitive := marked.IsMarked() || members[name].ContainsMarked()
		s.merge(name, Variable{Value: decoded, Origin: Shared, Where: place.String(), Sensitive: sensitive})
	}
	return nil
}

// addSet adds one NAME=VALUE. The value is HCL if it is a number or a boolean, or starts as a string, a list or an object does.
func (s *Settings) addSet(entry string) error {
	name, text, _ := strings.Cut(entry, "=")
	v := Variable{Origin: SetForAll, Where: "-set " + name}
	text = strings.TrimSpace(text)
	mustBeHCL := strings.IndexAny(text, `"[{`) == 0 || slices.Contains([]string{"true", "false", "null"}, text)

	var evaluated cty.Value
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if !diags.HasErrors() {
		evaluated, diags = expr.Value(nil)
	}
	if diags.HasErrors() && mustBeHCL {
		return fmt.Errorf("%s: its value is not valid HCL: %s", v.Where, diags[0].Summary)
	}

	v.Value = text
	if mustBeHCL || !diags.HasErrors() && evaluated.Type() == cty.Number {
		decoded, err := fromCty(evaluated)
		if err != nil {
			return fmt.Errorf("%s: %w", v.Where, err)
		}
		v.Value = decoded
	}
	if s.tree == nil {
		s.tree = map[string]Variable{}
	}
	s.merge(strings.TrimSpace(name), v)
	return nil
}

// merge lays a variable over the one of that name. Objects are merged, and anything else is replaced.
func (s *Settings) merge(name string, v Variable) {
	earlier := s.tree[name]
	merged := value.Values{name: earlier.Value}
	merged.DeepMerge(value.Values{name: v.Value})

	v.Value = merged[name]
	v.Path = []string{name}
	v.Sensitive = v.Sensitive || earlier.Sensitive
	s.tree[name] = v
}

// fromCty returns a value as UDS CLI's templates see it, with every number a float64.
func fromCty(v cty.Value) (any, error) {
	v, _ = v.Unmark()
	switch t := v.Type(); {
	case v.IsNull() || !v.IsKnown():
		return nil, errors.New("it holds a null, which UDS CLI refuses in a variable")
	case t == cty.String:
		return v.AsString(), nil
	case t == cty.Bool:
		return v.True(), nil
	case t == cty.Number:
		number, _ := v.AsBigFloat().Float64()
		if math.IsInf(number, 0) {
			return nil, errors.New("it holds a number that is too large")
		}
		return number, nil
	case t.IsObjectType() || t.IsMapType():
		members := map[string]any{}
		for name, member := range v.AsValueMap() {
			decoded, err := fromCty(member)
			if err != nil {
				return nil, err
			}
			members[name] = decoded
		}
		return members, nil
	default:
		elements := []any{}
		for _, element := range v.AsValueSlice() {
			decoded, err := fromCty(element)
			if err != nil {
				return nil, err
			}
			elements = append(elements, decoded)
		}
		return elements, nil
	}
}

// zarfVariables returns what Zarf gets of an HCL bundle's variables: those at the top that are no list or object, as text.
func (s Settings) zarfVariables() Variables {
	variables := Variables{}
	for _, name := range slices.Sorted(maps.Keys(s.tree)) {
		v := s.tree[name]
		switch scalar := v.Value.(type) {
		case float64:
			v.Value = strconv.FormatFloat(scalar, 'f', -1, 64)
		case []any, map[string]any:
			continue
		}
		upper := strings.ToUpper(name)
		if other, seen := variables[upper]; seen {
			v.Sensitive = v.Sensitive || other.Sensitive
			v.Conflict = other.Conflict
			if other.Text() != v.Text() {
				v.Conflict = fmt.Errorf("%s: to Zarf, %s is the same variable, so there is no telling which value was deployed; take one out", v.Where, other.Where)
			}
		}
		variables[upper] = v
	}
	return variables
}
