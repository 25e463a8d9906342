package values

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
)

// Inputs are what a resource gives to Zarf.
type Inputs struct {
	Variables     map[string]Variable // by name in capitals
	MoreVariables bool                // others may be given as well, under names that are not known yet
	Values        *Tree               // values and sensitive_values together

	Overrides     map[Chart]*Tree
	MoreOverrides []string // the components that may override more charts; "" stands for every component

	Refusals []string // why the provider would not take these, in words that quote no value
}

// EachLeaf visits every known value that the resource gives.
func (in Inputs) EachLeaf(visit func(*Tree)) {
	for _, v := range in.Variables {
		if !v.Unknown {
			visit(&Tree{Leaf: v.Value, Secret: v.Secret})
		}
	}
	for _, t := range append(slices.Collect(maps.Values(in.Overrides)), cmp.Or(in.Values, Map())) {
		t.Each(func(node *Tree) {
			if !node.isMap() && !node.Unknown {
				visit(node)
			}
		})
	}
}

// A Chart names one chart of a package.
type Chart struct{ Component, Name string }

// overridesOf returns a copy of a chart's overrides.
func (in Inputs) overridesOf(chart Chart) *Tree {
	switch {
	case in.Overrides[chart] != nil:
		return in.Overrides[chart].clone()
	case slices.Contains(in.MoreOverrides, "") || slices.Contains(in.MoreOverrides, chart.Component):
		return UnknownMap()
	}
	return Map()
}

// A Job is one deployment of a package.
type Job struct {
	Package *v1alpha1.ZarfPackage
	Files   Files
	Inputs

	Components []v1alpha1.ZarfComponent // those that are deployed, in order
	Possible   []v1alpha1.ZarfComponent // those that may be deployed as well

	// These depend on the versions of the provider and of the package. See package compat.
	MappedOnly   bool                         // a value that no chart maps is a failure
	SharesValues bool                         // the charts share the package's values, and get no copies
	ValuesFiles  map[string][]fact.ValuesFile // by "COMPONENT/CHART", in place of those in Package
}

// Files returns a file of a package. A component's files are under the component's
// name. An error is fs.ErrNotExist, or worded to follow the file's name.
type Files func(name string) ([]byte, error)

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
}

// Deploy follows the deployment of a package.
func Deploy(job Job) Deployment {
	d := &deployer{scope: scope{pkg: job.Package, moreVariables: job.MoreVariables}, job: job}
	d.setVariables()
	d.setValues()
	for _, c := range job.Possible {
		onDeploy := c.Actions.OnDeploy
		d.run(slices.Concat(onDeploy.Before, onDeploy.After, onDeploy.OnSuccess))
	}
	for _, c := range job.Components {
		d.run(c.Actions.OnDeploy.Before)
		for _, chart := range c.Charts {
			d.Releases = append(d.Releases, d.chart(c.Name, chart))
		}
		for _, manifest := range c.Manifests {
			d.Releases = append(d.Releases, d.manifest(c.Name, manifest))
		}
		d.run(c.Actions.OnDeploy.After)
		d.run(c.Actions.OnDeploy.OnSuccess)
	}
	d.Failures = append(d.Failures, job.Refusals...)
	return d.Deployment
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
}

// setValues lays the resource's values over the package's own, and holds them to its schema.
func (d *deployer) setValues() {
	var err error
	d.values, err = d.defaultValues()
	if err != nil {
		d.values = UnknownMap()
		d.valuesProblem = "the package's values.yaml " + err.Error()
	}
	d.values.merge(d.job.Values.clone())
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

// run makes unknown what the actions set.
func (d *deployer) run(actions []v1alpha1.ZarfComponentAction) {
	for _, action := range actions {
		for _, v := range action.SetVariables {
			d.variables[strings.ToUpper(v.Name)] = Variable{Unknown: true}
		}
		if name := action.DeprecatedSetVariable; name != "" {
			d.variables[strings.ToUpper(name)] = Variable{Unknown: true}
		}
		for _, v := range action.SetValues {
			_ = d.values.set(segments(v.Key), UnknownLeaf()) // if this fails, so does the action
		}
	}
}

// ChartFile returns where a package keeps a chart's archive.
func ChartFile(component string, chart v1alpha1.ZarfChart) string {
	return path.Join(component, "charts", standardName(chart)+".tgz")
}

func standardName(chart v1alpha1.ZarfChart) string {
	if chart.Version == "" {
		return chart.Name
	}
	return chart.Name + "-" + chart.Version
}

// chart works out a chart's values, from the lowest layer to the highest.
func (d *deployer) chart(component string, chart v1alpha1.ZarfChart) Release {
	r := Release{Values: Map()}
	if len(chart.Values)+len(chart.TemplatedValuesFiles) > 0 {
		r.Problem = d.valuesProblem
	}
	for i, file := range d.valuesFilesOf(component, chart) {
		stored := path.Join(component, "values", fmt.Sprintf("%s-%d", standardName(chart), i))
		t, err := d.valuesFile(stored, file.Templated)
		if err != nil {
			t = UnknownMap()
			r.Problem = fmt.Sprintf("values file %s of chart %s %v", file.Path, chart.Name, err)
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

// valuesFilesOf returns a chart's values files in the order of merging. In v1alpha1 the templated ones come last.
func (d *deployer) valuesFilesOf(component string, chart v1alpha1.ZarfChart) []fact.ValuesFile {
	if files, listed := d.job.ValuesFiles[component+"/"+chart.Name]; listed {
		return files
	}
	var files []fact.ValuesFile
	for i, written := range slices.Concat(chart.ValuesFiles, chart.TemplatedValuesFiles) {
		files = append(files, fact.ValuesFile{Path: written, Templated: i >= len(chart.ValuesFiles)})
	}
	return files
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
	if err != nil {
		return nil, err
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
