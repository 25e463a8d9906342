package guard

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// unservedKinds is the part of deploy-would-fail that is about kinds and API versions which the cluster does not serve.
func unservedKinds(f *forecast.Forecast, s forecast.Step) []verdict.Finding {
	var findings []verdict.Finding
	for _, o := range s.Objects {
		switch {
		case o.Unserved:
			findings = append(findings, unserved(f, s, o))
		case o.OldUnserved && o.Key.Kind.IsCustom(): // for Kubernetes' own kinds, Zarf rewrites the stored manifest
			findings = append(findings, storedUnserved(s, o))
		}
	}
	return findings
}

func storedUnserved(s forecast.Step, o *rollout.Object) verdict.Finding {
	hint := Hint{Text: "put the kind's CRD back until this release has been upgraded"}
	if s.ServesOtherVersion(o.Key.Kind) {
		hint.Text = fmt.Sprintf("upgrade in two steps: first to a version whose CRD still serves %s, and whose objects have left it", o.Old.APIVersion())
	}
	return aboutObject(s, o, blockIf(!s.FollowsUnknown()),
		wouldFail(s, fmt.Sprintf("its stored manifest has %s, and by then the cluster does not serve %s in %s", shown(s, o), o.Key.Kind.Name, o.Old.APIVersion())),
		"Helm cannot upgrade a release whose last manifest it cannot read. "+halfWay(s), hint)
}

func unserved(f *forecast.Forecast, s forecast.Step, o *rollout.Object) verdict.Finding {
	kind := o.Key.Kind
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
	mayBeInstalled := s.FollowsUnknown() || !s.ServesOtherVersion(kind) && (o.FollowsProgram() || f.OthersAreUnderWay(s.Package))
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
