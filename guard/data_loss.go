package guard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// dataLoss finds a change that deletes an object that holds data. Where the plan itself
// says that the object's package or component goes, the loss is asked for, and only warns.
func dataLoss(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for s, o := range eachObject(f) {
		severity := blockIf(!isAskedFor(s))
		switch why, loses := f.Loses(o); {
		case loses && (severity == Block || !losesOnlyWhatGoes(f, o)):
			findings = append(findings, losesData(f, s, o, severity, why))
		case dropsClaims(o):
			findings = append(findings, scalesDown(s, o))
		case o.CasualtiesUnread.Kind != rollout.NoGap && !f.ReadLater(o.CasualtiesUnread.Kind == rollout.Forbidden):
			findings = append(findings, mayLoseData(s, o, severity))
		}
	}
	return findings
}

// mayLoseData is for an object whose casualties cannot be read.
func mayLoseData(s forecast.Step, o *rollout.Object, severity Severity) verdict.Finding {
	summary := func(doubt string) string {
		return fmt.Sprintf("%s would delete %s, which %s: %s", s.Package.Label(), shown(s, o), doubt, o.CasualtiesUnread.Reason)
	}
	hint := Hint{Text: "make that readable from here, then plan again"}
	if o.Key.Kind == manifest.CRD {
		return aboutObject(s, o, severity, summary("may have objects"), "Kubernetes deletes every object of that kind with it.", hint)
	}
	// Few custom resources own a claim, and credentials that can delete one need not see any.
	return aboutObject(s, o, Warn, summary("may own claims"), "Kubernetes deletes the claims that it owns with it.", hint)
}

// casualtiesOf names what goes with an object.
func casualtiesOf(screen forecast.Screen, o *rollout.Object) string {
	names := make([]string, len(o.Casualties))
	for i, key := range o.Casualties {
		names[i] = screen.OtherKey(key).String()
	}
	return verdict.Few(names)
}

// isAskedFor reports whether a step is an uninstall that the user has asked for.
func isAskedFor(s forecast.Step) bool {
	p := s.Package
	switch {
	case s.Job != nil:
		return false
	case p.Removes():
		return !p.Creates || p.Requested
	}
	return s.Outcome.Action == Uninstall // a dropped component
}

// losesOnlyWhatGoes reports whether an object holds no data but its casualties, and the change deletes those in any case.
func losesOnlyWhatGoes(f *forecast.Forecast, lost *rollout.Object) bool {
	if _, isProtected := f.StoresData(lost.Old); isProtected || len(lost.Casualties) == 0 {
		return false
	}
	going := map[manifest.Key]bool{}
	for _, o := range eachObject(f) {
		going[o.Key] = going[o.Key] || isDeleted(o)
	}
	return !slices.ContainsFunc(lost.Casualties, func(key manifest.Key) bool { return !going[key] })
}

func losesData(f *forecast.Forecast, s forecast.Step, o *rollout.Object, severity Severity, why string) verdict.Finding {
	key := shown(s, o)
	heir := peerWhere(o, isApplied)
	summary := fmt.Sprintf("%s would delete %s", s.Package.Label(), key)
	if len(o.Casualties) > 0 {
		summary += ", and with it " + casualtiesOf(s.Outcome.Screen, o)
	}
	if heir != nil || o.Hook {
		summary += ", and make it again, empty"
	}

	var cause string
	var hints []Hint
	switch {
	case o.Hook:
		cause = fmt.Sprintf("It is a hook of %s, and Helm deletes a hook's last object before it runs the hook.", releaseOf(s))
		hints = []Hint{{Text: "make it an ordinary object of the chart, or give it the annotation helm.sh/hook-delete-policy: hook-failed"}}
	case s.Job == nil:
		cause = fmt.Sprintf("The provider uninstalls %s.", releaseOf(s))
		hints = uninstallLossHints(s, o)
	case heir != nil:
		cause = fmt.Sprintf("It moves from %s to Helm release %s.", releaseOf(s), heir.Step.Release)
		hints = []Hint{{Text: "to move it with its data, give it to the new release first:", Shell: handOver(key, heir.Step.Release, true)}}
	default:
		cause = fmt.Sprintf("It is in %s today, and not in the new version of it.", releaseOf(s))
		hints = []Hint{{Text: "to keep it in the cluster, outside the release, annotate it first:", Shell: kubectl("annotate", key, "--overwrite", keepAnnotation)}}
	}
	finding := withObject(s, o, about(s.Package, severity, summary, cause+" "+why, hints...))
	finding = unlessPrepared(s.SavedBy(o.Key.Name), finding)

	// An upgrade goes by the live object's annotation. A plan that cannot see it would still refuse once the hint has been followed.
	if s.Job != nil && f.ReadLater(o.Unread.Kind == rollout.Forbidden) {
		return softened(finding, "This only warns, because these credentials cannot see whether the live object is annotated with keep. The apply decides.")
	}
	return finding
}

// dropsClaims reports whether the object is a StatefulSet that loses replicas, and deletes their claims.
func dropsClaims(o *rollout.Object) bool {
	running := o.Found
	if o.Unread.Kind != rollout.NoGap {
		running = o.Old
	}
	before, _ := running.At("spec", "replicas").(int64)
	after, isSet := o.New.At("spec", "replicas").(int64)
	return !o.Hook && o.New.DeletesClaimsWhenScaled() && isSet && after < before
}

func scalesDown(s forecast.Step, o *rollout.Object) verdict.Finding {
	finding := about(s.Package, Block,
		fmt.Sprintf("%s would scale %s down, and delete the volume claims of the replicas that go", s.Package.Label(), shown(s, o)),
		"It has spec.persistentVolumeClaimRetentionPolicy.whenScaled: Delete.",
		Hint{Text: "to keep the claims, configure the package so that whenScaled is Retain, or keep the number of replicas"})
	return unlessPrepared(s.SavedBy(o.Key.Name), withObject(s, o, finding))
}

func uninstallLossHints(s forecast.Step, o *rollout.Object) []Hint {
	keep := Hint{Text: "to keep it, first deploy a version whose template gives it the annotation helm.sh/resource-policy: keep"}
	if o.Found.IsKeptOnUpgrade() {
		keep.Text += "; an uninstall ignores the annotation on the live object"
	}
	switch p := s.Package; {
	case isAskedFor(s):
		return []Hint{keep}
	case p.Removes():
		cause := cmp.Or(verdict.Few(p.ForcedBy), "what replace_triggered_by names")
		return []Hint{{Text: "the change to " + cause + " forces a replacement, so undo that"}, keep}
	}
	return append(reimport(s.Package, "to make this change with nothing uninstalled"), keep)
}
