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
	name     string
	about    string
	waivable bool
	find     func(*forecast.Forecast) []verdict.Finding
}

// checks is in the order of a report: causes before their consequences.
var checks = []check{
	{"unpatched-plan", "A saved plan was made without the rules that apply here.", false, unpatchedPlan},
	{"provider-version", "A provider's version is outside the guard's constraint, or unknown.", false, providerVersion},
	{"wrong-cluster", "The cluster is not the pinned one, or not the one that the plan was made against.", false, wrongCluster},
	{"cluster-unreachable", "The cluster's package records cannot be read.", false, clusterUnreachable},
	{"identity-mismatch", "State and the cluster's record disagree on which package this is.", false, identityMismatch},
	{"source-changed", "A source no longer holds the package that was planned.", false, sourceChanged},
	{"name-mismatch", "A source holds another package than the deployed one.", false, nameMismatch},
	{"source-unverified", "A source cannot be read before the apply.", true, sourceUnverified},
	{"package-missing", "A package to be updated or deleted is no longer in the cluster.", false, packageMissing},
	{"duplicate-identity", "Two addresses manage one package.", false, duplicateIdentity},
	{"already-deployed", "A package to be created is in the cluster already.", false, alreadyDeployed},
	{"shared-release", "A change would take over or uninstall another package's Helm release.", true, sharedRelease},
	{"import-replaces", "A package that was just imported would be uninstalled.", true, importReplaces},
	{"deploy-would-fail", "The provider or Zarf would stop the deployment during the apply.", true, deployWouldFail},
	{"record-collision", "An update would delete the record of the same package without its namespace override.", true, recordCollision},
	{"component-dropped", "An update would leave a Helm release running, and no longer deploy it.", true, componentDropped},
	{"reinstall", "An update in place would uninstall a Helm release and install it again.", true, reinstall},
	{"dependents", "A change would uninstall the init package, or a custom resource definition, that another package needs.", true, dependents},
	{"data-loss", "A change would delete a volume, a namespace, a kind that has objects, or an operator's database.", true, dataLoss},
	{"object-conflict", "An object, or a field of one, belongs to another release or program.", true, objectConflict},
	{"server-refuses", "The API server refuses an object in a dry run, or cannot be asked about it.", true, serverRefuses},
	{"values-reset", "A first deployment over live Helm releases would change or remove their values.", true, valuesReset},
	{"values-unreadable", "A Helm release, a chart or a values file cannot be read, so what a change does to it is unknown.", false, valuesUnreadable},
	{"unhealthy", "A package's last deployment did not finish.", true, unhealthy},
	{"secret-regenerated", "A template would make a live Secret's data anew.", false, secretRegenerated},
	{"image-missing", "A pod would run an image that no package has brought to the cluster's registry.", false, imageMissing},
	{"stale-crd", "An upgrade would skip a CRD that differs from the cluster's.", false, staleCRD},
	{"unsigned", "A package would be deployed without a check of its signature.", false, unsigned},
	{"downgrade", "A source holds a lower version than the deployed one.", false, downgrade},
	{"other-build", "An unchanged source holds another build than the deployed one.", false, otherBuild},
	{"unknown-input", "A variable or a chart's override matches nothing in the package.", false, unknownInput},
	{"drift", "A package, its values or one of its objects changed outside the engine, or it vanished.", false, drift},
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
			finding = doubt(f, finding)
			finding = enforce(f.Policy, finding)
			finding = unlessTooLate(f, finding)
			if c.waivable {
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
func Waivable() []string {
	var names []string
	for _, c := range checks {
		if c.waivable {
			names = append(names, c.name)
		}
	}
	return names
}
