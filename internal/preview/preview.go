// Package preview turns a forecast into what a reader is shown of it. Nothing secret gets into the result.
package preview

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// Of returns a preview for each package that changes.
func Of(f *forecast.Forecast) []verdict.Preview {
	var previews []verdict.Preview
	for _, p := range f.Packages {
		if f.IsJudged(p) && (p.Deploys() || p.Removes()) {
			previews = append(previews, ofPackage(f, p))
		}
	}
	return previews
}

func ofPackage(f *forecast.Forecast, p *forecast.Package) verdict.Preview {
	v := verdict.Preview{Address: p.Address, Deposed: p.Deposed, Action: action(p), Incomplete: whyIncomplete(f, p)}
	if p.Managed() {
		v.Package, v.From = p.ID().Name, p.Before.Version.Value
	}
	if p.HasSoundRecord() {
		v.From = p.Record.Data.Metadata.Version
	}
	if pkg := p.Source.Package; pkg != nil {
		v.Package, v.To = pkg.Metadata.Name, pkg.Metadata.Version
	}
	if _, known := p.Target(); p.Fate == change.Updated && !known {
		return v
	}
	v.Actions = p.ChangedActions()
	for _, o := range p.Outcomes {
		lost := o.Action != verdict.Install && o.Action != verdict.Upgrade
		if lost && p.Fate == change.Updated && p.ComponentsUnknown() {
			continue // it may yet be among the components
		}
		v.Releases = append(v.Releases, ofRelease(f, o))
	}
	slices.SortStableFunc(v.Releases, func(a, b verdict.ReleaseChange) int { return cmp.Compare(rank(a), rank(b)) })
	return v
}

func ofRelease(f *forecast.Forecast, o *forecast.Outcome) verdict.ReleaseChange {
	release := verdict.ReleaseChange{Release: o.String(), Action: o.Action, Component: o.Component, Manifest: o.Manifest, FromState: o.FromState}
	addObjects(f, o, &release)
	if !o.Deploys() {
		return release
	}
	release.Problem = o.Problem()
	for _, d := range o.Differences {
		value := o.Screen.Value(d)
		release.Values = append(release.Values, value)
		if o.HasEffect(d) {
			release.Effective = append(release.Effective, value)
		}
	}
	return release
}

func action(p *forecast.Package) string {
	switch {
	case p.Removes() && p.Creates:
		return "replace"
	case p.Removes():
		return "delete"
	case p.Creates:
		return "create"
	}
	return "update"
}

// whyIncomplete says why not all of p's releases are known. It is empty if they are.
func whyIncomplete(f *forecast.Forecast, p *forecast.Package) string {
	_, known := p.Target()
	switch {
	case p.Deploys() && p.Source.Package == nil:
		return "its source has not been read"
	case p.Deploys() && !known:
		return "its namespace is not known until apply"
	case p.Deploys() && p.ComponentsUnknown():
		return "its components are not known until apply"
	case p.Managed() && !p.HasSoundRecord() && (f.Records == nil || p.Record != nil):
		return "its record has not been read"
	}
	return ""
}

// rank orders releases by how much they lose.
func rank(c verdict.ReleaseChange) int {
	has := func(action verdict.ValueAction) bool {
		return slices.ContainsFunc(c.Values, func(v verdict.ValueChange) bool { return v.Action == action })
	}
	return slices.Index([]bool{
		c.Action == verdict.Uninstall,
		c.Action == verdict.Orphan,
		c.Action == verdict.Reinstall,
		c.Action == verdict.Upgrade && has(verdict.ValueRemoved),
		c.Action == verdict.Upgrade && has(verdict.ValueChanged),
		c.Action == verdict.Upgrade && len(c.Values) > 0,
		c.Action == verdict.Install,
		true,
	}, true)
}

// Notes says what went unchecked without being anyone's fault.
func Notes(f *forecast.Forecast) []string {
	var notes []string
	if withheld := f.Withheld(); len(withheld) > 0 {
		note := "these credentials may not read %s, so values, and what depends on a release, went unchecked; an apply checks them"
		if f.Any(comparesWithState) {
			note = "these credentials may not read %s, so the preview compares with a rendering of what is in state, and there was no dry run; an apply checks the releases themselves"
		}
		notes = append(notes, fmt.Sprintf(note, verdict.ReleaseList(withheld)))
	}
	notes = append(notes, objectNotes(f)...)
	for _, p := range f.Packages {
		notes = append(notes, p.Notes...)
	}
	return notes
}

func comparesWithState(p *forecast.Package) bool {
	return slices.ContainsFunc(p.Outcomes, func(o *forecast.Outcome) bool { return o.FromState })
}
