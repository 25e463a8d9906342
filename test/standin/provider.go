package main

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type uds struct{}

// settings are the provider's, from its block or else from the environment.
type settings struct {
	architecture   string
	forceConflicts bool
	plainHTTP      bool
	validateOnPlan bool
}

func (uds) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "uds"
}

func (uds) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	text, flag := schema.StringAttribute{Optional: true}, schema.BoolAttribute{Optional: true}
	resp.Schema.Attributes = map[string]schema.Attribute{
		"default_architecture":           text,
		"force_helm_ssa_conflicts":       flag,
		"insecure_force_http":            flag,
		"insecure_skip_tls_verification": flag,
		"validate_packages_on_plan":      flag,
		"zarf_cache_path":                text,
	}
}

func (uds) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var block types.Object
	resp.Diagnostics.Append(req.Config.Get(ctx, &block)...)
	if !req.Config.Raw.IsFullyKnown() {
		resp.Diagnostics.AddError("Unknown provider setting", "Every setting must be known when planning.")
	}
	if resp.Diagnostics.HasError() {
		return
	}
	setting := func(name, otherwise string) string {
		if value := block.Attributes()[name]; value != nil && !value.IsNull() {
			return strings.Trim(value.String(), `"`)
		}
		return cmp.Or(os.Getenv("UDS_"+strings.ToUpper(name)), otherwise)
	}
	flag := func(name, otherwise string) bool {
		on, err := strconv.ParseBool(setting(name, otherwise))
		if err != nil {
			resp.Diagnostics.AddError("Invalid provider setting", name+": "+err.Error())
		}
		return on
	}
	resp.ResourceData = settings{
		architecture:   strings.ToLower(setting("default_architecture", runtime.GOARCH)),
		forceConflicts: flag("force_helm_ssa_conflicts", "false"),
		plainHTTP:      flag("insecure_force_http", "false"),
		validateOnPlan: flag("validate_packages_on_plan", "true"),
	}
}

func (uds) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (uds) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return &udsPackage{} }}
}
