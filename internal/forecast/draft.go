package forecast

import (
	"slices"
	"sync"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
)

// A Draft is a forecast that still lacks facts. Its methods are called in the order of this file.
// A read that fails is a fact too, and one that is left out counts as failed.
type Draft struct{ f *Forecast }

// Begin starts the forecast of a request.
func Begin(request Request) *Draft {
	f := &Forecast{Request: request, releases: map[fact.Release]readRelease{}}
	drifted := map[string]bool{}
	for _, d := range request.Changes.Drifts {
		f.Drifts = append(f.Drifts, &Package{Package: d})
		drifted[d.Address] = true
	}
	for _, p := range request.Changes.Packages {
		f.Packages = append(f.Packages, &Package{Package: p, Drifted: drifted[p.Address]})
	}
	if f.NeedsStored() {
		for _, stored := range request.Stored {
			stored.Fate = change.Deleted
			f.Drifts = append(f.Drifts, &Package{Package: stored})
		}
	}
	f.NewCluster = request.Policy.CreatedBy != "" && slices.ContainsFunc(request.Changes.Resources(), func(r change.Resource) bool {
		return r.Creates && change.Covers(request.Policy.CreatedBy, r.Address)
	})
	return &Draft{f}
}

// Needs is what has to be read first.
type Needs struct {
	Deployments []Deployment // the sources that the changes deploy
	Cluster     bool         // whether to contact the cluster at all
	Secrets     []string     // the records of managed packages, to fetch by name if a list lacks them
	State       bool         // whether to read the stored state, and then begin again
	NewCluster  bool         // the plan creates the resource that Policy.CreatedBy names

	// Deployed are the sources that managed packages were last deployed from. They are asked
	// for only of a caller that reads releases. Only warnings rest on them, so any may be left out.
	Deployed []Deployment
}

// A Deployment is a create, update or replacement, which deploys what its source holds.
type Deployment struct {
	Address      string
	Source       string // empty if not known until apply
	Architecture string // empty if not known until apply
	Namespace    string
	Sensitive    bool // Source must not be shown
	Unknown      bool // Source is not known until apply, as opposed to null
}

// Needs says what to read first. In flight it asks for that change's source alone,
// and no longer asks for the cluster once the source has shown that it needs none.
func (d *Draft) Needs() Needs {
	f := d.f
	needs := Needs{Cluster: f.UsesCluster(), State: f.NeedsStored(), NewCluster: f.NewCluster}
	for _, p := range f.Packages {
		if f.MustVerify(p) {
			needs.Secrets = append(needs.Secrets, p.ID().Secret())
		}
		if f.readsLastSource(p) {
			needs.Deployed = append(needs.Deployed, p.deployment(p.Before))
		}
		if p.Deploys() && f.IsJudged(p) {
			needs.Deployments = append(needs.Deployments, p.deployment(p.After))
		}
	}
	return needs
}

func (p *Package) deployment(a change.Arguments) Deployment {
	return Deployment{
		Address:      p.Address,
		Source:       a.Source.Value,
		Architecture: a.Architecture.Value,
		Namespace:    a.Namespace.Value,
		Sensitive:    p.SourceIsSensitive(),
		Unknown:      a.Source.Unknown,
	}
}

// AddSources takes what the Deployments hold, by address.
func (d *Draft) AddSources(sources map[string]fact.Source) {
	for _, p := range d.f.Packages {
		if !p.Deploys() {
			continue
		}
		p.Source = d.f.asProviderReads(sources[p.Address])
		if p.Source.Package != nil {
			p.Components = fact.Deploys(p.Source.Package, p.After.Asked())
		}
		if id, known := p.Target(); known {
			p.Claims = ClaimsOf(p.Components, id)
		}
	}
}

// AddCluster takes what was read of the cluster, and what the Deployed sources hold, by address.
func (d *Draft) AddCluster(cluster fact.Cluster, deployed map[string]fact.Source) {
	f := d.f
	f.Cluster = cluster
	// The records of the wrong cluster say nothing about the plan.
	wrong := f.UsesCluster() && (f.IsOtherCluster(f.Policy.ClusterUID) || f.IsOtherCluster(f.Stamp.ClusterUID))
	if cluster.Reached && !wrong {
		f.Records = map[string]*fact.Record{}
		for i, record := range cluster.Records {
			f.Records[record.Secret] = &cluster.Records[i]
		}
	}
	for _, p := range f.Packages {
		if p.Managed() {
			p.Record = f.Records[p.ID().Secret()]
		}
		if p.HasSoundRecord() && (p.Removes() || p.Fate == change.Updated) {
			p.holdings = holdingsOf(p.Record)
		}
		if f.readsLastSource(p) {
			p.LastSource = f.asProviderReads(deployed[p.Address])
		}
	}
}

// WantedReleases returns the Helm releases that are yet to be read. One answer can lead
// to another, so call it and [Draft.AddReleases] in turn until it returns none.
func (d *Draft) WantedReleases() []fact.Release {
	f := d.f
	if f.Records == nil {
		return nil
	}
	var wanted []fact.Release
	for _, p := range f.Packages {
		if !f.IsJudged(p) {
			continue
		}
		for _, c := range p.Claims {
			if f.DeploysToExistingCluster(p) && !p.skips(c.Component) {
				wanted = append(wanted, c.Release)
			}
		}
		for _, h := range p.holdings {
			isOrphan := !p.takesDown(h) && !p.ClaimsRelease(h.Release) && p.abandons(h)
			if isOrphan || p.takesDown(h) && f.ReadsObjects {
				wanted = append(wanted, h.Release)
			}
		}
		if f.needsDriftCheck(p) {
			wanted = append(wanted, p.Record.Releases()...)
		}
		wanted = append(wanted, f.releasesOfDependents(p)...)
	}
	slices.SortFunc(wanted, fact.CompareReleases)
	return slices.DeleteFunc(slices.Compact(wanted), func(release fact.Release) bool {
		_, read := f.releases[release]
		return read
	})
}

// AddReleases takes what Helm has stored of some releases.
func (d *Draft) AddReleases(releases map[fact.Release]fact.LiveRelease) {
	for release, live := range releases {
		parse := func() ([]manifest.Object, error) { return manifest.Parse(live.Manifest) }
		d.f.releases[release] = readRelease{LiveRelease: live, objects: sync.OnceValues(parse)}
	}
}

// WantedComponents returns the components whose files must be added to each source's Files.
// That depends on which releases exist.
func (d *Draft) WantedComponents() map[*fact.Files][]string {
	f := d.f
	wanted := map[*fact.Files][]string{}
	want := func(files *fact.Files, components []v1alpha1.ZarfComponent) {
		for _, c := range components {
			if _, looked := files.Components[c.Name]; !looked && !slices.Contains(wanted[files], c.Name) {
				wanted[files] = append(wanted[files], c.Name)
			}
		}
	}
	for _, p := range f.Packages {
		if !f.IsJudged(p) {
			continue
		}
		if f.needsDriftCheck(p) || f.lastIsDeployed(p) && p.Deploys() {
			want(p.LastSource.Files, f.withValues(p.lastComponents(), p.ID()))
		}
		if p.Source.Package == nil || p.Source.Files == nil {
			continue
		}
		id, _ := p.Target()
		want(p.Source.Files, f.withValues(p.Components, id))
		if f.ReadsObjects {
			want(p.Source.Files, p.Components)
		}
		if len(p.UndeclaredVariables()) > 0 {
			want(p.Source.Files, p.Source.Package.Components) // any of them may use such a variable
		}
	}
	return wanted
}

// withValues returns the components that have a values file, or a live release that their text could change.
func (f *Forecast) withValues(components []v1alpha1.ZarfComponent, id fact.ID) []v1alpha1.ZarfComponent {
	hasValues := func(c Claim) bool {
		hasFile := c.Chart != nil && len(c.Chart.ValuesFiles)+len(c.Chart.TemplatedValuesFiles) > 0
		return hasFile || f.Live(c.Release).Exists()
	}
	return slices.DeleteFunc(slices.Clone(components), func(c v1alpha1.ZarfComponent) bool {
		return !slices.ContainsFunc(ClaimsOf([]v1alpha1.ZarfComponent{c}, id), hasValues)
	})
}

// Finish works out the forecast from the facts. The draft must not be used afterwards.
func (d *Draft) Finish() *Forecast {
	f := d.f
	for _, p := range f.Packages {
		f.foreseeReleases(p)
	}
	f.settleAcrossPackages()
	for _, p := range f.Packages {
		if f.IsJudged(p) {
			p.Screen = newScreen(p)
			for _, o := range p.Outcomes {
				o.Screen = p.Screen
			}
			f.foreseeValues(p)
			f.findValueDrifts(p)
			f.findDependents(p)
		}
	}
	return f
}
