package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// dependents finds an uninstall that takes away what a surviving package needs:
// Zarf's init package, or the definition of a kind that it has objects of.
func dependents(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !p.HasSoundRecord() || !f.IsJudged(p) {
			continue
		}
		if p.Removes() && p.Record.Data.Kind == v1alpha1.ZarfInitConfig {
			findings = append(findings, underInit(f, p)...)
		}
		findings = append(findings, underDefinitions(p)...)
	}
	return append(findings, underNewObjects(f)...)
}

// underNewObjects finds an uninstall of a CRD for good, in a plan that deploys a new object of its kind. In either order, that object is not there afterwards.
func underNewObjects(f *forecast.Forecast) []verdict.Finding {
	users := map[manifest.Kind]*forecast.Package{}
	for s, o := range eachObject(f) {
		if o.Action == verdict.Create && !o.Unserved {
			users[o.Key.Kind] = s.Package
		}
	}
	var findings []verdict.Finding
	for s, o := range eachObject(f) {
		goesForGood := o.Key.Kind == manifest.CRD && isDeleted(o) && peerWhere(o, isApplied) == nil
		if !goesForGood || s.Job != nil || len(s.Package.Dependents.Users) > 0 {
			continue
		}
		if user := users[o.Old.Defines()]; user != nil {
			findings = append(findings, about(s.Package, Block,
				fmt.Sprintf("%s would remove %s, and %s deploys an object of that kind", s.Package.Label(), shown(s, o), user.Label()),
				"That deployment would fail, or its object would be deleted with the definition.",
				Hint{Text: "keep the definition, or delete what needs it first"}))
		}
	}
	return findings
}

func underInit(f *forecast.Forecast, p *forecast.Package) []verdict.Finding {
	var names []string
	for _, r := range f.Survivors(p) {
		// A package that was deployed as connected pulls its images from where they are published.
		if !r.Connected() {
			names = append(names, r.ID().String())
		}
	}
	if len(names) == 0 {
		return nil
	}
	finding := about(p, Block,
		fmt.Sprintf("%s would uninstall Zarf's init package under %s", p.Label(), packageList(names)),
		"Its registry holds their images, and its agent points their pods there. No new pod of theirs could start.",
		dependentsHints(p)...)
	finding.Effects = removal(p.Record)
	return []verdict.Finding{finding}
}

func packageList(names []string) string {
	if len(names) == 1 {
		return "package " + names[0]
	}
	return "packages " + verdict.Few(names)
}

func dependentsHints(p *forecast.Package) []Hint {
	switch {
	case p.Fate == change.Updated:
		return []Hint{{Text: "keep the component, or delete what needs it first"}}
	case p.Creates:
		return []Hint{{Text: "update it in place instead, or delete what needs it first"}}
	}
	return []Hint{{Text: "delete what needs it first, or in the same plan"}, letGo(p)}
}

func underDefinitions(p *forecast.Package) []verdict.Finding {
	var users []string
	var effects []Effect
	for _, user := range p.Dependents.Users {
		users = append(users, user.Package.String())
		effects = append(effects, releaseEffect(user.Release, user.Package.String(), "loses its objects of kind "+strings.Join(verdict.Names(user.Kinds), ", ")))
	}
	unread := p.Dependents.Problems
	switch {
	case len(users) > 0:
		finding := about(p, Block,
			fmt.Sprintf("%s would remove custom resource definitions in use by %s", p.Label(), packageList(slices.Compact(users))),
			"Kubernetes deletes every object of a kind with its definition. Helm can then neither upgrade nor uninstall the releases that had them.",
			dependentsHints(p)...)
		finding.Effects = effects
		return []verdict.Finding{finding}
	case len(unread) > 0:
		return []verdict.Finding{about(p, Block,
			fmt.Sprintf("%s may remove custom resource definitions that are in use: %s", p.Label(), unread[0]),
			"Without that there is no telling whether another package has objects that would go with them.",
			Hint{Text: "make that readable from here, then plan again"})}
	}
	return nil
}
