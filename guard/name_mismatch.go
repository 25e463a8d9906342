package guard

import (
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// nameMismatch finds an update or replacement whose source is another package
// than the deployed one: an imported alias, or a swapped source.
func nameMismatch(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !p.Renames() {
			continue
		}
		deployed, source := p.ID().Name, p.Source.Package.Metadata.Name
		detail := fmt.Sprintf("The provider would deploy %q as a second package and track that one, leaving %q in the cluster with nothing to manage it.", source, deployed)
		if p.Removes() {
			detail = fmt.Sprintf("The provider would uninstall %q and deploy %q in its place.", deployed, source)
		}
		finding := about(p, Block, fmt.Sprintf("%s manages package %q, but its source holds %q", p.Label(), deployed, source), detail, renameHints(p)...)
		finding.Effects = renameEffects(f, p)
		findings = append(findings, finding)
	}
	return findings
}

// overlapsSource reports whether the deployed package has a release that the source would deploy too.
func overlapsSource(p *forecast.Package) bool {
	return p.Record != nil && slices.ContainsFunc(p.Record.Releases(), func(release Release) bool {
		_, ok := claimOn(p, release, p.Record.Name)
		return ok
	})
}

func renameHints(p *forecast.Package) []Hint {
	restore := Hint{Text: fmt.Sprintf("if the source is wrong, point it at a package named %q", p.ID().Name)}
	if p.JustImported() || overlapsSource(p) {
		alias := Hint{Text: "a package that was deployed under an alias cannot be adopted as it is; tf guard handover prints a script that migrates it, as docs/adoption.md describes"}
		return []Hint{letGo(p), restore, alias}
	}
	return []Hint{restore, {Text: "to deploy a different package, declare a separate resource"}}
}

func renameEffects(f *forecast.Forecast, p *forecast.Package) []Effect {
	target, known := p.Target()
	if !known || p.Record == nil || p.Record.Flaw() != "" {
		return nil
	}
	second := recordEffect(target, nothing, sourceVersion(p))
	if r := f.Records[target.Secret()]; r != nil {
		second.Before = recordVersion(r)
	}
	if p.Removes() {
		return slices.Insert(removal(p.Record), 1, second)
	}
	effects := []Effect{recordEffect(p.ID(), recordVersion(p.Record), recordVersion(p.Record)+", unmanaged"), second}
	for _, release := range p.Record.Releases() {
		after := "orphaned"
		if c, ok := claimOn(p, release, p.Record.Name); ok {
			after = conflict(c, release, target)
		}
		effects = append(effects, releaseEffect(release, p.ID().String(), after))
	}
	return effects
}

// conflict says what becomes of a release once id has deployed the same objects.
func conflict(c forecast.Claim, release Release, id ID) string {
	if c.Release == release {
		return "shared with " + id.String()
	}
	return "duplicated by " + id.String()
}
