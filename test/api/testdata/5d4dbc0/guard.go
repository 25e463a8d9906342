// Package guard declares what release 5d4dbc0 exports. A field named _ stands for unexported ones.
package guard

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

const Block Severity = 0

type Build struct {
	Name     string
	Version  string
	Checksum string
}

func Check(in Input) Result

type Cluster struct {
	UID        string
	Records    []Record
	Reached    bool
	Restricted bool
	Problem    string
}

type Constraint struct {
	Provider string
	Version  string
	At       Position
}

func (Constraint) Valid() bool

type Deployment struct {
	Address      string
	Source       string
	Architecture string
	Namespace    string
	Sensitive    bool
}

func Describe(name string) string

type Effect struct {
	Kind   string
	Name   string
	Before string
	After  string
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

type Hint struct {
	Text  string
	HCL   string
	Shell string
}

type ID struct {
	Namespace string
	Name      string
}

func (ID) String() string

func (ID) Secret() string

type Input struct {
	Plan      *tfjson.Plan
	Applying  bool
	Refreshed bool
	Unpatched bool
	Policy    Policy
	Stamp     Stamp
	Cluster   Cluster
	Sources   map[string]Source
	State     *tfjson.State
	Versions  map[string]*string
}

func IsProvider(address string) bool

func Needs(in Input) Reads

func ParseID(s string) (ID, bool)

type Policy struct {
	ClusterUID string
	CreatedBy  string
	ClusterAt  Position
	Providers  []Constraint
	Waivers    []Waiver
}

type Position struct {
	File string
	Line int
}

type Reads struct {
	Deployments []Deployment
	Cluster     bool
	Secrets     []string
	State       bool
	NewCluster  bool
}

type Record struct {
	Secret             string
	Unreadable         string
	Name               string
	NamespaceOverride  string
	Data               v1alpha1.ZarfPackage
	DeployedComponents []struct {
		Name            string    `json:"name"`
		InstalledCharts []Release `json:"installedCharts"`
	}
}

func (*Record) ID() ID

func (*Record) Flaw() string

func (*Record) Releases() []Release

func (*Record) Optional() []string

type Release struct {
	Namespace string
	Name      string
}

func (Release) String() string

type Result struct {
	Findings []Finding
	Verified int
	Stamp    Stamp
}

type Severity int

func (Severity) String() string

type Source struct {
	Package  *v1alpha1.ZarfPackage
	Problem  string
	Pending  bool
	Awaits   []string
	Deferred bool
}

type Stamp struct {
	ClusterUID string
	Sources    map[string]Build
}

func Waivable() []string

const Waived Severity = 2

type Waiver struct {
	Check   string
	Address string
	Reason  string
	At      Position
}

const Warn Severity = 1
