package guard

import (
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// An overlap is what one deployment has in common with one other package.
type overlap struct {
	id      ID                // the other package
	record  *fact.Record      // its record, if it is deployed
	remover *forecast.Package // what deletes that record in this plan, if anything
	planned *forecast.Package // what deploys it, if this plan does
	giver   *forecast.Package // the update that takes the release out of that record, if any

	releases []Release        // the other package's
	claims   []forecast.Claim // for each of those, what the deployment installs
}

// overlaps are those of one deployment, by the other package's Secret.
type overlaps map[string]*overlap

// add notes that a claim meets a release of the other package, and returns their overlap.
func (all overlaps) add(secret string, id ID, c forecast.Claim, release Release) *overlap {
	if all[secret] == nil {
		all[secret] = &overlap{id: id}
	}
	v := all[secret]
	if !slices.Contains(v.releases, release) {
		v.claims, v.releases = append(v.claims, c), append(v.releases, release)
	}
	return v
}

// certain reports whether two claims are known to be the same objects.
// Unrelated packages can share component and manifest names, so raw manifests need the checksum too.
func (v *overlap) certain(p *forecast.Package, i int) bool {
	checksum := p.Source.Package.Metadata.AggregateChecksum
	return v.claims[i].Release == v.releases[i] || checksum != "" && checksum == v.record.Data.Metadata.AggregateChecksum
}

func (v *overlap) finding(p *forecast.Package) verdict.Finding {
	target, _ := p.Target()
	var sure bool       // some claim is certainly for the other package's objects
	var fresh bool      // and this change is what begins the sharing
	var named []Release // the charts' releases, for the summary; raw manifests have only a hash for a name
	effects := v.recordEffects(p, target)
	for i, c := range v.claims {
		sure = sure || v.certain(p, i)
		fresh = fresh || v.certain(p, i) && (!owns(p, c.Release) || v.remover != nil && c.Release == v.releases[i])
		if !c.IsRaw() {
			named = append(named, c.Release)
		}
		effects = append(effects, releaseEffect(v.releases[i], v.owner(), conflict(c, v.releases[i], target)))
	}
	what := "the raw manifests"
	if len(named) > 0 {
		what = verdict.ReleaseList(named)
	}

	var finding verdict.Finding
	switch {
	case !sure:
		finding = about(p, Warn,
			fmt.Sprintf("%s may deploy the same raw manifests as package %q", p.Label(), v.id),
			"Their component and manifest names agree, but the packages' checksums do not. If that is an alias of another version, Helm will refuse the objects that exist.")
	case !fresh:
		finding = about(p, Warn,
			fmt.Sprintf("%s already shares %s with package %q", p.Label(), what, v.id),
			"The update changes the workload of both, and uninstalling either would remove it.")
	case v.record == nil:
		finding = about(p, Block,
			fmt.Sprintf("%s and %s would both install %s", v.planned.Label(), p.Label(), what),
			"The later one would overwrite the earlier, and uninstalling either would remove the workload of both.",
			Hint{Text: "keep one of the two" + orOwnNamespace(p, p.Address)})
		finding.Partner = v.planned.Address
	default:
		finding = about(p, Block, fmt.Sprintf("%s would take over %s of package %q", p.Label(), what, v.id), v.detail(p), v.hints(p)...)
		finding.Futile = v.refusedByHelm(p)
		if finding.Deployed == "" {
			finding.Deployed = v.id.Name
		}
	}
	finding.Effects = effects
	return finding
}

func (v *overlap) owner() string {
	if v.record == nil {
		return nothing
	}
	return v.id.String()
}

func (v *overlap) recordEffects(p *forecast.Package, target ID) []Effect {
	own := recordEffect(target, nothing, sourceVersion(p))
	if p.Record != nil && p.ID() == target {
		own.Before = recordVersion(p.Record)
	}
	switch {
	case v.record == nil:
		return []Effect{recordEffect(v.id, nothing, sourceVersion(v.planned)), own}
	case v.remover != nil:
		return []Effect{recordEffect(v.id, recordVersion(v.record), "removed"), own}
	}
	return []Effect{recordEffect(v.id, recordVersion(v.record), recordVersion(v.record)), own}
}

// orOwnNamespace is a clause that offers a namespace override, if Zarf would take one for p's package.
func orOwnNamespace(p *forecast.Package, whom string) string {
	if overrideRefusal(p.Source.Package, p.After.Asked()) != "" || p.Managed() {
		return ""
	}
	return ", or give " + whom + " a namespace of its own"
}

func (v *overlap) detail(p *forecast.Package) string {
	if v.giver != nil {
		return fmt.Sprintf("%s gives the release up, but nothing makes the one wait for the other.", v.giver.Label())
	}
	if v.remover != nil {
		return fmt.Sprintf("%s deletes that package, but not first, so it can uninstall what was just deployed.", v.remover.Label())
	}
	detail := "Two records would own one workload. Uninstalling either package would remove it, and no plan would show that."
	if v.refusedByHelm(p) {
		detail += " Helm would also refuse the raw manifests' objects, which belong to another release, so the apply would fail halfway."
	}
	return detail
}

// refusedByHelm reports whether p has raw manifests that the other package is sure to hold, in a release of another name.
func (v *overlap) refusedByHelm(p *forecast.Package) bool {
	for i, c := range v.claims {
		if c.Release != v.releases[i] && v.certain(p, i) {
			return v.giver == nil && v.remover == nil
		}
	}
	return false
}

func (v *overlap) hints(p *forecast.Package) []Hint {
	switch {
	case v.giver != nil:
		return []Hint{waitHint(p, v.giver)}
	case v.remover == p:
		return []Hint{{Text: "turn off create_before_destroy, here and on the resources that depend on this one"}}
	case v.remover != nil:
		return []Hint{{Text: "apply the delete in a step of its own, then apply again:", Shell: "tf apply -target=" + verdict.ShellWord(v.remover.Address)}}
	case p.Managed():
		return []Hint{{Text: fmt.Sprintf("keep %s at a source, namespace and components that leave this release alone", p.Address)}}
	}
	return []Hint{
		{Text: fmt.Sprintf("to leave %q as it is, take %s out of the configuration%s", v.id, p.Address, orOwnNamespace(p, "it"))},
		{Text: "if that is the same package under an alias, tf guard handover prints a script that migrates it"},
	}
}
