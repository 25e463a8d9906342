// Package guard declares what release b1c2393 exports. A field named _ stands for unexported ones.
package guard

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

func ChangesPackage(rc *tfjson.ResourceChange) bool

func Describe(name string) string

func Digests(rules []Rule) []string

func IsPackage(resourceType, provider string, attributes []string) bool

func IsProvider(address string) bool

func Waivable() []string

type Build struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	Checksum   string `json:"aggregate_checksum"`
	Definition string `json:"definition,omitempty"`
}

type Change struct {
	Address string
	Deposed string
	Alike   []string
}

type Cluster struct {
	UID           string
	Records       []Record
	Reached       bool
	Restricted    bool
	Problem       string
	Listed        bool
	Outage        Outage
	HelmElsewhere string
}

type ComponentStatus struct{ Name, Status string }

type Constraint struct {
	Provider string
	Version  string
	At       Position
}

func (c Constraint) Valid() bool

type Deployment struct {
	Address      string
	Source       string
	Architecture string
	Namespace    string
	Sensitive    bool
	Unknown      bool
}

type Effect struct {
	Kind          string
	Name          string
	Before, After string
}

type File struct {
	Text      []byte
	Variables []string
	Problem   string
}

type Files struct {
	ByName     map[string]File
	Components map[string]string
	Signed     bool
	Problem    string
}

type Finding struct {
	Check     string
	Severity  Severity
	Summary   string
	Detail    string
	Effects   []Effect
	Hints     []Hint
	Waiver    *Waiver
	Address   string
	Deposed   string
	Deployed  string
	Source    string
	Namespace string
	At        Position
	_         []int
}

type FurtherReads struct {
	Releases   []Release
	Components map[*Files][]string
}

func NeedsFurther(in Input) FurtherReads

type Hint struct {
	Text, HCL, Shell string
}

type ID struct {
	Namespace, Name string
}

func ParseID(s string) (ID, bool)

func (id ID) Secret() string

func (id ID) String() string

type Input struct {
	Plan         *tfjson.Plan
	Applying     bool
	Refreshed    bool
	Unpatched    bool
	Policy       Policy
	Stamp        Stamp
	Cluster      Cluster
	Sources      map[string]Source
	State        *tfjson.State
	Versions     map[string]*string
	Rules        []Rule
	Deployed     map[string]Source
	Releases     map[Release]LiveRelease
	CheckedAgain bool
	InFlight     *Change
}

type LiveRelease struct {
	Revision  int
	Status    string
	Values    map[string]any
	Manifest  string
	Problem   string
	Forbidden bool
}

type Outage int

const (
	Failed Outage = iota
	Unnamed
	Vacant
)

type Policy struct {
	ClusterUID string
	CreatedBy  string
	ClusterAt  Position
	Providers  []Constraint
	Waivers    []Waiver
	Enforce    []string
}

type Position struct {
	File string
	Line int
}

type Preview struct {
	Address    string
	Deposed    string
	Action     string
	Package    string
	From, To   string
	Releases   []ReleaseChange
	Incomplete string
}

type Reads struct {
	Deployments []Deployment
	Cluster     bool
	Secrets     []string
	State       bool
	NewCluster  bool
	Deployed    []Deployment
}

func Needs(in Input) Reads

type Record struct {
	Secret             string               `json:"-"`
	Unreadable         string               `json:"-"`
	Name               string               `json:"name"`
	NamespaceOverride  string               `json:"namespaceOverride,omitempty"`
	Data               v1alpha1.ZarfPackage `json:"data"`
	DeployedComponents []struct {
		Name            string    `json:"name"`
		InstalledCharts []Release `json:"installedCharts"`
	} `json:"deployedComponents"`
	Unfinished []ComponentStatus `json:"-"`
	Connected  bool              `json:"-"`
}

func (r *Record) Flaw() string

func (r *Record) ID() ID

func (r *Record) Optional() []string

func (r *Record) Releases() []Release

type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"chartName"`
}

func (r Release) String() string

type ReleaseAction string

const (
	Uninstall ReleaseAction = "uninstall"
	Orphan    ReleaseAction = "orphan"
	Reinstall ReleaseAction = "reinstall"
	Upgrade   ReleaseAction = "upgrade"
	Install   ReleaseAction = "install"
)

type ReleaseChange struct {
	Release   string
	Action    ReleaseAction
	Component string
	Values    []ValueChange
	Problem   string
}

type Result struct {
	Findings []Finding
	Verified int
	Stamp    Stamp
	Previews []Preview
	Notes    []string
}

func Check(in Input) Result

type Rule struct {
	Digest string
	At     Position
}

type Severity int

const (
	Block Severity = iota
	Warn
	Waived
)

func (s Severity) String() string

type Source struct {
	Package    *v1alpha1.ZarfPackage
	Definition string
	Files      *Files
	Problem    string
	Absent     bool
	Pending    bool
	Deferred   bool
	Awaits     []string
}

func (s Source) Takes(variable string) bool

type Stamp struct {
	ClusterUID string           `json:"cluster_uid,omitempty"`
	Sources    map[string]Build `json:"sources,omitempty"`
	Rules      []string         `json:"rules,omitzero"`
}

type ValueAction string

const (
	ValueRemoved ValueAction = "remove"
	ValueChanged ValueAction = "change"
	ValueUnknown ValueAction = "unknown"
	ValueAdded   ValueAction = "add"
)

type ValueChange struct {
	Path          string
	Action        ValueAction
	Before, After string
}

type Waiver struct {
	Check, Address, Reason string
	At                     Position
}
