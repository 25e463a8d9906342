package guard

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/guard/internal/values"
)

// A rendering is what a source gives under one set of arguments.
type rendering struct {
	values.Deployment
	claims []claim // one for each of the Deployment's releases
}

// render follows the deployment of a source's components. undecided are those that may be deployed as well.
func render(source Source, id ID, arguments argument, components, undecided []v1alpha1.ZarfComponent) rendering {
	r := rendering{claims: claimsOf(components, id)}
	if source.Files == nil || source.Files.Problem != "" {
		unknown := values.Release{Values: values.UnknownMap(), Problem: "the package's files were not read"}
		if source.Files != nil {
			unknown.Problem = source.Files.Problem
		}
		r.Releases = slices.Repeat([]values.Release{unknown}, len(r.claims))
		return r
	}
	in, refusals := arguments.inputs()
	in.Components = components
	in.Undecided = undecided
	r.Deployment = values.Deploy(source.Package, source.Files.text, in)
	r.Failures = append(r.Failures, refusals...)
	return r
}

// against compares what a release is given with what it has. problem names what could not be read.
func (r rendering) against(release Release, live LiveRelease) (differences []values.Difference, problem string) {
	var before *values.Tree
	if live.exists() {
		before = values.Of(live.Values)
	}
	after := before
	// Two components can deploy one release, as in the init package. Each then upgrades the other's.
	for i, c := range r.claims {
		if c.Release != release {
			continue
		}
		given := r.Releases[i]
		if given.Values == nil {
			return againstManifest(given, live)
		}
		after = values.Upgraded(after, given.Values)
		problem = cmp.Or(given.Problem, problem)
	}
	return values.Diff(before, after), problem
}

func againstManifest(given values.Release, live LiveRelease) ([]values.Difference, string) {
	if !live.exists() {
		return nil, ""
	}
	differences, err := values.DiffManifest(live.Manifest, given.Objects)
	if err != nil {
		return wholeUnknown(), "the release's stored manifest " + err.Error()
	}
	return differences, given.Problem
}

func wholeUnknown() []values.Difference { return []values.Difference{{After: values.UnknownLeaf()}} }

// compare works out which values p's change alters in each release that it deploys.
func (f *facts) compare(p *instance) {
	if p.source.Package == nil || p.source.Files == nil && f.Releases == nil {
		for i := range p.outcomes {
			p.outcomes[i].differences = wholeUnknown()
		}
		return
	}
	var undecided []v1alpha1.ZarfComponent
	if p.componentsUnknown() {
		undecided = p.source.Package.Components
	}
	id, _ := p.target()
	p.rendering = render(p.source, id, p.planned(), p.components, undecided)

	for i := range p.outcomes {
		o := &p.outcomes[i]
		if !o.deploys() {
			continue
		}
		if f.meets(p) && (o.action != Install || f.live(o.Release).Problem != "") {
			o.live = f.live(o.Release)
		}
		o.differences, o.unreadable = p.rendering.against(o.Release, o.live)
		switch {
		case o.live.Problem != "":
			o.differences = wholeUnknown()
		case o.action == Reinstall && !o.raw:
			// The new release starts afresh, so Helm has no old values to keep.
			fresh, _ := p.rendering.against(o.Release, LiveRelease{})
			if len(fresh) == 0 {
				o.differences = values.Diff(values.Of(o.live.Values), nil)
			}
		}
		if o.action == Upgrade {
			o.differences = append(o.differences, p.inTemplates(o.Release)...)
		}
	}
}

// inTemplates returns the variables that Zarf fills into a chart's own text, after Helm has rendered it,
// if they may have had other values. Where they end up cannot be told without rendering the chart.
func (p *instance) inTemplates(release Release) []values.Difference {
	i := slices.IndexFunc(p.claims, func(c claim) bool { return c.Release == release })
	if p.source.Files == nil || p.claims[i].chartFile == "" {
		return nil
	}
	before, _ := p.prior().variables()
	after, more := p.planned().variables()
	var differences []values.Difference
	for _, name := range p.source.Files.ByName[p.claims[i].chartFile].Variables {
		if p.justImported() || more || before[name].Value != after[name].Value || after[name].Unknown {
			differences = append(differences, values.Difference{Path: []string{"###ZARF_VAR_" + name + "###"}, After: values.UnknownLeaf()})
		}
	}
	return differences
}

// undeclaredVariables returns the names of the given variables that the definition does not have.
func (p *instance) undeclaredVariables() []string {
	given, _ := p.planned().variables()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool { return declares(p.source.Package, name) })
}

// actionOf says what a difference does to its value.
func actionOf(d values.Difference) ValueAction {
	switch {
	case d.After == nil:
		return ValueRemoved
	case d.After.Unknown:
		return ValueUnknown
	case d.Before == nil:
		return ValueAdded
	}
	return ValueChanged
}
