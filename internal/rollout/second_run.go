package rollout

import (
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
)

// Some answers to a dry run leave a question open. This file has the second dry runs that settle them.

// askElsewhere has the objects of a namespace that is yet to be created judged in one that exists.
// The server does not validate an object whose namespace is missing.
func (s *Step) askElsewhere(runs []fact.DryRun, answers []fact.Answer) {
	var places []int
	var elsewhere []fact.DryRun
	for i, run := range runs {
		if answers[i].Kind == fact.NoNamespace {
			run.Ref.Namespace, run.Anew = "default", true
			places, elsewhere = append(places, i), append(elsewhere, run)
		}
	}
	for i, answer := range s.player.world.DryRun(elsewhere) {
		// Admission and permissions differ from one namespace to the next. What is valid does not.
		if answer.Kind == fact.Invalid || answer.Kind == fact.Malformed {
			answers[places[i]] = answer
		}
	}
}

// askForConflicts sends an object again without its new fields, if today's CRD lacks one that the change brings.
// The server looks for conflicts only in an object that it can read, and only a field that is there can have another manager.
func (s *Step) askForConflicts(objects []*Object, runs []fact.DryRun, answers []fact.Answer) {
	var places []int
	var narrowed []fact.DryRun
	for i, run := range runs {
		if answers[i].Kind == fact.Malformed && run.ServerSide && !run.Anew && run.Live != nil && objects[i].isRedefined() {
			run.Object = sharedFields(run.Object, run.Live)
			places, narrowed = append(places, i), append(narrowed, run)
		}
	}
	for i, answer := range s.player.world.DryRun(narrowed) {
		if answer.Kind == fact.Conflict {
			answers[places[i]] = answer
		}
	}
}

// sharedFields returns the fields of a map that another has too. A list is kept whole.
func sharedFields(fields, other map[string]any) map[string]any {
	shared := map[string]any{}
	for name, field := range fields {
		inner, isMap := field.(map[string]any)
		if otherInner, otherIsMap := other[name].(map[string]any); isMap && otherIsMap {
			shared[name] = sharedFields(inner, otherInner)
		} else if other[name] != nil {
			shared[name] = field
		}
	}
	return shared
}

// askAnew has each invalid update judged as a create.
func (s *Step) askAnew(objects []*Object) {
	objects = slices.DeleteFunc(objects, func(o *Object) bool { return o.Answer == nil || o.Answer.Kind != fact.Invalid || o.Found == nil })
	runs := make([]fact.DryRun, len(objects))
	for i, o := range objects {
		runs[i] = o.dryRun()
		runs[i].Anew = true
	}
	for i, answer := range s.player.world.DryRun(runs) {
		objects[i].IsValidAnew = answer.Kind == fact.Accepted
	}
}
