package guard

import (
	"fmt"
	"slices"
)

// nameMismatch finds an update or replacement whose source is another package
// than the deployed one: an imported alias, or a swapped source.
func nameMismatch(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if !p.renames() {
			continue
		}
		deployed, source := p.id().Name, p.source.Package.Metadata.Name
		detail := fmt.Sprintf("The provider would deploy %q as a second package and track that one, leaving %q in the cluster with nothing to manage it.", source, deployed)
		if p.removes() {
			detail = fmt.Sprintf("The provider would uninstall %q and deploy %q in its place.", deployed, source)
		}
		finding := p.finding(Block, fmt.Sprintf("%s manages package %q, but its source holds %q", p.label(), deployed, source), detail, p.renameHints()...)
		finding.Effects = f.renameEffects(p)
		findings = append(findings, finding)
	}
	return findings
}

// overlapsSource reports whether the deployed package has a release that the source would deploy too.
func (p *instance) overlapsSource() bool {
	return p.record != nil && slices.ContainsFunc(p.record.Releases(), func(release Release) bool {
		_, ok := p.claimOn(release, p.record.Name)
		return ok
	})
}

func (p *instance) renameHints() []Hint {
	restore := Hint{Text: fmt.Sprintf("if the source is wrong, point it at a package named %q", p.id().Name)}
	if p.justImported() || p.overlapsSource() {
		alias := Hint{Text: "a package that was deployed under an alias cannot be adopted as it is; tf guard handover prints a script that migrates it, as docs/adoption.md describes"}
		return []Hint{letGo(p), restore, alias}
	}
	return []Hint{restore, {Text: "to deploy a different package, declare a separate resource"}}
}

func (f *facts) renameEffects(p *instance) []Effect {
	target, known := p.target()
	if !known || p.record == nil || p.record.Flaw() != "" {
		return nil
	}
	second := recordEffect(target, nothing, p.sourceVersion())
	if r := f.records[target.Secret()]; r != nil {
		second.Before = r.version()
	}
	if p.removes() {
		return slices.Insert(removal(p.record), 1, second)
	}
	effects := []Effect{recordEffect(p.id(), p.record.version(), p.record.version()+", unmanaged"), second}
	for _, release := range p.record.Releases() {
		after := "orphaned"
		if c, ok := p.claimOn(release, p.record.Name); ok {
			after = c.conflict(release, target)
		}
		effects = append(effects, releaseEffect(release, p.id().String(), after))
	}
	return effects
}

// conflict says what becomes of a release once id has deployed the same objects.
func (c claim) conflict(release Release, id ID) string {
	if c.Release == release {
		return "shared with " + id.String()
	}
	return "duplicated by " + id.String()
}
