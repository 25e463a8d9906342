package guard

import (
	"fmt"
	"strings"
)

// valuesReset finds a first deployment over live releases that would lose values
// which someone else gave them. State knows none of those, so the plan shows nothing.
func valuesReset(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if !f.adopts(p) {
			continue
		}
		screen := p.screen()
		var lost, untold []Effect
		var first Release
		for _, o := range p.outcomes {
			if losses := o.losses(screen); losses != "" {
				if len(lost) == 0 {
					first = o.Release
				}
				lost = append(lost, releaseEffect(o.Release, "its live values", losses))
			}
			if f.cannotCompare(o) {
				untold = append(untold, releaseEffect(o.Release, "unknown", o.problem()))
			}
		}
		if len(lost) > 0 {
			findings = append(findings, p.wouldReset(first, lost))
		}
		if len(untold) > 0 {
			finding := p.finding(Block,
				fmt.Sprintf("%s may reset the values of %s: %s", p.label(), untold[0].Name, untold[0].After),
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

// adopts reports whether p is deployed for the first time from this state, over whatever is there.
// It is not if the provider would refuse it, or deploy another package.
func (f *facts) adopts(p *instance) bool {
	id, known := p.target()
	if !known || !f.readsReleases() || !f.meets(p) || p.renames() {
		return false
	}
	if p.fate == updated {
		return p.justImported()
	}
	r := f.records[id.Secret()]
	return r == nil || r == p.record && p.fate == deletedFirst
}

// cannotCompare reports whether something unreadable hides what an upgrade would change.
func (f *facts) cannotCompare(o outcome) bool {
	if o.live.Problem != "" {
		return o.action != Reinstall && !f.excused(o.live)
	}
	return o.action == Upgrade && o.unreadable != ""
}

// losses lists the live values that an upgrade changes or removes, or is empty.
func (o outcome) losses(s screen) string {
	if o.action != Upgrade {
		return ""
	}
	paths := map[ValueAction][]string{}
	for _, d := range o.differences {
		// An empty map gives Helm nothing.
		if d.Before != nil && d.Before.Fields == nil {
			paths[actionOf(d)] = append(paths[actionOf(d)], s.path(d))
		}
	}
	var parts []string
	if len(paths[ValueChanged]) > 0 {
		parts = append(parts, "changes "+few(paths[ValueChanged]))
	}
	if len(paths[ValueRemoved]) > 0 {
		parts = append(parts, "removes "+few(paths[ValueRemoved]))
	}
	return strings.Join(parts, "; ")
}

func (p *instance) wouldReset(first Release, lost []Effect) Finding {
	names := make([]string, len(lost))
	for i, e := range lost {
		names[i] = e.Name
	}
	hints := []Hint{{
		Text:  "give the resource those values, in vars, values or a component's override. Helm prints the live ones, secrets included:",
		Shell: fmt.Sprintf("helm get values %s --namespace %s", shellWord(first.Name), shellWord(first.Namespace)),
	}}
	if p.outcomeOf(first).raw {
		hints[0] = Hint{
			Text:  "give the resource the variables that it was deployed with, in vars. Helm prints the live manifests, secrets included:",
			Shell: fmt.Sprintf("helm get manifest %s --namespace %s", shellWord(first.Name), shellWord(first.Namespace)),
		}
	}
	if p.fate == updated {
		hints = append(hints, Hint{Text: "if a UDS bundle deployed it, tf guard adopt writes the resource with the bundle's values"})
	}
	finding := p.finding(Block,
		fmt.Sprintf("%s would reset live values of %s", p.label(), few(names)),
		"Helm replaces a release's values with those that it is given, and this configuration does not give the ones that are running.",
		hints...)
	finding.Effects = lost
	return finding
}
