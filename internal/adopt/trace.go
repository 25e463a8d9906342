package adopt

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
	"github.com/tapguard/tapguard/internal/secret"
)

// A tracer puts references into one resource's values. It resolves a chart's overrides twice: as UDS CLI
// did, and with a mark for each variable that is a secret or shared. The first gives the exact values,
// and the second shows where the variables ended up. An export has no value yet, and is a mark in both.
type tracer struct {
	*translator
	resource  *resource
	variables bundle.Variables
	obstacle  error // the first value that cannot be said
}

// markFor returns a mark for a variable that should be referred to and not spelled out.
func (t *tracer) markFor(name string, v bundle.Variable) (string, bool) {
	if hasMark(v.Text()) {
		return "", false
	}
	text, isText := v.Value.(string)
	// UDS CLI hides what it gets from the environment, too.
	declared := t.secrets.names[name] || v.Sensitive || v.Origin == bundle.Environment
	named := isSecretPath(v.Path...) || v.Path == nil && isSecretPath(name)
	likely := named && canBeSecret(v.Value) || secret.IsText(text)
	forAll := slices.Contains([]bundle.Origin{bundle.Shared, bundle.Environment, bundle.SetForAll}, v.Origin)

	in := input{wanted: identifier(t.resource.name, name), value: v.Text(), secret: declared || likely}
	if t.useLocals && forAll {
		in.wanted = identifier(name)
	}
	in.description = "The bundle's variable " + name + "."
	if !in.secret && forAll && t.secrets.unread != "" && canBeSecret(v.Value) {
		in.secret = true
		in.description += fmt.Sprintf(" It may be a secret to package %s, which could not be read.", t.secrets.unread)
	}
	if in.secret || t.useLocals && v.Origin == bundle.Shared && isText && !v.InList {
		return t.marks.add(mark{input: &in}), true
	}
	return "", false
}

// text returns a variable as the string that Zarf gets.
func (t *tracer) text(name string) any {
	v := t.variables[name]
	v.Value = v.Text()
	marked, ok := t.markFor(name, v)
	if !ok {
		marked = v.Text()
	}
	return t.leaf(place{owner: "the Zarf variables"}.in(name), v.Text(), marked)
}

// resolve returns what the overrides gave a chart. live is what its release has now.
func (t *tracer) resolve(chart bundle.Chart, live map[string]any) (map[string]any, error) {
	exact, err := chart.Resolve(t.variables, nil)
	if err != nil {
		return nil, err
	}
	// An override inside a secret map fails on the mark. The whole map is then taken as the secret.
	marked, _ := chart.Resolve(t.variables, t.markFor)
	return t.members(place{owner: "chart " + chart.Name, live: live}, exact, marked), nil
}

// A place is where a value is in a chart's values.
type place struct {
	owner string
	path  []string // without the indexes of lists
	live  any      // what the release has there
}

func (p place) in(key string) place {
	members, _ := p.live.(map[string]any)
	return place{p.owner, append(slices.Clip(p.path), key), members[key]}
}

func (p place) at(i int) place {
	elements, _ := p.live.([]any)
	p.live = nil
	if i < len(elements) {
		p.live = elements[i]
	}
	return p
}

func (t *tracer) trace(p place, exact, marked any) any {
	if text, ok := marked.(string); ok {
		return t.leaf(p, exact, text)
	}
	switch e := exact.(type) {
	case map[string]any:
		m, _ := marked.(map[string]any)
		if keys := slices.Sorted(maps.Keys(e)); slices.Equal(keys, slices.Sorted(maps.Keys(m))) && !slices.ContainsFunc(keys, hasMark) {
			return t.members(p, e, m)
		}
	case []any:
		if m, _ := marked.([]any); len(m) == len(e) {
			return t.elements(p, e, m)
		}
	default:
		looksSecret := isSecretPath(p.path...) && canBeSecret(exact)
		if exact == marked && !looksSecret {
			return exact
		}
	}
	// A variable has changed the shape here, and it may be a secret one.
	return t.secret(p, exact)
}

func (t *tracer) members(p place, exact, marked map[string]any) map[string]any {
	traced := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(exact)) {
		inner := p.in(key)
		if meaning := meaningOf(exact, key); meaning == meaningOf(marked, key) {
			inner.path = p.in(meaning).path
		}
		traced[key] = t.trace(inner, exact[key], marked[key])
	}
	return traced
}

func (t *tracer) elements(p place, exact, marked []any) []any {
	traced := make([]any, len(exact))
	for i := range exact {
		traced[i] = t.trace(p.at(i), exact[i], marked[i])
	}
	return traced
}

// leaf traces a value that is a string once marks are filled in for variables.
func (t *tracer) leaf(p place, exact any, marked string) any {
	parts := t.marks.split(marked)
	if len(parts) == 1 && parts[0].isSecret() {
		in := *parts[0].input
		in.value = exact // as Helm typed it
		return t.refer(p, in)
	}

	// filled is what a template would give, and open is what of that a reader of the file would see.
	var filled, open string
	for _, part := range parts {
		text := part.text
		if part.mark != nil && part.input != nil {
			text = fmt.Sprint(part.input.value)
		}
		filled += text
		if hasMark(text) || part.isSecret() {
			text = " "
		}
		open += text
	}
	hasReference := open != filled
	switch {
	case secret.IsText(open) || !hasReference && isSecretPath(p.path...) && canBeSecret(exact):
		return t.secret(p, exact)
	case exact == filled:
		return t.template(p, parts)
	case slices.ContainsFunc(parts, part.isSecret):
		return t.secret(p, exact)
	}

	// Helm made something else of a shared setting, such as a number.
	if text, ok := exact.(string); ok {
		return t.template(p, t.marks.split(text))
	}
	return t.trace(p, exact, exact)
}

func (t *tracer) template(p place, parts []part) any {
	if !slices.ContainsFunc(parts, func(p part) bool { return p.mark != nil }) {
		var text strings.Builder
		for _, part := range parts {
			text.WriteString(part.text)
		}
		return text.String()
	}
	if len(parts) == 1 {
		return typedAs(p.live, t.reference(p, *parts[0].mark))
	}

	var e expression
	for _, part := range parts {
		if part.mark == nil {
			// A dollar sign would join the "${" after it.
			text := strings.TrimRight(part.text, "$")
			e.code += escape(text) + strings.Repeat(`${"$"}`, len(part.text)-len(text))
			continue
		}
		reference := t.reference(p, *part.mark)
		e.code += "${" + reference.code + "}"
		e.secret = e.secret || reference.secret
	}
	e.code = `"` + e.code + `"`
	return e
}

// typedAs converts an export, which is a string, to the type that Helm gave it before.
func typedAs(live any, e expression) any {
	if !e.secret {
		return e // a local, which is a string only where Helm kept it one
	}
	switch live.(type) {
	case json.Number:
		return call{"tonumber", e}
	case bool:
		return call{"tobool", e}
	default:
		return e
	}
}

func (t *tracer) reference(p place, m mark) expression {
	if m.input != nil {
		return t.refer(p, *m.input)
	}
	t.fail(m.missing)
	return expression{code: m.export, secret: true} // the provider marks every export sensitive
}

// secret moves a value into a variable that is named after its place.
func (t *tracer) secret(p place, value any) expression {
	return t.refer(p, input{
		wanted:      identifier(append([]string{t.resource.name}, p.path[max(0, len(p.path)-2):]...)...),
		value:       value,
		secret:      true,
		description: fmt.Sprintf("The value at %s of %s.", strings.Join(p.path, "."), p.owner),
	})
}

func (t *tracer) refer(p place, in input) expression {
	if hasMark(fmt.Sprint(in.value)) {
		t.fail(obstacle("the value at %s of %s joins an export with a secret, or has one in a key; give the export's value with -set", strings.Join(p.path, "."), p.owner))
	}
	named := t.names.input(in)
	t.resource.inputs = append(t.resource.inputs, named)
	return named.reference()
}

func (t *tracer) fail(err error) {
	if t.obstacle == nil {
		t.obstacle = err
	}
}
