package guard

import (
	"fmt"
	"slices"
)

// An overlap is what one deployment has in common with one other package.
type overlap struct {
	id      ID        // the other package
	record  *Record   // its record, if it is deployed
	remover *instance // what deletes that record in this plan, if anything
	planned *instance // what deploys it, if this plan does
	giver   *instance // the update that takes the release out of that record, if any

	releases []Release // the other package's
	claims   []claim   // for each of those, what the deployment installs
}

// overlaps are those of one deployment, by the other package's Secret.
type overlaps map[string]*overlap

// add notes that a claim meets a release of the other package, and returns their overlap.
func (all overlaps) add(secret string, id ID, c claim, release Release) *overlap {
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
func (v *overlap) certain(p *instance, i int) bool {
	checksum := p.source.Package.Metadata.AggregateChecksum
	return v.claims[i].Release == v.releases[i] || checksum != "" && checksum == v.record.Data.Metadata.AggregateChecksum
}

func (v *overlap) finding(p *instance) Finding {
	target, _ := p.target()
	var sure bool       // some claim is certainly for the other package's objects
	var fresh bool      // and this change is what begins the sharing
	var named []Release // the charts' releases, for the summary; raw manifests have only a hash for a name
	effects := v.recordEffects(p, target)
	for i, c := range v.claims {
		sure = sure || v.certain(p, i)
		fresh = fresh || v.certain(p, i) && (!p.owns(c.Release) || v.remover != nil && c.Release == v.releases[i])
		if c.manifest == "" {
			named = append(named, c.Release)
		}
		effects = append(effects, releaseEffect(v.releases[i], v.owner(), c.conflict(v.releases[i], target)))
	}
	what := "the raw manifests"
	if len(named) > 0 {
		what = releaseList(named)
	}

	var finding Finding
	switch {
	case !sure:
		finding = p.finding(Warn,
			fmt.Sprintf("%s may deploy the same raw manifests as package %q", p.label(), v.id),
			"Their component and manifest names agree, but the packages' checksums do not. If that is an alias of another version, Helm will refuse the objects that exist.")
	case !fresh:
		finding = p.finding(Warn,
			fmt.Sprintf("%s already shares %s with package %q", p.label(), what, v.id),
			"The update changes the workload of both, and uninstalling either would remove it.")
	case v.record == nil:
		finding = p.finding(Block,
			fmt.Sprintf("%s and %s would both install %s", v.planned.label(), p.label(), what),
			"The later one would overwrite the earlier, and uninstalling either would remove the workload of both.",
			Hint{Text: "keep one of the two" + p.orOwnNamespace(p.address)})
		finding.partner = v.planned.address
	default:
		finding = p.finding(Block, fmt.Sprintf("%s would take over %s of package %q", p.label(), what, v.id), v.detail(p), v.hints(p)...)
		finding.futile = v.refusedByHelm(p)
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

func (v *overlap) recordEffects(p *instance, target ID) []Effect {
	own := recordEffect(target, nothing, p.sourceVersion())
	if p.record != nil && p.id() == target {
		own.Before = p.record.version()
	}
	switch {
	case v.record == nil:
		return []Effect{recordEffect(v.id, nothing, v.planned.sourceVersion()), own}
	case v.remover != nil:
		return []Effect{recordEffect(v.id, v.record.version(), "removed"), own}
	}
	return []Effect{recordEffect(v.id, v.record.version(), v.record.version()), own}
}

// orOwnNamespace is a clause that offers a namespace override, if Zarf would take one for p's package.
func (p *instance) orOwnNamespace(whom string) string {
	if overrideRefusal(p.source.Package, p.asked()) != "" || p.managed() {
		return ""
	}
	return ", or give " + whom + " a namespace of its own"
}

func (v *overlap) detail(p *instance) string {
	if v.giver != nil {
		return fmt.Sprintf("%s gives the release up, but nothing makes the one wait for the other.", v.giver.label())
	}
	if v.remover != nil {
		return fmt.Sprintf("%s deletes that package, but not first, so it can uninstall what was just deployed.", v.remover.label())
	}
	detail := "Two records would own one workload. Uninstalling either package would remove it, and no plan would show that."
	if v.refusedByHelm(p) {
		detail += " Helm would also refuse the raw manifests' objects, which belong to another release, so the apply would fail halfway."
	}
	return detail
}

// refusedByHelm reports whether p has raw manifests that the other package is sure to hold, in a release of another name.
func (v *overlap) refusedByHelm(p *instance) bool {
	for i, c := range v.claims {
		if c.Release != v.releases[i] && v.certain(p, i) {
			return v.giver == nil && v.remover == nil
		}
	}
	return false
}

func (v *overlap) hints(p *instance) []Hint {
	switch {
	case v.giver != nil:
		return []Hint{waitHint(p, v.giver)}
	case v.remover == p:
		return []Hint{{Text: "turn off create_before_destroy, here and on the resources that depend on this one"}}
	case v.remover != nil:
		return []Hint{{Text: "apply the delete in a step of its own, then apply again:", Shell: "tf apply -target=" + shellWord(v.remover.address)}}
	case p.managed():
		return []Hint{{Text: fmt.Sprintf("keep %s at a source, namespace and components that leave this release alone", p.address)}}
	}
	return []Hint{
		{Text: fmt.Sprintf("to leave %q as it is, take %s out of the configuration%s", v.id, p.address, p.orOwnNamespace("it"))},
		{Text: "if that is the same package under an alias, tf guard handover prints a script that migrates it"},
	}
}
