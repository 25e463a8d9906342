package main

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// A model is one uds_package in a configuration, a plan or the state.
type model struct {
	Source        types.String  `tfsdk:"source"`
	Architecture  types.String  `tfsdk:"architecture"`
	Namespace     types.String  `tfsdk:"namespace"`
	Optional      types.Set     `tfsdk:"optional_components"`
	Blocks        types.Set     `tfsdk:"component"`
	Signature     types.Object  `tfsdk:"signature_verification"`
	Vars          types.Set     `tfsdk:"vars"`
	SensitiveVars types.Set     `tfsdk:"sensitive_vars"`
	Values        types.Dynamic `tfsdk:"values"`
	Sensitive     types.Dynamic `tfsdk:"sensitive_values"`
	Timeouts      types.Object  `tfsdk:"timeouts"`
	outputs
}

// outputs are the attributes that only the provider sets.
type outputs struct {
	ID             types.String `tfsdk:"id"`
	Name           types.String `tfsdk:"name"`
	Kind           types.String `tfsdk:"kind"`
	Version        types.String `tfsdk:"version"`
	Metadata       types.Object `tfsdk:"metadata"`
	ConnectStrings types.Set    `tfsdk:"connect_strings"`
	SetVariables   types.Map    `tfsdk:"set_variables"`
}

// onlyRetimes reports whether m differs from before in its timeouts alone.
func (m *model) onlyRetimes(before *model) bool {
	return !m.Timeouts.Equal(before.Timeouts) && slices.EqualFunc(m.inputs(), before.inputs(), attr.Value.Equal)
}

func (m *model) inputs() []attr.Value {
	return []attr.Value{
		m.Source, m.Architecture, m.Namespace, m.Optional, m.Blocks, m.Signature, m.Vars, m.SensitiveVars, m.Values, m.Sensitive,
	}
}

// describe sets the attributes that tell what was deployed under name.
func (m *model) describe(name string, pkg v1alpha1.ZarfPackage, components []string) {
	m.Name = types.StringValue(name)
	m.Kind = types.StringValue(string(pkg.Kind))
	m.Version = types.StringValue(pkg.Metadata.Version)
	m.Metadata = object(map[string]attr.Value{
		"name": m.Name, "version": m.Version, "description": types.StringValue(pkg.Metadata.Description),
	})
	m.ConnectStrings = types.SetValueMust(connectString.Type(), nil)
	// Null after an import and beside component blocks, and then it stays so.
	if !m.Optional.IsNull() {
		var deployed []attr.Value
		for _, c := range pkg.Components {
			if !c.IsRequired() && slices.Contains(components, c.Name) {
				deployed = append(deployed, types.StringValue(c.Name))
			}
		}
		m.Optional = types.SetValueMust(types.StringType, deployed)
	}
}

// names returns a set's known strings, or its objects' name attributes.
func names(set types.Set) []string {
	var all []string
	for _, element := range set.Elements() {
		if o, ok := element.(types.Object); ok {
			element = o.Attributes()["name"]
		}
		if s, ok := element.(types.String); ok && !s.IsUnknown() {
			all = append(all, s.ValueString())
		}
	}
	return all
}

// dropped returns the components that before asked for and m does not.
func (m *model) dropped(before *model) []string {
	missing := func(was, is types.Set) []string {
		return slices.DeleteFunc(names(was), func(name string) bool { return slices.Contains(names(is), name) })
	}
	dropped := missing(before.Blocks, m.Blocks)
	if !m.Optional.IsNull() {
		dropped = append(dropped, missing(before.Optional, m.Optional)...)
	}
	return dropped
}
