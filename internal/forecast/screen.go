package forecast

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A Screen keeps one package's sensitive values out of what is shown of its releases.
//
// A new value is traced to the arguments that went into it. A live value cannot be, since Helm
// does not store which were sensitive. So a live value is shown only if something vouches for it:
// a public value takes its place, or a public argument in state gave it.
type Screen struct {
	secrets []string        // each line of each sensitive argument, old and new
	public  map[string]bool // the old arguments that are not sensitive, as JSON
}

func newScreen(p *Package) Screen {
	s := Screen{public: map[string]bool{}}
	p.Before.Inputs.EachLeaf(func(leaf *values.Tree) {
		s.learn(leaf)
		if !leaf.Secret {
			s.public[leaf.JSON()] = true
		}
	})
	p.After.Inputs.EachLeaf(s.learn)

	var declared []v1alpha1.InteractiveVariable
	if p.Record != nil {
		declared = append(declared, p.Record.Data.Variables...)
	}
	if p.Source.Package != nil {
		declared = append(declared, p.Source.Package.Variables...)
	}
	given := p.Before.Inputs.Variables
	for _, v := range declared {
		if v.Sensitive {
			s.hide(v.Default)
			s.hide(given[strings.ToUpper(v.Name)].Value)
		}
	}
	// A value that came from neither the user nor the default must have been set by an action.
	for name, value := range p.Before.SetVariables {
		isDefault := func(v v1alpha1.InteractiveVariable) bool {
			return strings.EqualFold(v.Name, name) && v.Default == value
		}
		if value != given[name].Value && !slices.ContainsFunc(declared, isDefault) {
			s.hide(value)
		}
	}
	return s
}

func (s *Screen) learn(leaf *values.Tree) {
	if leaf.Secret {
		s.hideLeaf(leaf.Leaf)
	}
}

func (s *Screen) hideLeaf(leaf any) {
	switch v := leaf.(type) {
	case nil, bool: // hiding every true would hide nothing worth knowing
	case string:
		s.hide(v)
	case []any:
		for _, item := range v {
			values.Of(item).Each(func(t *values.Tree) { s.hideLeaf(t.Leaf) })
		}
	default:
		s.hide(values.Of(leaf).JSON())
	}
}

// hide goes by line, since YAML can indent or fold the lines of a value.
func (s *Screen) hide(text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			s.secrets = append(s.secrets, line)
		}
	}
}

// short is the length below which a secret is too likely to be part of other words by chance.
const short = 4

// spellsSecret reports whether JSON text holds a secret. A short one counts only as the whole value.
func (s Screen) spellsSecret(text string) bool {
	return slices.ContainsFunc(s.secrets, func(line string) bool {
		escaped := values.Of(line).JSON()
		escaped = escaped[1 : len(escaped)-1]
		return strings.Trim(text, `"`) == escaped || len(line) >= short && strings.Contains(text, escaped)
	})
}

// Path returns the dotted path of a difference. A key that only the live values have can be an old secret.
func (s Screen) Path(d values.Difference) string {
	path := slices.Clone(d.Path)
	for i, key := range path {
		if d.After == nil && len(key) >= short && s.spellsSecret(values.Of(key).JSON()) && !secret.IsName(key) {
			path[i] = secret.Hidden
		}
	}
	return cmp.Or(strings.Join(path, "."), ".")
}

// Value returns a difference as it may be shown.
func (s Screen) Value(d values.Difference) verdict.ValueChange {
	shown := verdict.ValueChange{Path: s.Path(d), Action: ActionOf(d)}
	sensitive := slices.ContainsFunc(d.Path, secret.IsName) || d.After != nil && d.After.Secret
	text := func(t *values.Tree, vouched bool) string {
		value := t.JSON()
		_, isList := t.Leaf.([]any) // its items have keys of their own
		if sensitive || !vouched || s.spellsSecret(value) || secret.IsText(value) || isList && secret.IsName(value) {
			return secret.Hidden
		}
		return value
	}
	if d.After != nil && !d.After.Unknown {
		shown.After = text(d.After, true)
	}
	if d.Before != nil && shown.Action != verdict.ValueUnknown {
		// A package leaves null or an empty string where it expects a secret.
		replacedByPublic := !slices.Contains([]string{"", secret.Hidden, "null", `""`}, shown.After)
		shown.Before = text(d.Before, replacedByPublic || s.public[d.Before.JSON()])
	}
	return shown
}

// SensitiveNames returns the sensitive arguments that can show up in the names of records, releases and components.
func (f *Forecast) SensitiveNames() []string {
	var names []string
	for _, p := range slices.Concat(f.Packages, f.Drifts) {
		if p.Before.Namespace.Sensitive || p.After.Namespace.Sensitive {
			names = append(names, p.Before.Namespace.Value, p.After.Namespace.Value)
		}
		if p.Before.Optional.Sensitive || p.After.Optional.Sensitive {
			names = slices.Concat(names, p.Before.Optional.Values, p.After.Optional.Values)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
