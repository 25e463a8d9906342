package guard

import (
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// unpatchedPlan finds a saved plan that was made without some or all of the rules that are in force.
func unpatchedPlan(f *forecast.Forecast) []verdict.Finding {
	if f.Unpatched {
		return []verdict.Finding{{
			Severity: Block,
			Summary:  "rules change this configuration, but the saved plan was not made by tf",
			Detail:   "A plan carries its own copy of the configuration, so applying this one would leave out every rule.",
			Hints:    []Hint{{Text: "make the plan again with tf plan -out, and apply that one"}},
		}}
	}
	if f.Stamp.Rules == nil {
		return nil // the stamp is not there yet, or is from a release that listed no rules
	}
	missing := slices.DeleteFunc(slices.Clone(f.Rules), func(r Rule) bool { return slices.Contains(f.Stamp.Rules, r.Digest) })
	if len(missing) == 0 {
		return nil
	}
	summary := "the saved plan was made without a rule that is in force here"
	if len(missing) > 1 {
		summary = fmt.Sprintf("the saved plan was made without %d rules that are in force here", len(missing))
	}
	return []verdict.Finding{{
		Severity: Block,
		Summary:  summary,
		Detail:   "A plan carries its own copy of the configuration, so a rule that was added or edited since, that the planning job lacked, or whose when { env } was false there, would be left out.",
		Hints:    []Hint{{Text: "make the plan again with tf plan -out, under the same rule files and TAPGUARD_RULES, and with the variables that switch the rule on"}},
		At:       missing[0].At,
	}}
}
