package main

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// failureChecks are those that foretell a failed apply.
var failureChecks = []string{"deploy-would-fail", "server-refuses", "object-conflict"}

// compareVerdict holds the findings on a case to the harm that its apply did.
func (r *result) compareVerdict(o outcome) {
	lost, missing := o.lost(), o.missing()
	switch {
	case o.Failure != "":
		r.compareFailure(o)
	case len(lost)+len(missing) > 0:
		r.counts["apply that lost something"]++
	default:
		r.counts["sound apply"]++
	}
	// Once an apply is refused, nothing more needs to be said of it.
	if o.Failure != "" && o.blockedBy(failureChecks...) {
		return
	}

	for _, i := range lost {
		r.expectFinding(o, i, "was lost", "data-loss")
	}
	if o.Failure != "" {
		return
	}
	for _, i := range missing {
		r.expectFinding(o, i, "is in a manifest and was deleted", "object-conflict", "data-loss")
	}
	for _, i := range o.undone() {
		r.expectFinding(o, i, "lost an edit by hand", "drift")
	}
	for _, f := range o.findings {
		r.counts[fmt.Sprintf("finding %s (%s) on an apply that succeeded", f.Check, f.Severity)]++
		if !o.bearsOut(f, lost, missing) {
			r.mismatch("%s: false %s (%s) on %q: %s", o.Address, f.Severity, f.Check, f.Object, f.Summary)
		}
	}
}

func (r *result) compareFailure(o outcome) {
	warned := slices.ContainsFunc(o.findings, func(f finding) bool { return slices.Contains(failureChecks, f.Check) })
	switch {
	case o.blockedBy(failureChecks...):
		r.counts["failure that was refused"]++
	case warned && o.runsSomethingFirst():
		r.counts["failure with a warning, behind an action or a hook"]++
	case strings.Contains(o.Failure, "does not match any chart value sourcePath"):
		// The provider refuses this in its own plan, unless it is kept from that as here. tf does not repeat the check.
		r.counts["failure that the provider's plan refuses"]++
	case o.partlyUnknown():
		r.counts["failure in what was unknown at the plan"]++
		r.excused = append(r.excused, fmt.Sprintf("excused, since it was partly unknown: %s: %.400s", o.Address, o.Failure))
	default:
		r.mismatch("%s: failed, and was not refused for it: %.600s; findings: %v", o.Address, o.Failure, o.findings)
	}
}

// expectFinding asks for a finding of one of the checks that names an object.
func (r *result) expectFinding(o outcome, i id, happened string, checks ...string) {
	at := slices.IndexFunc(o.findings, func(f finding) bool { return f.Object == i.String() && slices.Contains(checks, f.Check) })
	switch {
	case at >= 0:
		r.counts["object that "+happened+", as foretold"]++
		f := o.findings[at]
		if f.Severity != "block" && f.Check != "drift" && !o.removalWasAsked(i) && !o.runsSomethingFirst() {
			r.mismatch("%s: %s %s, and %s only warned", o.Address, i, happened, f.Check)
		}
	case o.partlyUnknown():
		r.counts["object that "+happened+", in what was unknown at the plan"]++
		r.excused = append(r.excused, fmt.Sprintf("excused, since it was partly unknown: %s: %s %s", o.Address, i, happened))
	default:
		r.mismatch("%s: %s %s, and no finding of %v names it; findings: %v", o.Address, i, happened, checks, o.findings)
	}
}

// bearsOut reports whether an apply that succeeded did what a finding said.
func (o outcome) bearsOut(f finding, lost, missing []id) bool {
	names := func(i id) bool { return i.String() == f.Object }
	prepared := f.Severity == "warn" && len(o.Actions) > 0
	switch f.Check {
	case "data-loss":
		return slices.ContainsFunc(lost, names) || prepared
	case "object-conflict":
		return slices.ContainsFunc(missing, names) || prepared
	case "server-refuses", "deploy-would-fail":
		return prepared
	case "secret-regenerated":
		return slices.ContainsFunc(sortedIDs(o.before.objects), func(i id) bool { return names(i) && o.liveChanged(i, "data") })
	case "stale-crd":
		return slices.ContainsFunc(sortedIDs(o.before.objects), func(i id) bool { return names(i) && !o.liveChanged(i, "spec") })
	case "drift":
		return o.Edited
	case "values-reset":
		return o.Imported
	case "component-dropped", "reinstall", "dependents":
		return o.hasFate("orphan", "uninstall", "reinstall")
	case "unknown-input":
		return true // the generator gives variables that nothing uses
	}
	return false
}

func (o outcome) blockedBy(checks ...string) bool {
	return slices.ContainsFunc(o.findings, func(f finding) bool { return f.Severity == "block" && slices.Contains(checks, f.Check) })
}

func (o outcome) hasFate(fates ...string) bool {
	for name, was := range o.before.releases {
		if slices.Contains(fates, fate(was, o.after.releases[name])) {
			return true
		}
	}
	return false
}

// removalWasAsked reports whether an object went with a package or a component that the user took out.
func (o outcome) removalWasAsked(i id) bool {
	if o.change.Action == "delete" {
		return true
	}
	for name, was := range o.before.releases {
		if o.change.Action == "update" && was.objects[i] != nil && fate(was, o.after.releases[name]) == "uninstall" {
			return true
		}
	}
	return false
}

func (o outcome) runsSomethingFirst() bool { return len(o.Actions) > 0 }

// partlyUnknown reports whether tf said, with cause, that it could not know all of the change.
func (o outcome) partlyUnknown() bool {
	return o.Uncertain && slices.ContainsFunc(o.change.Releases, func(t toldRelease) bool { return t.ObjectsUnknown != "" || len(t.Assumed) > 0 })
}

func (o outcome) liveChanged(i id, key string) bool {
	after := o.after.objects[i]
	return after == nil || jsonText(after.Object[key]) != jsonText(o.before.objects[i].Object[key])
}

// lost returns the objects that held data and are gone, even if another of the same name has been made.
// The objects of a lost CRD go with it, and are not named.
func (o outcome) lost() []id {
	gone := func(i id) bool {
		after := o.after.objects[i]
		return after == nil || after.GetUID() != o.before.objects[i].GetUID()
	}
	var lost []id
	for _, i := range sortedIDs(o.before.objects) {
		if gone(i) && o.holdsData(i) && !o.wentWithItsKind(i, gone) && !o.wentWithItsObjects(i) {
			lost = append(lost, i)
		}
	}
	return lost
}

func (o outcome) wentWithItsKind(i id, gone func(id) bool) bool {
	for _, was := range o.before.releases {
		if was.objects[i] != nil && !o.inManifest(i) {
			return false // its release deleted it
		}
	}
	return slices.ContainsFunc(sortedIDs(o.before.objects), func(crd id) bool { return o.defines(crd, i) && gone(crd) })
}

// wentWithItsObjects reports whether the user took out a CRD, and also every object of its kind. Those are then named in its place.
func (o outcome) wentWithItsObjects(crd id) bool {
	isCRD := func(i id) bool { return i == crd }
	isBystander := func(i id) bool { return o.defines(crd, i) && (!o.removalWasAsked(i) || o.wentWithItsKind(i, isCRD)) }
	return crd.kind == "CustomResourceDefinition" && o.removalWasAsked(crd) && !slices.ContainsFunc(sortedIDs(o.before.objects), isBystander)
}

func (o outcome) inManifest(i id) bool {
	for _, is := range o.after.releases {
		if is.objects[i] != nil {
			return true
		}
	}
	return false
}

func (o outcome) defines(crd, i id) bool {
	if crd.kind != "CustomResourceDefinition" || !strings.HasSuffix(crd.name, "."+i.group) {
		return false
	}
	kind, _, _ := unstructured.NestedString(o.before.objects[crd].Object, "spec", "names", "kind")
	return kind == i.kind
}

func (o outcome) holdsData(i id) bool {
	_, hasVolume, _ := unstructured.NestedString(o.before.objects[i].Object, "spec", "volume", "size")
	hasObjects := i.kind == "CustomResourceDefinition" && slices.ContainsFunc(sortedIDs(o.before.objects), func(other id) bool { return o.defines(i, other) })
	return hasVolume || hasObjects || slices.Contains([]string{"PersistentVolumeClaim", "PersistentVolume", "Namespace"}, i.kind)
}

// missing returns the objects that a release has just deployed, and that another release then deleted.
func (o outcome) missing() []id {
	var missing []id
	for name, is := range o.after.releases {
		for _, i := range sortedIDs(is.objects) {
			deployed := is.uid != o.before.releases[name].uid
			if deployed && o.after.objects[i] == nil && o.Failure == "" {
				missing = append(missing, i)
			}
		}
	}
	return missing
}

// undone returns the objects that are still there, and no longer have a value that was set by hand.
func (o outcome) undone() []id {
	var undone []id
	for _, i := range sortedIDs(o.before.objects) {
		was, is := o.before.objects[i], o.after.objects[i]
		if is == nil || is.GetUID() != was.GetUID() {
			continue
		}
		for _, edit := range []string{jsonText(handImage), fmt.Sprintf(`"replicas":%d,`, handReplicas)} {
			if strings.Contains(jsonText(was.Object["spec"]), edit) && !strings.Contains(jsonText(is.Object["spec"]), edit) {
				undone = append(undone, i)
			}
		}
	}
	return slices.Compact(undone)
}
