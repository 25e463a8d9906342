package guard

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// These types are released, and so must not change. One that tf uses as it is, is an
// alias of the internal type. One that has grown inside tf is declared here, and converted.
type (
	// An ID is a deployed package's identity: its Name, and its Namespace override if it has one.
	ID = fact.ID
	// A Release is a Helm release, by its Namespace and Name.
	Release = fact.Release
	// An Outage is the way in which a cluster was not reached.
	Outage = fact.Outage
	// A File is one of a package's files.
	File = fact.File

	// Reads is what has to be read before [Check] can judge a plan.
	Reads = forecast.Needs
	// A Deployment is a create, update or replacement, which deploys what its Source holds.
	Deployment = forecast.Deployment
	// A Change is the one change of a plan that the provider is about to make.
	Change = change.InFlight

	// A Constraint limits the Version of a Provider, wherever the configuration uses it.
	Constraint = verdict.Constraint
	// A Stamp is what a plan was checked against. It holds no secret, and survives as JSON.
	Stamp = verdict.Stamp
	// A Build tells one build of a package from another.
	Build = verdict.Build
	// A Rule is a patch rule that is in force where a plan is checked.
	Rule = verdict.Rule
	// A Position is a Line of a File.
	Position = verdict.Position

	// Severity is what a finding means for the run.
	Severity = verdict.Severity
	// An Effect is what a change would do to one record or Helm release.
	Effect = verdict.Effect
	// A Hint is one way out, with the HCL or the Shell command that it needs, if any.
	Hint = verdict.Hint
	// A ReleaseAction is the fate of a Helm release.
	ReleaseAction = verdict.ReleaseAction
	// A ValueAction is what becomes of one value.
	ValueAction = verdict.ValueAction
	// A ValueChange is one of a release's values that changes, or may. Show its Before and After only on request.
	ValueChange = verdict.ValueChange
)

// The severities, gravest first.
const (
	Block  = verdict.Block  // the plan must not be applied
	Warn   = verdict.Warn   // the plan may be applied
	Waived = verdict.Waived // a waiver has accepted the finding
)

// Only Unnamed and Vacant can mean that the cluster is yet to be created.
const (
	Failed  = fact.Failed  // it may well be there, and the read failed
	Unnamed = fact.Unnamed // the kubeconfig names no server
	Vacant  = fact.Vacant  // nothing listens at the server's address
)

// The fates of a release.
const (
	Uninstall = verdict.Uninstall
	Orphan    = verdict.Orphan // it keeps running, and no package deploys it any more
	Reinstall = verdict.Reinstall
	Upgrade   = verdict.Upgrade
	Install   = verdict.Install
)

// What can become of a value.
const (
	ValueRemoved = verdict.ValueRemoved
	ValueChanged = verdict.ValueChanged
	ValueUnknown = verdict.ValueUnknown // it cannot be worked out, and may stay as it is
	ValueAdded   = verdict.ValueAdded
)

// Input is everything that a verdict depends on.
type Input struct {
	Plan      *tfjson.Plan
	Applying  bool // the plan is about to be applied, so nothing can be left for later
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

// Policy is what the user has said about one workspace. The zero value pins and waives nothing.
type Policy struct {
	ClusterUID string // the only cluster to act on, by the UID of namespace kube-system
	CreatedBy  string // the address of the resource that creates the cluster
	ClusterAt  Position
	Providers  []Constraint
	Waivers    []Waiver
	Enforce    []string // the checks whose warnings block
}

// A Waiver accepts what one check finds at one address. An address without
// instance keys stands for all of its instances.
type Waiver struct {
	Check, Address, Reason string
	At                     Position
}

// A Source is what a Deployment's source holds, or why that is not known.
type Source struct {
	Package *v1alpha1.ZarfPackage // its zarf.yaml
	// Definition is a hash of all of zarf.yaml but its build data. The package's own checksum leaves that file out.
	Definition string
	Files      *Files // its small files; nil if the caller reads none

	// If Package is nil, these say why.
	Problem  string // why it is unreadable, fit to be shown
	Absent   bool   // the Problem is that there is no such file or tag
	Pending  bool   // it is not known until apply, or is a file that the apply may write
	Deferred bool   // it was left for the apply to read, which only a plan may do

	// Awaits lists the resources in the plan that a pending source waits for, or else those that the namespace does.
	Awaits []string
}

// Files are the small files of a package, from which its releases' values are made.
type Files struct {
	// ByName has values.yaml and values.schema.json, if the package does, and each
	// component's files as its archive names them, such as "web/values/web-1.0.0-0".
	ByName map[string]File
	// Components has an entry for each component that was looked into: why it could not be read, or "".
	Components map[string]string

	Signed  bool   // the package holds a signature
	Problem string // why no values can be worked out for this package at all, fit to be shown
}

// Cluster is what could be read of the cluster. The zero value is an unreachable one.
type Cluster struct {
	UID        string   // of namespace kube-system
	Records    []Record // all of them, or at least those that Needs names
	Reached    bool     // a needed record that is not in Records does not exist
	Restricted bool     // it was reached, but the UID or the full list of records was withheld
	Problem    string   // why it is restricted or was not reached, fit to be shown
	Listed     bool     // if restricted, the list was not withheld
	Outage     Outage   // if it was not reached

	// HelmElsewhere says, fit to be shown, why Helm may act on another cluster than this one. It is empty if it will not.
	HelmElsewhere string
}

// A Record is what Zarf wrote down about a deployed package. It decodes from the JSON in the Secret.
type Record struct {
	Secret     string `json:"-"` // the name of the Secret that held it
	Unreadable string `json:"-"` // why it could not be decoded, fit to be shown

	Name               string               `json:"name"`
	NamespaceOverride  string               `json:"namespaceOverride,omitempty"`
	Data               v1alpha1.ZarfPackage `json:"data"`
	DeployedComponents []struct {
		Name            string    `json:"name"`
		InstalledCharts []Release `json:"installedCharts"`
	} `json:"deployedComponents"`

	// These do not decode from the JSON by themselves.
	Unfinished []ComponentStatus `json:"-"` // the deployed components whose status is not Succeeded
	Connected  bool              `json:"-"` // its packageConnectivity is "connected"
}

// A ComponentStatus is how far a component's deployment came, in Zarf's word for it, such as "Failed".
type ComponentStatus struct{ Name, Status string }

// A LiveRelease is what Helm has stored of a release. The zero value is a release that does not exist.
type LiveRelease struct {
	Revision int
	Status   string         // of the last revision, such as "deployed" or "pending-upgrade"
	Values   map[string]any // what the revision in force was given, as JSON decodes it
	Manifest string         // what that revision rendered

	Problem   string // why it could not be read, fit to be shown
	Forbidden bool   // the Problem is that the credentials may not read it
}

// FurtherReads is what has to be read once the cluster's records and the sources are known.
type FurtherReads struct {
	Releases   []Release           // these go into Input.Releases
	Components map[*Files][]string // the components to add to each source's Files
}

// Result is the verdict on a plan.
type Result struct {
	Findings []Finding // refusals first, then warnings, then what was waived
	Verified int       // how many packages were compared with the cluster's records
	Stamp    Stamp     // to keep with the plan, and hand back when it is applied
	Previews []Preview // one for each package that changes, in order of address
	Notes    []string  // what went unchecked, where that is no reason to warn
}

// A Finding is one thing wrong with a plan. It holds no sensitive value, but
// its text quotes names from the cluster: escape it for wherever it is shown.
type Finding struct {
	Check    string
	Severity Severity
	Summary  string // one line
	Detail   string // what would happen
	Effects  []Effect
	Hints    []Hint  // the ways out, best first
	Waiver   *Waiver // the one that applied, if Severity is Waived

	// The rest is empty where it does not apply or is not known.
	Address   string
	Deposed   string // the key of a deposed object at Address
	Deployed  string // the package's name in the cluster
	Source    string // the package's name in its source
	Namespace string // the namespace override
	At        Position
}

// A Preview is what one package's change will do to what is running.
type Preview struct {
	Address string
	Deposed string // the key of a deposed object at Address
	Action  string // "create", "update", "replace" or "delete"

	Package  string // its name; empty if that is not known yet
	From, To string // its versions; empty where there is none, or it is not known

	Releases   []ReleaseChange // what is lost comes first
	Incomplete string          // why there may be more releases than those
}

// A ReleaseChange is what becomes of one Helm release.
type ReleaseChange struct {
	Release   string // "namespace/name"
	Action    ReleaseAction
	Component string
	Values    []ValueChange // in order of path
	Problem   string        // what could not be read, so that its values are unknown
}
