package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type attributes = map[string]schema.Attribute

var (
	required = schema.StringAttribute{Required: true}
	optional = schema.StringAttribute{Optional: true}
	computed = schema.StringAttribute{Computed: true}

	connectString = schema.NestedAttributeObject{Attributes: attributes{"name": computed, "description": computed}}
)

func (*udsPackage) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = attributes{
		"source":       required,
		"architecture": schema.StringAttribute{Optional: true, Computed: true},
		"namespace": schema.StringAttribute{
			Optional: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
		},
		"optional_components":    schema.SetAttribute{Optional: true, Computed: true, ElementType: types.StringType},
		"signature_verification": signatureVerification(),
		"vars":                   pairs("name", false),
		"sensitive_vars":         pairs("name", true),
		"values":                 schema.DynamicAttribute{Optional: true},
		"sensitive_values":       schema.DynamicAttribute{Optional: true, Sensitive: true},
		"timeouts": schema.SingleNestedAttribute{
			Optional: true, Attributes: attributes{"create": optional, "read": optional, "update": optional, "delete": optional},
		},

		"id":      computed,
		"name":    computed,
		"kind":    computed,
		"version": computed,
		"metadata": schema.SingleNestedAttribute{
			Computed: true, Attributes: attributes{"name": computed, "description": computed, "version": computed},
		},
		"connect_strings": schema.SetNestedAttribute{Computed: true, NestedObject: connectString},
		"set_variables":   schema.MapAttribute{Computed: true, Sensitive: true, ElementType: types.StringType},
	}

	override := schema.SetNestedBlock{
		DeprecationMessage: "Use values or sensitive_values.",
		NestedObject: schema.NestedBlockObject{
			Attributes: attributes{"chart_name": required, "values": pairs("path", false), "sensitive_values": pairs("path", true)},
		},
	}
	resp.Schema.Blocks = map[string]schema.Block{"component": schema.SetNestedBlock{
		DeprecationMessage: "Use optional_components.",
		NestedObject: schema.NestedBlockObject{
			Attributes: attributes{"name": required},
			Blocks:     map[string]schema.Block{"override": override},
		},
	}}
}

// pairs is a set of objects that each have key and "value".
func pairs(key string, sensitive bool) schema.Attribute {
	return schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{
		Attributes: attributes{key: required, "value": schema.StringAttribute{Required: true, Sensitive: sensitive}},
	}}
}

func signatureVerification() schema.Attribute {
	flag := func(otherwise bool) schema.Attribute {
		return schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(otherwise)}
	}
	keyless := schema.SingleNestedAttribute{Optional: true, Attributes: attributes{
		"certificate_identity":           optional,
		"certificate_identity_regexp":    optional,
		"certificate_oidc_issuer":        optional,
		"certificate_oidc_issuer_regexp": optional,
		"trusted_root":                   optional,
		"insecure_ignore_tlog":           flag(false),
		"use_signed_timestamps":          flag(false),
	}}
	return schema.SingleNestedAttribute{
		Optional:   true,
		Computed:   true,
		Attributes: attributes{"verify": flag(true), "public_key": optional, "keyless": keyless},
		Default: objectdefault.StaticValue(object(map[string]attr.Value{
			"verify":     types.BoolValue(true),
			"public_key": types.StringNull(),
			"keyless":    types.ObjectNull(keyless.GetType().(types.ObjectType).AttrTypes),
		})),
	}
}

// object returns the object of values, whose type follows from theirs.
func object(values map[string]attr.Value) types.Object {
	shape := map[string]attr.Type{}
	for name, value := range values {
		shape[name] = value.Type(context.Background())
	}
	return types.ObjectValueMust(shape, values)
}
