package values

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/secret"
)

// Assumptions stand in for what only a deployment can know, so that its releases can be rendered beforehand.
type Assumptions struct {
	Zarf fact.ZarfState
	// LastVariables are the variables as the last deployment left them. An action is assumed to set one to the same value again.
	LastVariables map[string]string

	Variation   secret.Variation // is made to every secret
	IsSecretKey func(string) bool
}

// A Prepared release is one chart or raw manifest, as Zarf hands it to Helm.
// Where an action will set something that has no assumed value, its text has a [Blank].
type Prepared struct {
	Files   []fact.RawFile         // those of raw manifests
	Markers map[string]fact.Marker // for Zarf's post-renderer
	Problem string                 // which file could not be read, and why
	// Unknown says that it depends on something that is not known yet, and that no action sets.
	Unknown bool

	values    *Tree // nil for raw manifests
	variation secret.Variation
	scope     scope // as it is at the release's turn
	guessed   scope // the same, with a guess for each thing that an action sets
	assumed   []string
}

// Prepare follows the deployment of a package, and returns the releases in the order of [Deployment].
func Prepare(job Job, assumptions Assumptions) []Prepared {
	d := &deployer{job: job, assumptions: &assumptions}
	releases := d.prepare()
	if !d.leftUnknown {
		return releases
	}

	// A guess shows which of the unknowns come from actions. Nothing else is taken from it, since it may steer a template wrongly.
	guessing := &deployer{job: job, assumptions: &assumptions, guesses: true}
	for i, guessed := range guessing.prepare() {
		releases[i].Unknown = guessed.Unknown
		releases[i].guessed = guessed.scope
	}
	return releases
}

func (d *deployer) prepare() []Prepared {
	d.job.Inputs = d.job.varied(*d.assumptions)
	var releases []Prepared
	add := func(p Prepared) {
		p.variation = d.assumptions.Variation
		p.assumed = slices.Sorted(maps.Keys(d.assumedInUse))
		p.scope = d.scope
		p.scope.variables = maps.Clone(d.variables)
		p.scope.assumedInUse = nil
		p.guessed = p.scope
		p.Markers = p.scope.allMarkers()
		releases = append(releases, p)
		clear(d.assumedInUse)
	}
	d.walk(func(component string, chart v1alpha1.ZarfChart) {
		r := d.chart(component, chart)
		add(Prepared{values: r.Values, Problem: r.Problem, Unknown: r.Values.contains(isUnknown)})
	}, func(component string, m v1alpha1.ZarfManifest) {
		add(d.prepareManifest(component, m))
	})
	return releases
}

func (d *deployer) prepareManifest(component string, m v1alpha1.ZarfManifest) Prepared {
	var p Prepared
	for _, file := range manifestFiles(component, m) {
		text, err := d.job.Files(file.stored)
		filled := ""
		if err == nil {
			filled, err = d.render(string(text), file.templated)
		}
		if err != nil {
			p.Problem = file.problem(m, err)
		}
		p.Unknown = p.Unknown || err != nil || strings.Contains(filled, Blank)
		p.Files = append(p.Files, fact.RawFile{Name: path.Base(file.stored), Text: filled})
	}
	return p
}

// Knows reports whether a marker in the rendered text has a value, or stands for something that an action sets.
func (p Prepared) Knows(marker string) bool {
	v, _ := p.guessed.lookUp(marker)
	return !v.isBlank()
}

// Assumed names the variables that actions set and that the release uses, given the markers in its rendered text.
func (p Prepared) Assumed(markers []string) []string {
	names := slices.Clone(p.assumed)
	for _, marker := range markers {
		if v, _ := p.scope.lookUp(marker); v.byAction {
			names = append(names, VariableOf(marker))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Values returns a chart's values. One that an action will set is taken from the live values, which may
// be nil, and its path is among the assumed ones. ok is false if there is no such live value.
func (p Prepared) Values(live map[string]any) (values map[string]any, assumed [][]string, ok bool) {
	if p.values == nil {
		return nil, nil, true
	}
	// There is no telling where a live value came from, so it is varied as a secret is.
	noKey := func(string) bool { return false }
	kept := Of(p.variation.Value(Of(live).AsHelmStores(), noKey))

	t := Upgraded(kept, p.values).clone()
	for _, d := range Diff(nil, t) {
		if !d.After.Unknown {
			continue
		}
		stays := kept.at(d.Path)
		if stays == nil || t.at(d.Path).isMap() {
			return nil, nil, false
		}
		*d.After = *stays
		assumed = append(assumed, d.Path)
	}
	values, _ = t.plain().(map[string]any)
	return values, assumed, true
}

// AsHelmStores returns the value with every number a float, as Helm reads it back from a release. It is nil for a nil tree.
func (t *Tree) AsHelmStores() any {
	var decoded any
	if t != nil {
		_ = json.Unmarshal([]byte(t.JSON()), &decoded) // it was just encoded
	}
	return decoded
}

// varied returns the inputs with the variation made to each sensitive value. Variables are varied as they are set.
func (in Inputs) varied(a Assumptions) Inputs {
	if a.Variation == secret.Unvaried {
		return in
	}
	in.Values = cmp.Or(in.Values, Map()).varied(a)
	overrides := map[Chart]*Tree{}
	for chart, t := range in.Overrides {
		overrides[chart] = t.varied(a)
	}
	in.Overrides = overrides
	return in
}

func (t *Tree) varied(a Assumptions) *Tree {
	varied := *t
	if !t.isMap() {
		if t.Secret {
			varied.Leaf = a.Variation.Value(t.Leaf, a.IsSecretKey)
		}
		return &varied
	}
	varied.Fields = make(map[string]*Tree, len(t.Fields))
	for key, field := range t.Fields {
		if a.Variation == secret.Omitted && field.Secret {
			continue
		}
		if t.Secret && a.IsSecretKey(key) {
			key = a.Variation.Text(key)
		}
		varied.Fields[key] = field.varied(a)
	}
	return &varied
}
