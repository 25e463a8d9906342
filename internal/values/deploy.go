package values

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
)

// A Job is one deployment of a package.
type Job struct {
	Package   *v1alpha1.ZarfPackage
	Files     Files
	FileNames []string // of all that Files has
	Inputs

	Components []v1alpha1.ZarfComponent // those that are deployed, in order
	Possible   []v1alpha1.ZarfComponent // those that may be deployed as well

	// These depend on the versions of the provider and of the package. See package compat.
	MappedOnly   bool                         // a value that no chart maps is a failure
	SharesValues bool                         // the charts share the package's values, and get no copies
	ValuesFiles  map[string][]fact.ValuesFile // by "COMPONENT/CHART", in place of those in Package
}

// A Deployment is what deploying a package hands to Helm.
type Deployment struct {
	Releases []Release // of each component in turn, its charts and then its raw manifests
	Failures []string  // why Zarf or the provider would stop, in words that quote no value
	Problem  string    // why the values could not be held to the package's schema
}

// A Release is what one chart or raw manifest is deployed with.
type Release struct {
	Values  *Tree    // a chart's; nil for raw manifests
	Objects []Object // those of raw manifests
	Problem string   // which file could not be read, and why. What it would give is unknown
	Fails   bool     // the Problem also stops the deployment, and is among its Failures
}

type deployer struct {
	scope
	Deployment
	job Job

	valuesProblem string // why the package's own values are unknown

	// These are for [Prepare].
	assumptions *Assumptions
	guesses     bool // what an action sets is guessed, where it cannot be assumed
	leftUnknown bool // an action sets something that could not be assumed
}

// Deploy follows the deployment of a package.
func Deploy(job Job) Deployment {
	d := &deployer{job: job}
	d.walk(func(component string, chart v1alpha1.ZarfChart) {
		d.Releases = append(d.Releases, d.chart(component, chart))
	}, func(component string, m v1alpha1.ZarfManifest) {
		d.Releases = append(d.Releases, d.manifest(component, m))
	})
	d.Failures = append(d.Failures, job.Refusals...)
	return d.Deployment
}

// walk takes a deployment's steps in Zarf's order.
func (d *deployer) walk(onChart func(string, v1alpha1.ZarfChart), onManifest func(string, v1alpha1.ZarfManifest)) {
	d.scope = scope{pkg: d.job.Package, moreVariables: d.job.MoreVariables, assumedInUse: map[string]bool{}}
	d.setVariables()
	d.setValues()
	for _, c := range d.job.Possible {
		d.run(DeployActions(c))
	}
	if d.assumptions == nil {
		d.checkValues()
		d.preflight()
	}
	for _, c := range d.job.Components {
		d.setZarfMarkers(c.Name)
		d.run(c.Actions.OnDeploy.Before)
		for _, chart := range c.Charts {
			onChart(c.Name, chart)
		}
		for _, m := range c.Manifests {
			onManifest(c.Name, m)
		}
		d.run(c.Actions.OnDeploy.After)
		d.run(c.Actions.OnDeploy.OnSuccess)
	}
}

// setZarfMarkers gives Zarf's own variables, and .State, their values for one component, if its state is known.
func (d *deployer) setZarfMarkers(component string) {
	if d.assumptions == nil || !d.assumptions.Zarf.Exists {
		return
	}
	state := d.assumptions.Zarf
	d.zarfState = state.Public
	d.zarfMarkers = map[string]Variable{"###ZARF_HTPASSWD###": {Unknown: true}, "###ZARF_DATA_INJECTION_MARKER###": {Unknown: true}}
	for _, markers := range []map[string]fact.Marker{state.Markers, state.ComponentMarkers[component]} {
		for text, m := range markers {
			d.zarfMarkers[text] = d.varied(Variable{Value: m.Value, Secret: m.Sensitive})
		}
	}
}

func (d *deployer) varied(v Variable) Variable {
	if v.Secret && d.assumptions != nil {
		v.Value = d.assumptions.Variation.Text(v.Value)
	}
	return v
}

func (d *deployer) fail(format string, args ...any) {
	d.Failures = append(d.Failures, fmt.Sprintf(format, args...))
}

// setVariables gives each declared variable its value. One that is given but not declared counts too.
func (d *deployer) setVariables() {
	d.variables = map[string]Variable{}
	maps.Copy(d.variables, d.job.Variables)
	for _, declared := range d.pkg.Variables {
		name := strings.ToUpper(declared.Name)
		v, given := d.variable(name)
		if !given {
			v.Value = declared.Default
		}
		v.Secret = v.Secret || declared.Sensitive
		v.autoIndent = declared.AutoIndent
		v.file = declared.Type == v1alpha1.FileVariableType
		d.variables[name] = v

		matches, err := regexp.MatchString(declared.Pattern, v.Value)
		if err == nil && !matches && !v.Unknown {
			d.fail("the value of variable %s does not match its pattern, %s", name, declared.Pattern)
		}
	}
	for name, v := range d.variables {
		d.variables[name] = d.varied(v)
	}
}

// setValues lays the resource's values over the package's own.
func (d *deployer) setValues() {
	var err error
	d.values, err = d.defaultValues()
	if err != nil {
		d.values = UnknownMap()
		d.valuesProblem = "the package's values.yaml " + err.Error()
	}
	d.values.merge(cmp.Or(d.job.Values, Map()).clone())
}

// checkValues holds the values to the package's schema.
func (d *deployer) checkValues() {
	if d.job.MappedOnly {
		d.checkExposed()
	}

	var violations []string
	schema, err := d.job.Files("values.schema.json")
	if err == nil {
		violations, err = validate(schema, d.values)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.Problem = "the package's values.schema.json " + err.Error()
	}
	for _, violation := range violations {
		d.fail("its values fail the package's schema at %s", violation)
	}
}

func (d *deployer) defaultValues() (*Tree, error) {
	text, err := d.job.Files("values.yaml")
	if errors.Is(err, fs.ErrNotExist) {
		return Map(), nil
	} else if err != nil {
		return nil, err
	}
	t, err := parseZarf(string(text))
	switch {
	case err != nil || t.isMap():
		return t, err
	case t.Leaf == nil:
		return Map(), nil
	}
	return nil, errNoMap
}

// checkExposed finds the given values that no chart maps, which the provider refuses.
func (d *deployer) checkExposed() {
	var exposed []string
	for _, c := range slices.Concat(d.job.Components, d.job.Possible) {
		for _, chart := range c.Charts {
			for _, mapping := range chart.Values {
				exposed = append(exposed, strings.TrimPrefix(mapping.SourcePath, "."))
			}
		}
	}
	for _, given := range Diff(nil, d.job.Values) {
		dotted := strings.Join(given.Path, ".")
		covers := func(source string) bool { return source == "" || strings.HasPrefix(dotted+".", source+".") }
		if !given.After.Unknown && !slices.ContainsFunc(exposed, covers) {
			d.fail("no chart of the selected components takes the value %s", dotted)
		}
	}
}

// chart works out a chart's values, from the lowest layer to the highest.
func (d *deployer) chart(component string, chart v1alpha1.ZarfChart) Release {
	r := Release{Values: Map()}
	if len(chart.Values)+len(chart.TemplatedValuesFiles) > 0 {
		r.Problem = d.valuesProblem
	}
	for _, file := range d.valuesFiles(component, chart) {
		t, err := d.valuesFile(file.stored, file.templated)
		if err != nil {
			t = UnknownMap()
			r.Problem = fmt.Sprintf("values file %s of chart %s %v", file.written, chart.Name, err)
		}
		if errors.Is(err, errSyntax) || errors.Is(err, errNoMap) {
			d.fail("with its variables filled in, %s", r.Problem)
			r.Fails = true
		}
		r.Values.merge(t)
	}
	r.Values.merge(d.overrides(component, chart).clone())
	return r
}

func (d *deployer) valuesFile(name string, templated bool) (*Tree, error) {
	raw, err := d.job.Files(name)
	if err != nil {
		return nil, err
	}
	text, err := d.render(string(raw), templated)
	if err != nil {
		return nil, err
	}
	t, err := parseValuesFile(text)
	if err != nil || d.assumptions != nil {
		return t, err
	}
	if public, _ := d.withoutSecrets().render(string(raw), templated); public != text {
		blanked, _ := parseValuesFile(public) // without it, everything is taken for secret
		d.markSecrets(t, blanked, string(raw))
	}
	return t, nil
}

// overrides returns what goes over a chart's values files: its variables, the
// values that it maps, and the resource's overrides. Before Zarf 1.0 the result shares
// its maps with the package's values, so one chart's override can reach the next.
func (d *deployer) overrides(component string, chart v1alpha1.ZarfChart) *Tree {
	t := Map()
	for _, mapping := range chart.Variables {
		v, set := d.variable(mapping.Name)
		if !set {
			continue
		}
		if err := t.set(segments("."+mapping.Path), &Tree{Leaf: v.Value, Unknown: v.Unknown, Secret: v.Secret}); err != nil {
			d.fail("chart %s cannot take variable %s at %s: %v", chart.Name, mapping.Name, mapping.Path, err)
		}
	}
	for _, mapping := range chart.Values {
		source := d.values
		if len(mapping.ExcludePaths) > 0 || !d.job.SharesValues {
			source = source.clone()
		}
		for _, excluded := range mapping.ExcludePaths {
			source.remove(segments(excluded))
		}
		err := errors.New("nothing gives that value")
		if value := source.at(segments(mapping.SourcePath)); value != nil {
			err = t.set(segments(mapping.TargetPath), value)
		}
		if err != nil {
			d.fail("chart %s cannot map %s to %s: %v", chart.Name, mapping.SourcePath, mapping.TargetPath, err)
		}
	}
	t.merge(d.job.overridesOf(Chart{component, chart.Name}))
	return t
}
