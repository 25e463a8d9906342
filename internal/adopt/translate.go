package adopt

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
)

// providerTimeout is how long the provider gives a deployment unless told otherwise.
const providerTimeout = 30 * time.Minute

// A translator goes through a bundle's packages in the order of their deployment.
type translator struct {
	Input
	names     *namer
	useLocals bool // shared settings become locals
	secrets   secrecy
	marks     marks

	exports   []bundle.Exports           // of the packages so far
	addresses map[*bundle.Package]string // of those of them that have a resource
	used      map[string]bool            // the settings that some package took, by Variable.Where

	remarks
}

func newTranslator(in Input, secrets secrecy) *translator {
	t := &translator{Input: in, names: newNamer(in.Directory.Declares), secrets: secrets, used: map[string]bool{}}
	t.addresses = map[*bundle.Package]string{}
	for _, address := range in.Directory.Managed {
		block, _, _ := strings.Cut(address, "[")
		t.names.taken[block] = true
	}
	return t
}

// translate writes a deployment as a resource, which will meet the cluster as in the trial.
func (t *translator) translate(ctx context.Context, d *deployment, trial trial) (*resource, error) {
	r := &resource{
		name:         t.names.name(resourceType+".", identifier(d.id.Namespace, d.definition().Metadata.Name)),
		source:       d.source,
		architecture: d.architecture,
		namespace:    d.id.Namespace,
		dependsOn:    t.dependencies(d.entry),
	}
	if trial.imports {
		r.importID = d.id.String()
	}
	if description := strings.Join(strings.Fields(d.entry.Description), " "); description != "" {
		r.comments = append(r.comments, description)
	}

	tracer := &tracer{translator: t, resource: r, variables: t.Settings.Variables(d.entry, t.exports)}
	charts, err := tracer.charts(d)
	if err != nil {
		return nil, err
	}
	r.vars, err = tracer.vars(d)
	if err != nil {
		return nil, err
	}
	r.signature = t.signature(d)
	r.timeout = t.timeout(d.entry)

	if d.entry.Source != "" {
		r, err = t.withValuesFiles(*r, d, trial)
	} else {
		r, err = chooseForm(*r, d, charts, trial)
	}
	if err != nil {
		return nil, err
	}
	result, err := trial.judgeObjects(ctx, r, t.Input)
	if err != nil {
		return nil, err
	}
	t.warnOfMismatches(d)
	t.noteIfSlow(r)
	t.addResult(d, result)
	return r, nil
}

// chooseForm says the overrides as values where that does no worse than component blocks,
// which the provider has deprecated. It refuses a mixture of the two.
func chooseForm(base resource, d *deployment, charts []chartValues, trial trial) (*resource, error) {
	values, mapped := packageValues(charts)
	// The trial sees what a value does to a chart, even through a templated values file, but not to an action or a file.
	mapped = mapped && !slices.ContainsFunc(values, d.outsideCharts().reads)
	withValues := base
	withValues.optional = d.optional()
	withValues.values = values
	if len(charts) == 0 {
		return &withValues, nil
	}

	components, err := componentBlocks(d, charts)
	withBlocks := base
	withBlocks.components = components
	switch {
	case !mapped:
		return &withBlocks, err
	case err != nil:
		return &withValues, nil //nolint:nilerr // values can say what the blocks cannot
	}

	ofValues, valuesErr := trial.judge(&withValues)
	ofBlocks, blocksErr := trial.judge(&withBlocks)
	if ofValues.noWorseThan(ofBlocks) {
		return &withValues, valuesErr
	}
	return &withBlocks, blocksErr
}

// charts returns what the overrides gave each deployed chart.
func (t *tracer) charts(d *deployment) ([]chartValues, error) {
	var charts []chartValues
	var errs []error
	for _, overrides := range d.entry.Charts() {
		chart, deployed := findChart(d.components(), overrides)
		if !deployed {
			t.note("%s is not carried over: component %s is not deployed", overrides.Field, overrides.Component)
			continue
		}
		for _, name := range overrides.Names() {
			t.use(name)
		}
		for _, v := range overrides.Variables {
			if _, isSet := v.Lookup(t.variables); !isSet && !slices.Contains(t.resource.unset, v.Name) {
				t.resource.unset = append(t.resource.unset, v.Name)
			}
		}
		values, err := t.resolve(overrides, d.live[d.chartRelease(chart)].Values)
		errs = append(errs, err)
		if len(values) > 0 {
			charts = append(charts, chartValues{overrides.Component, chart, overrides.Field, values})
		}
	}
	return charts, errors.Join(errs...)
}

// initSetting matches the variables that UDS CLI turns into options of zarf init.
var initSetting = regexp.MustCompile(`^INIT_(REGISTRY|GIT|ARTIFACT|STORAGE)_`)

// vars returns the package's Zarf variables. UDS CLI gives every variable to every package. Here one gets those that
// it takes or exports, and those that were set for it alone and that no override explains.
func (t *tracer) vars(d *deployment) ([]setting, error) {
	var forOverrides []string
	for _, overrides := range d.entry.Charts() {
		forOverrides = append(forOverrides, overrides.Names()...)
	}

	var vars []setting
	for _, name := range slices.Sorted(maps.Keys(t.variables)) {
		v := t.variables[name]
		if d.definition().IsInitConfig() && initSetting.MatchString(name) {
			t.used[v.Where] = true
			t.note("%s is not carried over: uds_package has no setting for %s, so it cannot set up a new cluster in the same way", v.Where, name)
			continue
		}
		own := v.Origin == bundle.Configured || v.Origin == bundle.SetForOne
		unexplained := own && !slices.Contains(forOverrides, name)
		if !unexplained && !d.exports(name) && !d.holds.Takes(name) {
			continue
		}
		if v.Conflict != nil {
			return nil, v.Conflict
		}
		t.use(name)
		t.checkFileVariable(d, name)
		vars = append(vars, setting{[]string{name}, t.text(name)})
	}
	return vars, t.obstacle
}

// use notes that the package takes a variable, if that is set.
func (t *tracer) use(name string) {
	v, isSet := t.variables[name]
	if !isSet {
		return
	}
	t.used[v.Where] = true
	if v.Origin == bundle.Environment {
		t.note("%s was set in the shell that ran tf, and is carried over as it would be by uds deploy", v.Where)
	}
}

// checkFileVariable warns of a Zarf variable whose file is missing. Zarf would skip it, and go on.
func (t *tracer) checkFileVariable(d *deployment, name string) {
	isFile := func(v v1alpha1.InteractiveVariable) bool {
		return v.Name == name && v.Type == v1alpha1.FileVariableType
	}
	path := t.variables[name].Text()
	if !slices.ContainsFunc(d.definition().Variables, isFile) || path == "" || hasMark(path) {
		return
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.Directory.Path, path)
	}
	if _, err := os.Stat(path); err != nil {
		t.warn("%s names a file that Zarf reads at each deployment, and that is not found from this directory", t.variables[name].Where)
	}
}

// timeout never shortens the provider's: that is for the whole package, and the bundle's is for each chart.
func (t *translator) timeout(entry *bundle.Package) string {
	if entry.HelmTimeout >= providerTimeout {
		return strings.TrimSpace(entry.Timeout)
	}
	if entry.HelmTimeout > 0 {
		t.note("%s is not carried over: it limits each chart, and the provider gives the whole package 30m", entry.Field.Key("timeout"))
	}
	return ""
}
