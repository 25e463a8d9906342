package bundle

import (
	"errors"
	"maps"
	"slices"

	"github.com/goccy/go-yaml"
)

// Overrides are what a bundle sets on one chart.
type Overrides struct {
	Values      []Value         `yaml:"values,omitempty"` // once read, with those of ValuesFiles
	Variables   []ChartVariable `yaml:"variables,omitempty"`
	ValuesFiles []string        `yaml:"valuesFiles,omitempty"`
	Namespace   string          `yaml:"namespace,omitempty"`

	Field Field `yaml:"-"`
}

// A Value is set at a path, which is written as for Helm's --set. It may hold ${NAME}.
type Value struct {
	Path  string `yaml:"path"`
	Value any    `yaml:"value"`

	field Field
}

// A ChartVariable sets a path to a variable's value, or to the text of the file that it names.
type ChartVariable struct {
	Name        string `yaml:"name"`
	Path        string `yaml:"path"`
	Description string `yaml:"description,omitempty"`
	Default     any    `yaml:"default,omitempty"`
	Type        string `yaml:"type,omitempty"`
	Sensitive   bool   `yaml:"sensitive,omitempty"`
	Source      string `yaml:"source,omitempty"` // UDS CLI overwrites it

	field Field
}

// IsFile reports whether the variable's value is the name of a file.
func (v ChartVariable) IsFile() bool { return v.Type == "file" }

// A Chart is the overrides of one chart of one component.
type Chart struct {
	Component, Name string
	Overrides
}

// Charts returns the package's overrides, sorted by component and chart.
func (p *Package) Charts() []Chart {
	var charts []Chart
	for _, component := range slices.Sorted(maps.Keys(p.Overrides)) {
		for _, name := range slices.Sorted(maps.Keys(p.Overrides[component])) {
			charts = append(charts, Chart{component, name, p.Overrides[component][name]})
		}
	}
	return charts
}

// prepareOverrides does to the overrides what "uds create" does.
func (p *Package) prepareOverrides() error {
	var errs []error
	for _, chart := range p.Charts() {
		o := chart.Overrides
		o.Field = p.Field.Key("overrides").Key(chart.Component).Key(chart.Name)
		for i := range o.Values {
			o.Values[i].field = o.Field.Key("values").Index(i)
		}
		for i := range o.Variables {
			o.Variables[i].field = o.Field.Key("variables").Index(i)
		}
		errs = append(errs, o.addValuesFiles(), o.repack())
		p.Overrides[chart.Component][chart.Name] = o
	}
	return errors.Join(errs...)
}

// addValuesFiles puts the files' values before those of the bundle. Each key at the
// top of a file is a path, and the last value for a path replaces the others whole.
func (o *Overrides) addValuesFiles() error {
	var values []Value
	for i, name := range o.ValuesFiles {
		field := o.Field.Key("valuesFiles").Index(i)
		f, err := openFile(o.Field.dir, name)
		if err != nil {
			return field.Errorf("%w", err)
		}
		inFile, err := helmValues(f)
		if err != nil {
			return field.Errorf("%w", err)
		}
		values = append(values, inFile...)
	}
	values = append(values, o.Values...)

	last := map[string]int{}
	for i, v := range values {
		last[v.Path] = i
	}
	o.Values = nil
	for i, v := range values {
		if last[v.Path] == i {
			o.Values = append(o.Values, v)
		}
	}
	return nil
}

// repack writes the values as YAML and reads them back, as happens between "uds create"
// and "uds deploy". That changes a few, such as a large number from a values file.
func (o *Overrides) repack() error {
	var unpacked Overrides
	text, err := yaml.Marshal(o)
	if err == nil {
		err = yaml.Unmarshal(text, &unpacked)
	}
	if err != nil || len(unpacked.Values) != len(o.Values) || len(unpacked.Variables) != len(o.Variables) {
		return o.Field.Errorf("it holds a value that UDS CLI cannot pack into a bundle and read back")
	}
	for i, v := range unpacked.Values {
		o.Values[i].Value = v.Value
	}
	for i, v := range unpacked.Variables {
		o.Variables[i].Default = v.Default
	}
	return nil
}
