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
// Inside, a check goes through three stages. The facts join each package in the
// plan with its source and its record (facts.go, instance.go). The outcomes say
// what becomes of each Helm release (outcome.go) and its values (compare.go).
// Then each check, in a file of its name, reads those two and changes neither.
package guard

import (
	"cmp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Input is everything that a verdict depends on.
type Input struct {
	Plan      *tfjson.Plan
	Applying  bool // the plan is about to be applied, so nothing can be put off
	Refreshed bool // this run made the plan, and refreshed for it
	Unpatched bool // rules change the configuration, and the plan was made without them

	Policy   Policy
	Stamp    Stamp              // from the Result of an earlier check of this plan
	Cluster  Cluster            // as Needs asks
	Sources  map[string]Source  // by resource address, as Needs asks
	State    *tfjson.State      // as it is stored, before the refresh; as Needs asks
	Versions map[string]*string // exact provider versions by full address; nil is unknown
	Rules    []Rule             // those in force here; nil if the caller does not know them

	Deployed map[string]Source       // by resource address, as Needs asks
	Releases map[Release]LiveRelease // as NeedsFurther asks; nil if the caller reads none

	CheckedAgain bool    // each change will be checked again, in flight
	InFlight     *Change // this is that check, and only this change is judged
}

// Result is the verdict on a plan.
type Result struct {
	Findings []Finding // refusals first, then warnings, then what was waived
	Verified int       // how many packages were compared with the cluster's records
	Stamp    Stamp     // to keep with the plan, and hand back when it is applied
	Previews []Preview // one for each package that changes, in order of address
	Notes    []string  // what went unchecked, where that is no reason to warn
}

// A check looks for one kind of harm.
type check struct {
	name     string
	about    string
	waivable bool
	find     func(*facts) []Finding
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
	{"deploy-would-fail", "The provider or Zarf would stop the deployment during the apply.", false, deployWouldFail},
	{"record-collision", "An update would delete the record of the same package without its namespace override.", false, recordCollision},
	{"component-dropped", "An update would leave a Helm release running, and no longer deploy it.", true, componentDropped},
	{"reinstall", "An update in place would uninstall a Helm release and install it again.", true, reinstall},
	{"dependents", "A change would uninstall the init package, or a custom resource definition, that another package needs.", true, dependents},
	{"values-reset", "A first deployment over live Helm releases would change or remove their values.", true, valuesReset},
	{"values-unreadable", "A Helm release or a values file cannot be read, so its values are unknown.", false, valuesUnreadable},
	{"unhealthy", "A package's last deployment did not finish.", true, unhealthy},
	{"unsigned", "A package would be deployed without a check of its signature.", false, unsigned},
	{"downgrade", "A source holds a lower version than the deployed one.", false, downgrade},
	{"other-build", "An unchanged source holds another build than the deployed one.", false, otherBuild},
	{"unknown-input", "A variable or a chart's override matches nothing in the package.", false, unknownInput},
	{"drift", "A package or its values changed outside the engine, or it vanished.", false, drift},
}

// Check runs every check and returns all that they find. The same input always
// gives the same result.
func Check(in Input) Result {
	if in.Plan == nil {
		return Result{Findings: []Finding{noPlan()}}
	}
	f := gather(in)
	for _, p := range f.packages {
		if f.current(p) {
			f.compare(p)
		}
	}
	var findings []Finding
	for _, c := range checks {
		for _, finding := range c.find(f) {
			if !f.concerns(finding) {
				continue
			}
			finding.Check = c.name
			finding = f.Policy.enforce(finding)
			if c.waivable {
				finding = f.waive(finding)
			}
			findings = append(findings, finding)
		}
	}
	result := Result{Findings: findings, Verified: f.verified(), Stamp: f.stamp(), Previews: f.previews(), Notes: f.notes()}
	f.redact(&result)
	result.Findings = append(result.Findings, unusedWaivers(f, result.Findings)...)
	slices.SortStableFunc(result.Findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return result
}

// noPlan is the verdict on a nil plan, which is not the same as a plan without changes.
func noPlan() Finding {
	return Finding{
		Check:    "plan-unreadable",
		Severity: Block,
		Summary:  "there is no plan to check",
		Hints:    []Hint{{Text: "give the guards what the engine's show -json prints for the plan"}},
	}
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
