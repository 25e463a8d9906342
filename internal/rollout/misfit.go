package rollout

import (
	"slices"
	"sync"

	"github.com/tapguard/tapguard/internal/crd"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
)

// A Misfit is why a custom resource does not fit a CRD that the same change adds or alters.
// No dry run can find that, since the cluster does not have the CRD yet.
type Misfit struct {
	CRD    *Object
	Faults []string // they can quote keys
	IsLive bool     // the faults are in the live object, and not in the manifest's
	// MayBeMended says that admission may change the object before the server validates it, or a program the live one.
	MayBeMended bool
}

func (s *Step) findMisfits() {
	if !s.DryRun || s.Job == nil {
		return
	}
	hasBlanks := usesBlank(s.Job.RenderJob, s.Rendering)
	for _, o := range s.Objects {
		if o.New == nil || !o.Key.Kind.IsCustom() || o.Hook || o.Unserved {
			continue
		}
		isUnknown := o.Unread.Kind != NoGap || hasBlanks && hasBlank(o.New)
		if !isUnknown {
			o.Misfit = o.findMisfit()
		}
	}
}

func (o *Object) findMisfit() *Misfit {
	s := o.Step
	definition := s.lastDefinition(o.Key.Kind)
	// A hook's CRD may be gone again, or come later.
	if definition == nil || !definition.redefines() || definition.Hook {
		return nil
	}
	schema := s.player.schemas.of(definition, o.New.APIVersion())
	if schema == nil {
		return nil
	}
	if s.ServerSide {
		if faults := schema.ShapeFaults(o.New); len(faults) > 0 {
			return &Misfit{CRD: definition, Faults: faults}
		}
		if faults := o.liveFaults(schema, definition); len(faults) > 0 {
			return &Misfit{CRD: definition, Faults: faults, IsLive: true, MayBeMended: s.FollowsProgram()}
		}
	}

	faults := o.valueFaults(schema)
	if len(faults) == 0 {
		return nil
	}
	misfit := &Misfit{CRD: definition}
	onlyLacks := true
	for _, fault := range faults {
		misfit.Faults = append(misfit.Faults, fault.Text)
		onlyLacks = onlyLacks && fault.Missing
	}
	// An operator may set its webhook up by itself, and what such a webhook does is mostly to fill in fields.
	misfit.MayBeMended = onlyLacks && s.FollowsProgram() || o.mayBeMutated()
	return misfit
}

// liveFaults finds none where a webhook may convert the live object.
func (o *Object) liveFaults(schema *crd.Schema, definition *Object) []string {
	if o.Found.APIVersion() != o.New.APIVersion() || definition.New.Text("spec", "conversion", "strategy") == "Webhook" {
		return nil
	}
	return schema.LiveShapeFaults(o.Found)
}

// valueFaults finds none where the values that the server will compare are not known.
func (o *Object) valueFaults(schema *crd.Schema) []crd.Fault {
	switch {
	case len(o.generated) > 0:
		return nil
	case o.Found == nil:
		return schema.ValueFaults(o.New, o.Step.ServerSide)
	case o.Old.APIVersion() == o.New.APIVersion():
		return schema.UpdateFaults(o.New, o.Old, o.Found, o.Step.ServerSide)
	}
	return nil
}

// lastDefinition returns the last CRD for a kind that this step or an earlier one applies, or nil.
func (s *Step) lastDefinition(kind manifest.Kind) *Object {
	for _, step := range slices.Backward(s.byNow()) {
		i := slices.IndexFunc(step.Objects, func(o *Object) bool { return o.Key.Kind == manifest.CRD && o.defines() == kind })
		if i >= 0 {
			return step.Objects[i]
		}
	}
	return nil
}

// mutators are the kinds that can change an object at admission.
var mutators = []manifest.Kind{
	{Group: manifest.Admission, Name: "MutatingWebhookConfiguration"},
	{Group: manifest.Admission, Name: "MutatingAdmissionPolicy"},
}

// mayBeMutated reports whether a webhook or a policy may apply to the object's group at its turn. If they cannot be read, one may.
func (o *Object) mayBeMutated() bool {
	s := o.Step
	var all []manifest.Object
	for _, kind := range mutators {
		resource, served := resourceFor(s.api, "", kind)
		if !served {
			continue
		}
		found := (&lookout{step: s}).lookUp(fact.Ref{Resource: resource})
		if found.Problem != "" {
			return true
		}
		all = append(all, found.Objects...)
	}
	for _, own := range s.Objects {
		if slices.Contains(mutators, own.Key.Kind) {
			all = append(all, own.New)
		}
	}
	return slices.ContainsFunc(all, func(mutator manifest.Object) bool { return covers(mutator, o.Key.Kind.Group) })
}

func covers(mutator manifest.Object, group string) bool {
	rules := mutator.Items("spec", "matchConstraints", "resourceRules")
	for _, webhook := range mutator.Items("webhooks") {
		if len(webhook.Items("rules")) == 0 {
			return true // its controller fills them in
		}
		rules = append(rules, webhook.Items("rules")...)
	}
	return slices.ContainsFunc(rules, func(rule manifest.Object) bool {
		groups, _ := rule["apiGroups"].([]any)
		return slices.Contains(groups, any(group)) || slices.Contains(groups, any("*"))
	})
}

// schemas compiles each version of a CRD once, however many objects it has.
type schemas struct {
	mu       sync.Mutex
	compiled map[schemaKey]*crd.Schema
}

type schemaKey struct {
	definition *Object
	apiVersion string
}

// of returns nil if the CRD has no schema that can be used. Its own dry run then finds the fault.
func (all *schemas) of(definition *Object, apiVersion string) *crd.Schema {
	all.mu.Lock()
	defer all.mu.Unlock()
	key := schemaKey{definition, apiVersion}
	schema, known := all.compiled[key]
	if known {
		return schema
	}
	if !hasBlank(definition.New) {
		schema, _ = crd.Compile(definition.New, apiVersion)
	}
	all.compiled[key] = schema
	return schema
}
