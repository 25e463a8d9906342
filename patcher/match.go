package patcher

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// schedule adds the rule to the targets that it matches, and reports a rule that
// may not do what its author thinks.
func (r *rule) schedule(modules []Module, targets [][]*target) hcl.Diagnostics {
	matched := false
	var passedOver *target
	var types distinct
	for i, m := range modules {
		reach := r.reach(m)
		for _, t := range targets[i] {
			if reach.inside != nil && r.matches(t) {
				matched, t.rules = true, append(t.rules, scheduled{r, reach})
			} else if reach.inside == nil && passedOver == nil && r.modules == nil && hasType(r.kind) && r.matchesType(t) {
				passedOver = t
			}
			if !matched && t.kind == r.kind {
				types.add(t.typ)
			}
		}
	}
	var diags hcl.Diagnostics
	note := func(severity hcl.DiagnosticSeverity, summary, detail string) {
		diags = diags.Append(&hcl.Diagnostic{Severity: severity, Summary: summary, Detail: detail, Subject: r.declared.Ptr()})
	}
	detail := "No block has this type and name in these modules."
	if !matched && len(r.types) > 0 && !types.seen[r.types[0]] {
		detail += suggestion(r.types[0], types.list)
	}
	switch {
	case matched:
	case r.required == nil:
		note(hcl.DiagWarning, "Rule matches nothing", detail+" If it need not match, set required = false.")
	case *r.required:
		note(hcl.DiagError, "Rule matches nothing", detail+" The rule is required.")
	}
	if passedOver != nil {
		note(hcl.DiagWarning, "Rule skips child modules", fmt.Sprintf(
			`This rule is for the root module, so it leaves out %s. Set module_match to ["**"] for every module, or to [""] for the root alone.`, passedOver))
	}
	return diags
}

// matches reports whether the rule is for blocks like t, wherever they are.
func (r *rule) matches(t *target) bool {
	return r.matchesType(t) && (len(r.names) == 0 || anyGlob(r.names, t.name))
}

func (r *rule) matchesType(t *target) bool {
	return r.kind == t.kind && (len(r.types) == 0 || anyGlob(r.types, t.typ))
}

func anyGlob(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(glob, name) // Parse has checked the glob
		return ok
	})
}

// A reach is how a rule relates to the calls of one module directory. It holds
// one call that the rule is for and one that it is not for, where there are such.
type reach struct{ inside, outside *string }

func (r *rule) reach(m Module) reach {
	patterns := r.modules
	if patterns == nil {
		patterns = []string{""}
	}
	var found reach
	for _, call := range slices.Backward(m.Calls) {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return matchCall(pattern, call) }) {
			found.inside = &call
		} else {
			found.outside = &call
		}
	}
	return found
}

// matchCall matches a call path level by level. "**" stands for any number of
// levels, also none, and "" is the root module.
func matchCall(pattern, call string) bool {
	levels := func(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == '.' }) }
	names := levels(call)
	// matched[i] says whether the pattern so far matches the first i names.
	matched := make([]bool, len(names)+1)
	matched[0] = true
	for _, glob := range levels(pattern) {
		if glob == "**" {
			for i := range names {
				matched[i+1] = matched[i+1] || matched[i]
			}
			continue
		}
		for i := len(names); i > 0; i-- {
			matched[i] = matched[i-1] && anyGlob([]string{glob}, names[i-1])
		}
		matched[0] = false
	}
	return matched[len(names)]
}
