package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"

	zarfyaml "github.com/goccy/go-yaml"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"github.com/zarf-dev/zarf/src/pkg/value"
	"github.com/zarf-dev/zarf/src/pkg/variables"
	"sigs.k8s.io/yaml"
)

// plain turns a known value into maps, lists and scalars.
func plain(v attr.Value) any {
	if v.IsNull() {
		return nil
	}
	fields := func(elements map[string]attr.Value) map[string]any {
		all := map[string]any{}
		for name, element := range elements {
			all[name] = plain(element)
		}
		return all
	}
	switch v := v.(type) {
	case types.Dynamic:
		return plain(v.UnderlyingValue())
	case types.Object:
		return fields(v.Attributes())
	case types.Map:
		return fields(v.Elements())
	case interface{ Elements() []attr.Value }:
		list := []any{}
		for _, element := range v.Elements() {
			list = append(list, plain(element))
		}
		return list
	case types.Number:
		number, _ := v.ValueBigFloat().Float64()
		return number
	case types.Bool:
		return v.ValueBool()
	}
	return v.(types.String).ValueString()
}

// decode copies a known value into a struct with fields of the same names.
func decode(v attr.Value, into any) error {
	text, err := json.Marshal(plain(v))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// configure takes in the variables, values and overrides that m gives.
func (d *deployment) configure(ctx context.Context, m *model) error {
	given := map[string]string{}
	for _, set := range []types.Set{m.Vars, m.SensitiveVars} {
		var pairs []struct{ Name, Value string }
		if err := decode(set, &pairs); err != nil {
			return err
		}
		for _, pair := range pairs {
			given[pair.Name] = pair.Value
		}
	}
	useDefault := func(v v1alpha1.InteractiveVariable) (string, error) { return v.Default, nil }
	d.variables = variables.New("zarf", useDefault, slog.Default())
	d.variables.SetConstants(d.source.Constants)
	if err := d.variables.PopulateVariables(d.source.Variables, given); err != nil {
		return err
	}

	if err := zarfyaml.Unmarshal(d.source.files["values.yaml"], &d.values); err != nil {
		return err
	}
	d.values = d.values.DeepCopy() // which is never nil
	for _, values := range []types.Dynamic{m.Values, m.Sensitive} {
		fields, _ := plain(values).(map[string]any)
		d.values.DeepMerge(fields)
	}
	if text := d.source.files["values.schema.json"]; text != nil {
		var schema map[string]any
		if err := json.Unmarshal(text, &schema); err != nil {
			return err
		}
		if err := d.values.ValidateAgainstSchema(ctx, schema, "values.schema.json", value.ValidateOptions{}); err != nil {
			return err
		}
	}
	return d.readOverrides(m)
}

func (d *deployment) readOverrides(m *model) error {
	type pair struct{ Path, Value string }
	var blocks []struct {
		Name     string
		Override []struct {
			Chart     string `json:"chart_name"`
			Values    []pair
			Sensitive []pair `json:"sensitive_values"`
		}
	}
	if err := decode(m.Blocks, &blocks); err != nil {
		return err
	}
	d.overrides = map[[2]string]value.Values{}
	for _, block := range blocks {
		for _, override := range block.Override {
			values := value.Values{}
			for _, p := range append(override.Values, override.Sensitive...) {
				var parsed any
				if err := zarfyaml.Unmarshal([]byte(p.Value), &parsed); err != nil {
					return fmt.Errorf("the override of %s is not YAML", p.Path)
				}
				if err := values.Set(value.Path("."+p.Path), parsed); err != nil {
					return err
				}
			}
			d.overrides[[2]string{block.Name, override.Chart}] = values
		}
	}
	return nil
}

// config returns the values that Helm is given for a chart.
func (d *deployment) config(component string, c v1alpha1.ZarfChart) (map[string]any, error) {
	contents, err := d.source.component(component)
	if err != nil {
		return nil, err
	}
	config := value.Values{}
	for i := range c.ValuesFiles {
		text, err := d.fill(contents[fmt.Sprintf("%s/values/%s-%s-%d", component, c.Name, c.Version, i)])
		if err != nil {
			return nil, err
		}
		var values value.Values
		if err := yaml.Unmarshal(text, &values); err != nil {
			return nil, err
		}
		config.DeepMerge(values)
	}
	for _, mapping := range c.Variables {
		if v, set := d.variables.GetSetVariable(mapping.Name); set {
			if err := config.Set(value.Path("."+mapping.Path), v.Value); err != nil {
				return nil, err
			}
		}
	}
	for _, mapping := range c.Values {
		source := d.values.DeepCopy()
		for _, excluded := range mapping.ExcludePaths {
			if err := source.Delete(value.Path(excluded)); err != nil {
				return nil, err
			}
		}
		mapped, err := source.Extract(value.Path(mapping.SourcePath))
		if err == nil {
			err = config.Set(value.Path(mapping.TargetPath), mapped)
		}
		if err != nil {
			return nil, err
		}
	}
	config.DeepMerge(d.overrides[[2]string{component, c.Name}])
	return config, nil
}

// setVariables is the output set_variables.
func (d *deployment) setVariables() types.Map {
	all := map[string]attr.Value{}
	for name, v := range d.variables.GetSetVariableMap() {
		all[strings.ToLower(name)] = types.StringValue(v.Value)
	}
	return types.MapValueMust(types.StringType, all)
}
