package guard

import (
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// maxStored is the most that Kubernetes keeps in a Secret, and so in one revision of a release.
const maxStored = 1 << 20

// releaseFailures is the part of deploy-would-fail that is about Helm: what stops it before it applies a release's objects.
func releaseFailures(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for s := range f.EachStep() {
		if s.Job == nil {
			continue
		}
		if stuck := stuckRelease(s); stuck != nil {
			findings = append(findings, *stuck)
		}
		if s.Fails() {
			findings = append(findings, chartFails(f, s))
		}
		if size := s.Rendering.StoredSize; size > maxStored-maxStored/50 {
			// The size is right to about one part in a hundred.
			findings = append(findings, about(s.Package, blockIf(size > maxStored+maxStored/50),
				wouldFail(s, fmt.Sprintf("the release takes about %d KiB, and Helm can store %d", size>>10, maxStored>>10)), halfWay(s),
				Hint{Text: "Helm stores every file of a chart: leave the large ones out with .helmignore, or split the chart"}))
		}
		for _, o := range s.Objects {
			if o.Unserved && (isApplied(o) || o.Key.Kind.IsCustom()) {
				findings = append(findings, unserved(f, s, o))
			}
		}
	}
	return findings
}

func wouldFail(s forecast.Step, reason string) string {
	return fmt.Sprintf("the deployment of %s would fail at %s: %s", s.Package.Label(), releaseOf(s), reason)
}

// stuckRelease finds a release whose last revision keeps Helm from upgrading it.
func stuckRelease(s forecast.Step) *verdict.Finding {
	live := s.Outcome.Live
	if s.Outcome.Action == Reinstall {
		return nil
	}
	var reason string
	var hint Hint
	switch {
	case strings.HasPrefix(live.Status, "pending-"):
		reason = "it is " + live.Status
		revision := manifest.Key{Kind: manifest.Secret, Namespace: s.Release.Namespace, Name: fmt.Sprintf("sh.helm.release.v1.%s.v%d", s.Release.Name, live.Revision)}
		hint = Hint{Text: "if no deployment of it is running, have Helm forget the revision that never ended. No object is touched:", Shell: kubectl("delete", revision)}
	case live.Status == "uninstalled" || live.Status == "uninstalling":
		reason = fmt.Sprintf("it is %s, and Helm has kept its history", live.Status)
		hint = Hint{Text: "have Helm forget that history. No object is touched:", Shell: forget(s.Release)}
	default:
		return nil
	}
	finding := about(s.Package, Block, wouldFail(s, reason), "Helm refuses to upgrade such a release, each time. "+halfWay(s), hint)
	return new(unlessPrepared(s.PreparedBy(), finding))
}

func chartFails(f *forecast.Forecast, s forecast.Step) verdict.Finding {
	finding := about(s.Package, Block, wouldFail(s, s.Outcome.Screen.Text(s.Rendering.Failure.Summary)), halfWay(s),
		Hint{Text: "change the package's values, or its version, so that the chart renders"})

	// A template can fail for want of something that is made before its turn.
	asksCluster := len(s.Missed) > 0 || s.Outcome.AsksCapabilities()
	madeFirst := s.FollowsUnknown() || s.FollowsProgram()
	if s.IsInstall() && asksCluster && madeFirst || len(s.Missed) > 0 && (s.FollowsUnknown() || s.NamedBy(s.Missed...) != "") {
		return softened(finding, "This only warns, because the chart asks the cluster, and an earlier step may change the answer. "+checkedAgain(f))
	}
	return finding
}

func unserved(f *forecast.Forecast, s forecast.Step, o *rollout.Object) verdict.Finding {
	kind := o.Key.Kind
	if !isApplied(o) {
		return aboutObject(s, o, blockIf(!s.FollowsUnknown()),
			wouldFail(s, fmt.Sprintf("its stored manifest has %s, and the cluster no longer serves %s in %s", shown(s, o), kind.Name, o.Old.APIVersion())),
			"Helm cannot upgrade a release whose last manifest it cannot read. "+halfWay(s),
			Hint{Text: "put the kind's CRD back until this release has been upgraded"})
	}

	hint := Hint{Text: "deploy the kind's CRD first, or leave out what needs it"}
	definer := definerOf(f, s, kind)
	switch {
	case s.Defines(kind):
		hint.Text = "Helm needs a kind before it applies a release, so move the CRD to the chart's crds/ directory, or to an earlier chart or manifest"
	case definer != nil && definer != s.Package:
		hint.Text = fmt.Sprintf("%s defines the kind, so have %s wait for it, with depends_on", definer.Address, s.Package.Address)
	case !kind.IsCustom() || s.ServesOtherVersion(kind):
		hint.Text = "use a version of the package that fits this cluster"
	}
	finding := aboutObject(s, o, Block,
		wouldFail(s, fmt.Sprintf("the cluster does not serve %s in %s, which %s is", kind.Name, o.New.APIVersion(), shown(s, o))), halfWay(s), hint)

	// Operators and actions install CRDs that no manifest has. None of them brings back a version that Kubernetes has dropped.
	mayBeInstalled := s.FollowsUnknown() || !s.ServesOtherVersion(kind) && (s.FollowsProgram() || f.OthersAreUnderWay(s.Package))
	if kind.IsCustom() && !s.Defines(kind) && mayBeInstalled {
		return softened(finding, "This only warns, because an earlier step may define the kind. "+checkedAgain(f))
	}
	return finding
}

// definerOf returns a package, other than the step's own release, whose deployment has a CRD for a kind. It returns nil if none has.
func definerOf(f *forecast.Forecast, s forecast.Step, kind manifest.Kind) *forecast.Package {
	for other := range f.EachStep() {
		if other.Step != s.Step && !s.Follows(other.Step) && other.Defines(kind) {
			return other.Package
		}
	}
	return nil
}
