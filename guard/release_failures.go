package guard

import (
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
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
		findings = append(findings, nameFailures(s)...)
		findings = append(findings, unservedKinds(f, s)...)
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
