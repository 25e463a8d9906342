package dropin

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	providerschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// debugVariable makes the provider wait to be reattached.
const debugVariable = "SHELL_PROVIDER_DEBUG"

// TestMain doubles as the provider tapguard/shell. Its data source runs a script
// during the plan, as archive_file writes files then. Its resource runs one that
// no interrupt cuts short, as a slow create at a real service.
func TestMain(m *testing.M) {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		os.Exit(m.Run())
	}
	err := providerserver.Serve(context.Background(), func() provider.Provider { return shell{} },
		providerserver.ServeOpts{Address: "registry.opentofu.org/tapguard/shell", Debug: os.Getenv(debugVariable) != ""})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// These scripts are not run, but make the provider itself misbehave.
const (
	crash   = "crash"
	chatter = "chatter"
	alarm   = "alarm"

	logged  = "a line for the log"
	printed = "a line for nobody"
)

func runScript(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) {
	var script string
	diags.Append(config.GetAttribute(ctx, path.Root("script"), &script)...)
	switch script {
	case crash:
		panic(crash)
	case alarm:
		_, _ = syscall.Write(syscall.Stderr, []byte("fatal error: as git says, and no crash\n"))
	case chatter:
		tflog.Info(ctx, logged)
		fmt.Print(strings.Repeat(printed+"\n", 10000)) // more than a pipe holds
	default:
		if out, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
			diags.AddError("Script failed", string(out))
		}
	}
}

type shell struct{}

func (shell) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "shell"
}

func (shell) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema.Attributes = map[string]providerschema.Attribute{"setting": providerschema.StringAttribute{Optional: true}}
}

// Configure keeps its setting for the whole process, as real providers do. Scripts see it as $SETTING.
func (shell) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var setting *string
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("setting"), &setting)...)
	if setting != nil {
		_ = os.Setenv("SETTING", *setting)
	}
}

func (shell) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{func() datasource.DataSource { return shellData{} }}
}

func (shell) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return shellResource{} }}
}

type shellData struct{}

func (shellData) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "shell_script"
}

func (shellData) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.Attributes = map[string]dataschema.Attribute{"script": dataschema.StringAttribute{Required: true}}
}

func (shellData) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	runScript(ctx, req.Config, &resp.Diagnostics)
	resp.State.Raw = req.Config.Raw
}

type shellResource struct{}

func (shellResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "shell_script"
}

func (shellResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{"script": schema.StringAttribute{Required: true}}
}

func (shellResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	runScript(ctx, req.Config, &resp.Diagnostics)
	resp.State.Raw = req.Plan.Raw
}

func (shellResource) Update(_ context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	resp.State.Raw = req.Plan.Raw
}
func (shellResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (shellResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
