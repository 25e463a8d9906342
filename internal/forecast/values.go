package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// givenValues are the values that one deployment of a source hands to Helm.
type givenValues struct {
	values.Deployment
	claims []Claim // one for each of the Deployment's releases
}

// giveValues follows the deployment of a source as id.
func (f *Forecast) giveValues(source fact.Source, id fact.ID, job values.Job) givenValues {
	given := givenValues{claims: ClaimsOf(job.Components, id)}
	if problem := whyNoFiles(source); problem != "" {
		given.Releases = slices.Repeat([]values.Release{{Values: values.UnknownMap(), Problem: problem}}, len(given.claims))
		return given
	}
	given.Deployment = values.Deploy(f.withFiles(job, source))
	return given
}

func whyNoFiles(source fact.Source) string {
	if source.Files == nil {
		return "the package's files were not read"
	}
	return source.Files.Problem
}

// withFiles returns the job with a source's package and files.
func (f *Forecast) withFiles(job values.Job, source fact.Source) values.Job {
	job.Package = source.Package
	job.SharesValues = f.Provider.SharesValues
	// A provider that looked at the package during the plan has made this check itself.
	job.MappedOnly = f.Provider.RefusesUnmappedValues && source.Unvalidated
	if f.readsV1beta1(source) {
		job.ValuesFiles = source.Files.V1beta1
	}
	job.Files = func(name string) ([]byte, error) { return fileText(source.Files, name) }
	job.FileNames = slices.Sorted(maps.Keys(source.Files.ByName))
	return job
}

// of returns what the last claim on a release is given. It is empty if there is no such claim.
func (g givenValues) of(release fact.Release) values.Release {
	for i, c := range slices.Backward(g.claims) {
		if c.Release == release {
			return g.Releases[i]
		}
	}
	return values.Release{}
}

// fileText returns a file's text, or an error that is worded to follow its name.
func fileText(files *fact.Files, name string) ([]byte, error) {
	file, exists := files.ByName[name]
	component, _, inComponent := strings.Cut(name, "/")
	problem, looked := files.Components[component]
	switch {
	case file.Problem != "":
		return nil, errors.New(file.Problem)
	case exists:
		return file.Text, nil
	case !inComponent:
		return nil, fs.ErrNotExist
	case !looked:
		return nil, errors.New("was not read")
	case problem != "":
		return nil, fmt.Errorf("cannot be read: %s", problem)
	}
	return nil, errors.New("is not in the package")
}

// A comparison is how the values that a release is given differ from those that it has.
type comparison struct {
	differences []values.Difference
	problem     string // what could not be read
	fails       bool   // that also stops the deployment
}

func (g givenValues) compare(release fact.Release, live fact.LiveRelease) comparison {
	var before *values.Tree
	if live.Exists() {
		before = values.Of(live.Values)
	}
	var result comparison
	after := before
	// Two components can deploy one release, as in the init package. The second then upgrades the first's.
	for i, c := range g.claims {
		if c.Release != release {
			continue
		}
		given := g.Releases[i]
		if given.Values == nil {
			return compareManifest(given, live)
		}
		after = values.Upgraded(after, given.Values)
		result.problem = cmp.Or(given.Problem, result.problem)
		result.fails = result.fails || given.Fails
	}
	result.differences = values.Diff(before, after)
	return result
}

func compareManifest(given values.Release, live fact.LiveRelease) comparison {
	if !live.Exists() {
		return comparison{}
	}
	differences, err := values.DiffManifest(live.Manifest, given.Objects)
	if err != nil {
		return comparison{differences: allUnknown(), problem: "the release's stored manifest " + err.Error()}
	}
	return comparison{differences: differences, problem: given.Problem, fails: given.Fails}
}

func allUnknown() []values.Difference { return []values.Difference{{After: values.UnknownLeaf()}} }

// plannedJob returns the deployment of p under its planned arguments.
func (p *Package) plannedJob() values.Job {
	job := values.Job{Inputs: p.After.Inputs, Components: p.Components}
	if p.ComponentsUnknown() {
		job.Possible = p.Source.Package.Components
	}
	return job
}

// foreseeValues works out which values p's change alters in each release that it deploys.
func (f *Forecast) foreseeValues(p *Package) {
	if p.Source.Package == nil || p.Source.Files == nil && !f.ReadsReleases {
		for _, o := range p.Outcomes {
			o.Differences = allUnknown()
		}
		return
	}
	id, _ := p.Target()
	given := f.giveValues(p.Source, id, p.plannedJob())
	for _, failure := range given.Failures {
		p.Failures = append(p.Failures, p.Screen.Text(failure))
	}
	if given.Problem != "" {
		p.Notes = append(p.Notes, fmt.Sprintf("the values of %s were not held to a schema: %s", p.Label(), given.Problem))
	}
	last := f.lastValues(p)
	for _, o := range p.Outcomes {
		if o.Deploys() {
			o.Screen.lastValues = last.of(o.Release)
			f.compareValues(p, o, given)
		}
	}
}

// lastValues returns what the arguments in state give: to the deployed source if that is at hand, and else to the planned one.
func (f *Forecast) lastValues(p *Package) givenValues {
	switch {
	case f.lastIsDeployed(p):
		return f.giveValues(p.LastSource, p.ID(), p.lastJob())
	case p.Managed() && !p.JustImported():
		return f.giveValues(p.Source, p.ID(), values.Job{Inputs: p.Before.Inputs, Components: p.Components})
	}
	return givenValues{}
}

// fromState returns a release as the source and the arguments in state have left it. It reports false if that cannot be told.
func (f *Forecast) fromState(p *Package, o *Outcome) (fact.LiveRelease, bool) {
	last := o.Screen.lastValues
	if !f.lastIsDeployed(p) || !p.Record.Finished() || !slices.Contains(p.Record.Releases(), o.Release) || last.Problem != "" {
		return fact.LiveRelease{}, false
	}
	live := fact.LiveRelease{Revision: 1, Status: "deployed", Deployed: true, Manifest: last.Manifest()}
	live.Values = last.Values.Known()
	return live, true
}

func (f *Forecast) compareValues(p *Package, o *Outcome, given givenValues) {
	live := f.Live(o.Release)
	if f.DeploysToExistingCluster(p) && (o.Action != verdict.Install || !live.Exists()) {
		o.Live = live
	}
	if f.ReadLater(o.Live.Forbidden) {
		if assumed, possible := f.fromState(p, o); possible {
			o.Live, o.FromState = assumed, true
		}
	}
	compared := given.compare(o.Release, o.Live)
	o.Differences, o.Unreadable, o.Fails = compared.differences, compared.problem, compared.fails
	switch {
	case o.Live.Problem != "":
		o.Differences = allUnknown()
	case o.Action == verdict.Reinstall && !o.Raw:
		// The new release starts afresh, so Helm has no old values to keep.
		if len(given.compare(o.Release, fact.LiveRelease{}).differences) == 0 {
			o.Differences = values.Diff(values.Of(o.Live.Values), nil)
		}
	}
	if o.Action == verdict.Upgrade {
		o.Differences = append(o.Differences, p.variablesInChart(o.Release)...)
	}
}

// variablesInChart returns the variables that Zarf fills into a chart's own text, after Helm has
// rendered it, if they may have had other values. They are no values of Helm's, so each goes by its marker.
func (p *Package) variablesInChart(release fact.Release) []values.Difference {
	claim := p.Claims[slices.IndexFunc(p.Claims, func(c Claim) bool { return c.Release == release })]
	if p.Source.Files == nil || claim.IsRaw() {
		return nil
	}
	var differences []values.Difference
	for _, name := range p.Source.Files.ByName[values.ChartFile(claim.Component, *claim.Chart)].Variables {
		if p.variableMayChange(name) {
			differences = append(differences, values.Difference{Path: []string{values.MarkerOf(name)}, After: values.UnknownLeaf()})
		}
	}
	return differences
}

func (p *Package) variableMayChange(name string) bool {
	before, after := p.Before.Inputs.Variables[name], p.After.Inputs.Variables[name]
	return p.JustImported() || p.After.Inputs.MoreVariables || after.Unknown || before.Value != after.Value
}

// ActionOf says what a difference does to its value.
func ActionOf(d values.Difference) verdict.ValueAction {
	switch {
	case d.After == nil:
		return verdict.ValueRemoved
	case d.After.Unknown:
		return verdict.ValueUnknown
	case d.Before == nil:
		return verdict.ValueAdded
	}
	return verdict.ValueChanged
}
