package rollout

import (
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// dryRun asks the API server about each object of the step that it can judge today.
func (s *Step) dryRun() {
	if !s.DryRun || s.Job == nil {
		return
	}
	var asked []*Object
	var runs []fact.DryRun
	for _, o := range s.Objects {
		if o.canDryRun() {
			asked, runs = append(asked, o), append(runs, o.dryRun())
		}
	}
	answers := s.player.world.DryRun(runs)
	s.askElsewhere(runs, answers)
	s.askForConflicts(asked, runs, answers)
	for i, o := range asked {
		if o.counts(answers[i], runs[i].Anew) {
			o.Answer = &answers[i]
			o.findEdits()
		}
	}
	s.askAnew(asked)
}

func (o *Object) canDryRun() bool {
	// The server can take seconds over a CRD. A hook that is left over stops a client-side release whatever it holds.
	if o.Hook && o.Key.Kind == manifest.CRD || o.IsLeftOver() && !o.Step.ServerSide {
		return false
	}
	if o.New == nil || o.Unserved || o.Unread.Kind != NoGap || o.IsInTheWay() || !o.hasFixedName() {
		return false
	}
	// The server can judge an update only of the object that it has today.
	last := o.Step.lastHandled(o.Key)
	changedEarlier := last != nil && last.Changes() && o.Found != nil
	hasUnknown := usesBlank(o.Step.Job.RenderJob, o.Step.Rendering) && hasBlank(o.New)
	return !changedEarlier && !hasUnknown && serves(o.Step.player.api, o.New) && !o.isSettledCRD()
}

// isSettledCRD reports whether the object is a CRD that the cluster already has as the release wants it.
// Applying it changes nothing, and the server can take seconds to find that out.
func (o *Object) isSettledCRD() bool {
	if o.Key.Kind != manifest.CRD || o.Action != "" || o.Today == nil {
		return false
	}
	conversion := manifest.PathOf("spec", "conversion") // specDifferences passes over its webhook
	return len(specDifferences(o.Today, o.New)) == 0 &&
		manifest.Covers(o.Today["metadata"], o.New["metadata"]) &&
		manifest.Covers(o.Today.Get(conversion), o.New.Get(conversion))
}

func (o *Object) dryRun() fact.DryRun {
	s := o.Step
	ref, _ := s.refOf(o.New)
	run := fact.DryRun{
		Ref: ref, Release: s.Release, Object: o.New, Stored: o.Old, Live: o.Today,
		ServerSide: s.ServerSide, FromClientSide: s.FromClientSide && !o.Hook, ForceConflicts: s.ForceConflicts,
		Anew: o.Hook && !o.IsLeftOver() || o.Today != nil && o.Found == nil,
	}
	// A stand-in for a generated field could be refused where the real value would not.
	for _, d := range o.generated {
		if live := o.Found.Get(d.Path); live != nil {
			run.Object = run.Object.With(d.Path, live)
		}
	}
	return run
}

// isRedefined reports whether the change alters the object's CRD by the object's turn.
func (o *Object) isRedefined() bool {
	return slices.ContainsFunc(o.Step.byNow(), func(s *Step) bool { return s.redefines(o.Key.Kind) })
}

// counts reports whether an answer of today's cluster will still hold at the step's turn.
func (o *Object) counts(answer fact.Answer, anew bool) bool {
	// Whether a hook is allowed depends on the hooks before it, as when it binds a role that one of them makes. Whether it is valid does not.
	if o.Hook && answer.Kind != fact.Malformed && answer.Kind != fact.Invalid {
		return false
	}
	switch answer.Kind {
	case fact.NoNamespace:
		return false // Zarf creates it
	case fact.Malformed, fact.Invalid:
		addressIsFreed := isAboutAddress(answer) && (o.Hook || o.takesFreedAddress())
		return !o.isRedefined() && !addressIsFreed
	case fact.Denied:
		return !anew // a quota would count the object twice
	case fact.Unanswered:
		return !o.bindsNewRole()
	default:
		return true
	}
}

// bindsNewRole reports whether the object is a binding of a role that the change creates.
// For a writer who may not bind every role, the server looks the role up.
func (o *Object) bindsNewRole() bool {
	role := manifest.Key{Kind: manifest.Kind{Group: o.Key.Kind.Group, Name: o.New.Text("roleRef", "kind")}, Name: o.New.Text("roleRef", "name")}
	if role.Kind.Name == "Role" {
		role.Namespace = o.Key.Namespace
	}
	return slices.ContainsFunc(o.Step.byNow(), func(s *Step) bool { return s.byKey[role] != nil && s.byKey[role].Action == verdict.Create })
}
