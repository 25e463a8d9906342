package guard

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/guard/internal/values"
)

// A screen keeps one package's sensitive values out of what is shown of its releases.
//
// A new value is traced to the arguments that went into it. A live one cannot be:
// Helm does not store which were sensitive. So it is shown only where something
// vouches for it: a public value takes its place, or a public argument gave it.
type screen struct {
	secrets []string        // each line of each sensitive argument, old and new
	public  map[string]bool // the old arguments that are not sensitive, as JSON
}

// secretName matches the paths whose values are hidden whatever they came from.
var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)passw|passphrase|pwd|secret|token|credential|private|cert|crt|key\b|auth\b|\bpass\b`)
})

func (p *instance) screen() screen {
	s := screen{public: map[string]bool{}}
	s.learn(p.prior(), true)
	s.learn(p.planned(), false)

	var definitions []*v1alpha1.ZarfPackage
	if p.record != nil {
		definitions = append(definitions, &p.record.Data)
	}
	if p.source.Package != nil {
		definitions = append(definitions, p.source.Package)
	}
	oldVariables, _ := p.prior().variables()
	for _, pkg := range definitions {
		for _, v := range pkg.Variables {
			if v.Sensitive {
				s.hide(v.Default)
				s.hide(oldVariables[strings.ToUpper(v.Name)].Value)
			}
		}
	}
	// Whatever a variable was that is neither given nor a default, an action set it.
	for name, value := range asObject(p.before["set_variables"]) {
		text, _ := value.(string)
		if text != oldVariables[strings.ToUpper(name)].Value && !isDefault(definitions, name, text) {
			s.hide(text)
		}
	}
	return s
}

func isDefault(definitions []*v1alpha1.ZarfPackage, name, value string) bool {
	return slices.ContainsFunc(definitions, func(pkg *v1alpha1.ZarfPackage) bool {
		return slices.ContainsFunc(pkg.Variables, func(v v1alpha1.InteractiveVariable) bool {
			return strings.EqualFold(v.Name, name) && v.Default == value
		})
	})
}

// learn takes in the sensitive ones of a resource's arguments, and the others too if they vouch for live values.
func (s *screen) learn(arguments argument, vouch bool) {
	leaf := func(t *values.Tree) {
		switch {
		case t.Fields != nil || t.Unknown:
		case t.Secret:
			s.hideLeaf(t.Leaf)
		case vouch:
			s.public[t.JSON()] = true
		}
	}
	variables, _ := arguments.variables()
	for _, v := range variables {
		leaf(&values.Tree{Leaf: v.Value, Secret: v.Secret})
	}
	arguments.packageValues().Each(leaf)
	for _, t := range readOverrides(arguments.get("component")).byChart {
		t.Each(leaf)
	}
}

func (s *screen) hideLeaf(leaf any) {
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
func (s *screen) hide(secret string) {
	for line := range strings.Lines(secret) {
		line = strings.TrimSpace(line)
		if line != "" {
			s.secrets = append(s.secrets, line)
		}
	}
}

// short is the length below which a secret is too likely to be part of other words by chance.
const short = 4

// leaks reports whether JSON text spells a secret. A short one counts only as the whole value.
func (s screen) leaks(text string) bool {
	return slices.ContainsFunc(s.secrets, func(secret string) bool {
		escaped := values.Of(secret).JSON()
		escaped = escaped[1 : len(escaped)-1]
		return strings.Trim(text, `"`) == escaped || len(secret) >= short && strings.Contains(text, escaped)
	})
}

// path returns a difference's path. A key that only the live values have can be an old secret.
func (s screen) path(d values.Difference) string {
	path := slices.Clone(d.Path)
	for i, key := range path {
		if d.After == nil && len(key) >= short && s.leaks(values.Of(key).JSON()) && !secretName().MatchString(key) {
			path[i] = hidden
		}
	}
	return dotted(path)
}

func (s screen) show(differences []values.Difference) []ValueChange {
	var changes []ValueChange
	for _, d := range differences {
		change := ValueChange{Path: s.path(d), Action: actionOf(d)}
		change.Before, change.After = s.sides(d)
		changes = append(changes, change)
	}
	return changes
}

func (s screen) sides(d values.Difference) (before, after string) {
	sensitive := secretName().MatchString(dotted(d.Path)) || d.After != nil && d.After.Secret
	text := func(t *values.Tree, vouched bool) string {
		value := t.JSON()
		_, isList := t.Leaf.([]any) // its items have keys of their own
		if sensitive || !vouched || s.leaks(value) || isList && secretName().MatchString(value) || userinfo.MatchString(value+"/") {
			return hidden
		}
		return value
	}
	known := d.After != nil && !d.After.Unknown
	if known {
		after = text(d.After, true)
	}
	if d.Before != nil && actionOf(d) != ValueUnknown {
		fromSecret := strings.HasPrefix(dotted(d.Path), "Secret/")
		before = text(d.Before, !fromSecret && (known && after != hidden && !blankValue(d.After) || s.public[d.Before.JSON()]))
	}
	return before, after
}

// blankValue reports whether a value is the kind of placeholder that a package leaves for a secret.
func blankValue(t *values.Tree) bool { return t.Leaf == nil || t.Leaf == "" }
