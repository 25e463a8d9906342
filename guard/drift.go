package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/verdict"
)

// drift finds what the refresh took in without a word: the engine shows a
// package that was upgraded behind its back as "No changes".
func drift(f *forecast.Forecast) []verdict.Finding {
	var vanished []verdict.Finding
	findings := append(valuesDrift(f), undoneEdits(f)...)
	for _, d := range f.Drifts {
		if d.Removes() {
			// The refresh always drops a package that needs no cluster, since Zarf keeps no record of it.
			if !f.Any(func(p *forecast.Package) bool { return p.Address == d.Address && p.NeedsNoCluster() }) {
				vanished = append(vanished, about(d, Warn,
					fmt.Sprintf("%s manages package %q, which was removed outside the engine", d.Label(), d.ID()), ""))
			}
		} else if changes := outsideChanges(d); len(changes) > 0 && !stoppedHalfWay(f, d) {
			findings = append(findings, about(d, Warn,
				fmt.Sprintf("%s manages package %q, which changed outside the engine: %s", d.Label(), d.ID(), strings.Join(changes, "; ")),
				"State takes this in, and the package may no longer be what its source holds."))
		}
	}
	if len(vanished) == 0 || f.Any((*forecast.Package).Managed) {
		return append(findings, vanished...)
	}

	all := verdict.Finding{Severity: Warn}
	if len(vanished) == 1 {
		all = vanished[0]
	}
	addresses := make([]string, len(vanished))
	for i, v := range vanished {
		addresses[i] = v.Address
	}
	all.Summary = "every managed package has vanished; is this another cluster?"
	all.Detail = fmt.Sprintf("The refresh found no record for %s. Applying drops what state knows of them.", strings.Join(addresses, ", "))
	all.Hints = []Hint{{Text: "check the kube context; to have another cluster refused, put what this prints in tap.hcl:", Shell: "tf guard pin"}}
	return append(findings, all)
}

// stoppedHalfWay reports whether a deployment that failed explains a package's drift. The check unhealthy says so.
func stoppedHalfWay(f *forecast.Forecast, d *forecast.Package) bool {
	return f.Any(func(p *forecast.Package) bool {
		return p.Address == d.Address && p.HasSoundRecord() && !p.Record.Finished()
	})
}

// undoneEdits finds the objects that someone has edited, where this change puts the package's values back.
func undoneEdits(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for s, o := range eachObject(f) {
		// After a deployment that failed, a field can differ from the stored manifest with nobody to blame.
		edits := slices.DeleteFunc(slices.Clone(o.Edits), func(path manifest.Path) bool {
			return s.Outcome.Live.Status != "deployed" && len(o.EditorsOf(path)) == 0
		})
		if len(edits) == 0 {
			continue
		}
		detail := "That field differs from what Helm last applied."
		if editors := o.EditorsOf(edits...); len(editors) > 0 {
			detail += fmt.Sprintf(" It was set by %s.", verdict.Few(editors))
		}
		findings = append(findings, aboutObject(s, o, Warn,
			fmt.Sprintf("%s would undo an edit of %s: %s", s.Package.Label(), shown(s, o), fieldPaths(s, o, edits)), detail,
			Hint{Text: "to keep the edit, configure the package so that it gives the live value"}))
	}
	return findings
}

// outsideChanges lists what the refresh found changed in a package's attributes.
func outsideChanges(d *forecast.Package) []string {
	asText := func(names change.Names) change.Text {
		return change.Text{Value: strings.Join(slices.Sorted(slices.Values(names.Values)), ", "), Sensitive: names.Sensitive}
	}
	var changes []string
	compare := func(attribute string, before, after change.Text) {
		switch {
		case before.Value == after.Value:
		case before.Sensitive || after.Sensitive:
			changes = append(changes, attribute+" "+secret.Hidden)
		default:
			changes = append(changes, fmt.Sprintf("%s from %s to %s", attribute, cmp.Or(before.Value, nothing), cmp.Or(after.Value, nothing)))
		}
	}
	compare("version", d.Before.Version, d.After.Version)
	compare("architecture", d.Before.Architecture, d.After.Architecture)
	compare("optional_components", asText(d.Before.Optional), asText(d.After.Optional))
	return changes
}

// valuesDrift finds live values that another writer has changed, such as helm upgrade or a bundle.
func valuesDrift(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if len(p.ValueDrifts) == 0 {
			continue
		}
		var releases []Release
		var effects []Effect
		for _, drift := range p.ValueDrifts {
			var paths []string
			for _, d := range drift.Differences {
				paths = append(paths, p.Screen.Path(d))
			}
			releases = append(releases, drift.Release)
			effects = append(effects, releaseEffect(drift.Release, "as last applied", "differs at "+verdict.Few(paths)))
		}
		finding := about(p, Warn,
			fmt.Sprintf("%s manages package %q, whose values changed outside the engine in %s", p.Label(), p.ID(), verdict.ReleaseList(releases)),
			"The plan shows no sign of that, and an update of the package puts the configured values back.",
			Hint{Text: "to keep the live values, give them to the resource"})
		finding.Effects = effects
		findings = append(findings, finding)
	}
	return findings
}
