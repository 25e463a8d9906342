package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// ModifyPlan runs after the framework has made the outputs unknown, which it
// does only if the configuration changed. So what changes here, such as a
// default architecture, plans a redeployment with a known id.
func (p *udsPackage) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var config, planned, before *model
	resp.Diagnostics.Append(req.Config.Get(ctx, &config)...)
	resp.Diagnostics.Append(req.Plan.Get(ctx, &planned)...)
	resp.Diagnostics.Append(req.State.Get(ctx, &before)...)
	if planned == nil || resp.Diagnostics.HasError() {
		return
	}

	if config.Architecture.IsNull() {
		planned.Architecture = types.StringValue(p.architecture)
	}
	if config.Optional.IsNull() {
		planned.Optional = types.SetValueMust(types.StringType, nil)
		if config.Blocks.IsUnknown() || len(config.Blocks.Elements()) > 0 {
			planned.Optional = types.SetNull(types.StringType)
		}
	}

	if before != nil && planned.onlyRetimes(before) {
		planned.outputs = before.outputs
	} else if err := p.validate(ctx, planned); err != nil {
		resp.Diagnostics.AddError("Failed to load package", err.Error())
		return
	}
	if before != nil && (!planned.Optional.Equal(before.Optional) || !planned.Blocks.Equal(before.Blocks)) {
		planned.ConnectStrings = types.SetUnknown(connectString.Type())
		planned.SetVariables = types.MapUnknown(types.StringType)
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, planned)...)
}

// validate reads the source if the plan has a signature or components to check.
// It does not look at the package's name.
func (p *udsPackage) validate(ctx context.Context, m *model) error {
	unsigned := types.BoolValue(false).Equal(m.Signature.Attributes()["verify"])
	if !p.validateOnPlan || m.Source.IsUnknown() || (unsigned && len(m.Optional.Elements()) == 0) {
		return nil
	}
	src, err := p.load(ctx, m)
	if err == nil {
		_, err = m.selection(src.ZarfPackage)
	}
	return err
}

// selection returns the components to deploy. Zarf's default components come
// along only when some optional component is asked for.
func (m *model) selection(pkg v1alpha1.ZarfPackage) ([]v1alpha1.ZarfComponent, error) {
	var asked []string
	for _, name := range slices.Concat(names(m.Optional), names(m.Blocks)) {
		i := slices.IndexFunc(pkg.Components, func(c v1alpha1.ZarfComponent) bool { return c.Name == name })
		switch {
		case i >= 0 && !pkg.Components[i].IsRequired():
			asked = append(asked, name)
		case i < 0 || !m.Optional.IsNull():
			return nil, fmt.Errorf("package %s has no optional component %q", pkg.Metadata.Name, name)
		}
	}
	return slices.DeleteFunc(slices.Clone(pkg.Components), func(c v1alpha1.ZarfComponent) bool {
		return !c.IsRequired() && !slices.Contains(asked, c.Name) && (!c.Default || len(asked) == 0)
	}), nil
}
