// Package guard decides whether a plan's uds_package changes are safe on a cluster.
//
// It reads nothing itself. [Needs] says what to read, and [Check] judges the
// plan by what was read. A plan, cluster or source that is left out of an [Input]
// counts as unreadable, so a forgotten read is a refusal and never a pass.
//
// A caller that also reads what [NeedsFurther] asks for, Helm's releases and the
// sources' small files, has the workload judged too, and gets a [Preview] of it.
//
// What could not be read blocks, with one exception: a source or a cluster that
// the apply may yet create only warns. A caller that can stand between the engine
// and the provider closes that gap by calling Check again for each [Change].
//
// Inside, each check is a file of its name. It reads a forecast of the change, and returns
// findings. The files named api*.go put the exported API in front of that.
package guard

import (
	"cmp"
	"slices"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/preview"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A check looks for one kind of harm. It reads the forecast, and changes nothing.
type check struct {
	name   string
	about  string
	find   func(*forecast.Forecast) []verdict.Finding
	traits traits
}

// traits say how a check's findings are treated.
type traits int

const (
	plain traits = 0

	// waivable is for a check whose block a waiver can lift.
	waivable traits = 1 << iota
	// aboutWorkload is for a check of what a deployment does to releases and objects. The others
	// ask whether it is the right package on the right cluster, which matters at any moment.
	aboutWorkload
	// versionBound is for a check that foresees a fault of Zarf or of the provider, which a later version may no longer have.
	versionBound
)

func (c check) is(trait traits) bool { return c.traits&trait != 0 }

// namesOf returns the names of the checks that have a trait.
func namesOf(trait traits) []string {
	var names []string
	for _, c := range checks {
		if c.is(trait) {
			names = append(names, c.name)
		}
	}
	return names
}

// checks is in the order of a report: causes before their consequences.
var checks = []check{
	{"unpatched-plan", "A saved plan was made without the rules that apply here.", unpatchedPlan, plain},
	{"provider-version", "A provider's version is outside the guard's constraint, or unknown.", providerVersion, plain},
	{"wrong-cluster", "The cluster is not the pinned one, or not the one that the plan was made against.", wrongCluster, plain},
	{"cluster-unreachable", "The cluster's package records cannot be read.", clusterUnreachable, plain},
	{"identity-mismatch", "State and the cluster's record disagree on which package this is.", identityMismatch, plain},
	{"source-changed", "A source no longer holds the package that was planned.", sourceChanged, plain},
	{"name-mismatch", "A source holds another package than the deployed one.", nameMismatch, plain},
	{"source-unverified", "A source cannot be read before the apply.", sourceUnverified, waivable},
	{"package-missing", "A package to be updated or deleted is no longer in the cluster.", packageMissing, plain},
	{"duplicate-identity", "Two addresses manage one package.", duplicateIdentity, plain},
	{"already-deployed", "A package to be created is in the cluster already.", alreadyDeployed, plain},
	{"shared-release", "A change would take over or uninstall another package's Helm release.", sharedRelease, waivable},
	{"import-replaces", "A package that was just imported would be uninstalled.", importReplaces, waivable},
	{"deploy-would-fail", "The provider or Zarf would stop the deployment during the apply.", deployWouldFail, waivable | aboutWorkload | versionBound},
	{"record-collision", "An update would delete the record of the same package without its namespace override.", recordCollision, waivable | versionBound},
	{"component-dropped", "An update would leave a Helm release running, and no longer deploy it.", componentDropped, waivable},
	{"reinstall", "An update in place would uninstall a Helm release and install it again.", reinstall, waivable},
	{"dependents", "A change would uninstall the init package, or a custom resource definition, that another package needs.", dependents, waivable},
	{"data-loss", "A change would delete a volume, a namespace, a kind that has objects, or an operator's database.", dataLoss, waivable | aboutWorkload},
	{"object-conflict", "An object, or a field of one, belongs to another release or program.", objectConflict, waivable | aboutWorkload},
	{"server-refuses", "The API server refuses an object in a dry run, or cannot be asked about it.", serverRefuses, waivable | aboutWorkload},
	{"values-reset", "A first deployment over live Helm releases would change or remove their values.", valuesReset, waivable | aboutWorkload},
	{"values-unreadable", "A Helm release, a chart or a values file cannot be read, so what a change does to it is unknown.", valuesUnreadable, aboutWorkload},
	{"unhealthy", "A package's last deployment did not finish.", unhealthy, waivable},
	{"secret-regenerated", "A template would make a live Secret's data anew.", secretRegenerated, aboutWorkload},
	{"image-missing", "A pod would run an image that no package has brought to the cluster's registry.", imageMissing, aboutWorkload},
	{"stale-crd", "An upgrade would skip a CRD that differs from the cluster's.", staleCRD, aboutWorkload},
	{"unsigned", "A package would be deployed without a check of its signature.", unsigned, plain},
	{"downgrade", "A source holds a lower version than the deployed one.", downgrade, plain},
	{"other-build", "An unchanged source holds another build than the deployed one.", otherBuild, plain},
	{"unknown-input", "A variable or a chart's override matches nothing in the package.", unknownInput, plain},
	{"drift", "A package, its values or one of its objects changed outside the engine, or it vanished.", drift, aboutWorkload},
}

// Judge runs every check on a forecast. It is the entry point of tf itself, and its types
// are internal. Other programs call [Check], or read the JSON of tf guard check.
func Judge(f *forecast.Forecast) verdict.Verdict {
	v := verdict.Verdict{Verified: f.Verified(), Stamp: f.NewStamp(), Previews: preview.Of(f), Notes: preview.Notes(f)}
	v.Notes = append(v.Notes, noteOfDoubt(f)...)
	for _, c := range checks {
		for _, finding := range c.find(f) {
			finding.Check = c.name
			if !concernsJudged(f, finding) || isExplained(finding, v.Findings) {
				continue
			}
			if c.is(versionBound) {
				finding = doubt(f, finding)
			}
			finding = enforce(f.Policy, finding)
			if c.is(aboutWorkload) {
				finding = unlessTooLate(f, finding)
			}
			if c.is(waivable) {
				finding = waive(f, finding)
			}
			v.Findings = append(v.Findings, finding)
		}
	}
	redact(&v, f.SensitiveNames())
	v.Findings = append(v.Findings, unusedWaivers(f, v.Findings)...)
	slices.SortStableFunc(v.Findings, func(a, b verdict.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return v
}

// concernsJudged reports whether a finding bears on what is judged. In flight, that is one change.
func concernsJudged(f *forecast.Forecast, finding verdict.Finding) bool {
	c := f.InFlight
	return c == nil || finding.Address == "" || finding.Partner == c.Address ||
		finding.Address == c.Address && finding.Deposed == c.Deposed
}

// isExplained reports whether a finding only repeats, object by object, a refusal of two packages that overlap.
// Its hint would have the user take objects from the other package.
func isExplained(finding verdict.Finding, earlier []verdict.Finding) bool {
	return finding.Check == "object-conflict" && slices.ContainsFunc(earlier, func(cause verdict.Finding) bool {
		overlaps := cause.Check == "shared-release" || cause.Check == "duplicate-identity"
		return overlaps && cause.Severity == Block && (cause.Address == finding.Address || cause.Partner == finding.Address)
	})
}

// Describe says in one sentence what the named check finds. It is empty if there is no such check.
func Describe(name string) string {
	for _, c := range checks {
		if c.name == name {
			return c.about
		}
	}
	return ""
}

// Waivable returns the names of the checks that a [Waiver] can lift.
func Waivable() []string { return namesOf(waivable) }
