package guard

import (
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// valuesReset finds a first deployment over live releases that would lose values
// which someone else gave them. State knows none of those, so the plan shows nothing.
func valuesReset(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !f.IsFirstDeployment(p) {
			continue
		}
		var lost, untold []Effect
		var first Release
		for _, o := range p.Outcomes {
			if p.HasManaged(o.Release) {
				continue
			}
			if losses := lostValues(o); losses != "" {
				if len(lost) == 0 {
					first = o.Release
				}
				lost = append(lost, releaseEffect(o.Release, "its live values", losses))
			}
			if cannotCompare(f, o) {
				untold = append(untold, releaseEffect(o.Release, "unknown", o.Problem()))
			}
		}
		if len(lost) > 0 {
			findings = append(findings, wouldReset(p, first, lost))
		}
		findings = append(findings, resetFields(p)...)
		if len(untold) > 0 {
			finding := about(p, Block,
				fmt.Sprintf("%s may reset the values of %s: %s", p.Label(), untold[0].Name, untold[0].After),
				"This is its first deployment over releases that may be running, and there is no telling what it would change.",
				Hint{Text: "make that readable from here, then plan again"})
			if len(untold) > 1 {
				finding.Effects = untold
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// resetFields finds the fields that change because a variable in a chart's own text is not given.
func resetFields(p *forecast.Package) []verdict.Finding {
	var findings []verdict.Finding
	for _, outcome := range p.Outcomes {
		s := forecast.Step{Step: outcome.Deployment, Package: p, Outcome: outcome}
		for _, reset := range outcome.Resets {
			o := reset.Object
			finding := about(p, Block,
				fmt.Sprintf("%s would reset %s of %s, because it does not give variable %s", p.Label(), fieldPaths(s, o, reset.Paths), shown(s, o), reset.Variable),
				"Zarf fills that variable into the chart's own text, so Helm's stored values do not show what it was.",
				Hint{Text: fmt.Sprintf("give the resource %s, in vars, with the value that the live object has:", reset.Variable), Shell: kubectl("get", shown(s, o), "--output", "yaml")})
			findings = append(findings, withObject(s, o, finding))
		}
	}
	return findings
}

// cannotCompare reports whether something unreadable hides what an upgrade would change.
func cannotCompare(f *forecast.Forecast, o *forecast.Outcome) bool {
	if o.Live.Problem != "" {
		return o.Action != Reinstall && !f.ReadLater(o.Live.Forbidden)
	}
	return o.Action == Upgrade && o.Unreadable != ""
}

// lostValues lists the live values that an upgrade changes or removes, or is empty.
func lostValues(o *forecast.Outcome) string {
	if o.Action != Upgrade {
		return ""
	}
	paths := map[ValueAction][]string{}
	for _, d := range o.Differences {
		// An empty map gives Helm nothing.
		if d.Before != nil && d.Before.Fields == nil {
			paths[forecast.ActionOf(d)] = append(paths[forecast.ActionOf(d)], o.Screen.Path(d))
		}
	}
	var parts []string
	if len(paths[ValueChanged]) > 0 {
		parts = append(parts, "changes "+verdict.Few(paths[ValueChanged]))
	}
	if len(paths[ValueRemoved]) > 0 {
		parts = append(parts, "removes "+verdict.Few(paths[ValueRemoved]))
	}
	return strings.Join(parts, "; ")
}

func wouldReset(p *forecast.Package, first Release, lost []Effect) verdict.Finding {
	names := make([]string, len(lost))
	for i, e := range lost {
		names[i] = e.Name
	}
	hints := []Hint{{
		Text:  "give the resource those values, in vars, values or a component's override. Helm prints the live ones, secrets included:",
		Shell: fmt.Sprintf("helm get values %s --namespace %s", verdict.ShellWord(first.Name), verdict.ShellWord(first.Namespace)),
	}}
	if p.OutcomeOf(first).Raw {
		hints[0] = Hint{
			Text:  "give the resource the variables that it was deployed with, in vars. Helm prints the live manifests, secrets included:",
			Shell: fmt.Sprintf("helm get manifest %s --namespace %s", verdict.ShellWord(first.Name), verdict.ShellWord(first.Namespace)),
		}
	}
	if p.Fate == change.Updated {
		hints = append(hints, Hint{Text: "if a UDS bundle deployed it, tf guard adopt writes the resource with the bundle's values"})
	}
	finding := about(p, Block,
		fmt.Sprintf("%s would reset live values of %s", p.Label(), verdict.Few(names)),
		"Helm replaces a release's values with those that it is given, and this configuration does not give the ones that are running.",
		hints...)
	finding.Effects = lost
	return finding
}
