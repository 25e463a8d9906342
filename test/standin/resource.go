package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// udsPackage is the resource type uds_package. Each operation takes the
// package's identity from somewhere else, which is the hazard under test: Read
// from id, Delete from name and namespace, Create and Update from the source.
type udsPackage struct{ settings }

func (*udsPackage) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "uds_package"
}

func (p *udsPackage) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	p.settings, _ = req.ProviderData.(settings)
}

func (*udsPackage) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), req.ID)...)
}

func (*udsPackage) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m model
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	id := strings.TrimSpace(m.ID.ValueString())
	namespace, name, overridden := strings.Cut(id, ":")
	if !overridden {
		namespace, name = "", id
	}
	record, err := lookUp(ctx, name, namespace)
	if errors.Is(err, kube.ErrNotFound) {
		resp.Diagnostics.AddWarning("Deployed package not found", "The cluster has no record of "+id+".")
		resp.State.RemoveResource(ctx)
		return
	} else if err != nil {
		resp.Diagnostics.AddError("Error getting deployed package", err.Error())
		return
	}
	m.describe(record.Name, record.Package, componentNames(record))
	m.Architecture = types.StringValue(record.Package.Metadata.Architecture)
	if record.NamespaceOverride != "" {
		m.Namespace = types.StringValue(record.NamespaceOverride)
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &m)...)
}

func (p *udsPackage) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m model
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if err := p.create(ctx, &m); err != nil {
		resp.Diagnostics.AddError("Error creating package", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &m)...)
}

func (p *udsPackage) create(ctx context.Context, m *model) error {
	src, err := p.load(ctx, m)
	if err != nil {
		return err
	}
	// Any error will do: this may be the package that makes the cluster.
	if _, err := lookUp(ctx, src.Metadata.Name, m.Namespace.ValueString()); err == nil {
		return fmt.Errorf("package %s already exists", src.Metadata.Name)
	}
	return p.deploy(ctx, m, src)
}

func (p *udsPackage) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m, before model
	resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...)
	if resp.Diagnostics.Append(req.State.Get(ctx, &before)...); resp.Diagnostics.HasError() {
		return
	}
	if m.onlyRetimes(&before) {
		m.outputs = before.outputs
	} else if err := p.update(ctx, &m, &before); err != nil {
		resp.Diagnostics.AddError("Error updating package", err.Error())
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &m)...)
}

func (p *udsPackage) update(ctx context.Context, m, before *model) error {
	src, err := p.load(ctx, m)
	if err != nil {
		return err
	}
	// The dropped components are looked up in the new source, and a required one is kept.
	names := slices.DeleteFunc(m.dropped(before), func(name string) bool {
		return slices.ContainsFunc(src.Components, func(c v1alpha1.ZarfComponent) bool { return c.Name == name && c.IsRequired() })
	})
	if len(names) > 0 {
		dropped := slices.DeleteFunc(slices.Clone(src.Components), func(c v1alpha1.ZarfComponent) bool { return !slices.Contains(names, c.Name) })
		if err := remove(ctx, src.Metadata.Name, m.Namespace.ValueString(), dropped); err != nil {
			return err
		}
	}
	return p.deploy(ctx, m, src)
}

func (*udsPackage) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m model
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	record, err := lookUp(ctx, m.Name.ValueString(), m.Namespace.ValueString())
	if err == nil {
		err = remove(ctx, record.Package.Metadata.Name, m.Namespace.ValueString(), record.Package.Components)
	}
	if err != nil {
		resp.Diagnostics.AddError("Error removing package", err.Error())
	}
}

// deploy deploys src as m asks, and fills in m's outputs.
func (p *udsPackage) deploy(ctx context.Context, m *model, src *source) error {
	components, err := m.selection(src.ZarfPackage)
	if err != nil {
		return err
	}
	d := deployment{source: src, forceConflicts: p.forceConflicts, record: kube.Record{
		Name: src.Metadata.Name, Package: src.ZarfPackage, CLIVersion: "stand-in", NamespaceOverride: m.Namespace.ValueString(),
	}}
	d.record.Package.Components = components
	if err := cmp.Or(d.overrideNamespace(), d.configure(ctx, m)); err != nil {
		return err
	}
	if err := d.run(ctx); err != nil {
		return err
	}

	m.describe(d.record.Name, src.ZarfPackage, componentNames(d.record))
	m.ID = types.StringValue(strings.TrimPrefix(d.record.NamespaceOverride+":"+d.record.Name, ":"))
	m.SetVariables = d.setVariables()
	return nil
}

func componentNames(record kube.Record) []string {
	names := make([]string, len(record.Components))
	for i, c := range record.Components {
		names[i] = c.Name
	}
	return names
}
