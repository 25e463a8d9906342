package verdict

import (
	"regexp"

	"github.com/apparentlymart/go-versions/versions"
)

// Policy is what the user has said about one workspace. The zero value pins and waives nothing.
type Policy struct {
	ClusterUID string // the only cluster to act on, by the UID of namespace kube-system
	CreatedBy  string // the address of the resource that creates the cluster
	ClusterAt  Position
	Providers  []Constraint
	Waivers    []Waiver
	Enforce    []string // the checks whose warnings block
	Protect    []string // more kinds for data-loss, such as "Secret" or "Cluster.postgresql.cnpg.io"
	NoDryRun   bool
}

// A Waiver accepts what one check finds at one address. An address without
// instance keys stands for all of its instances.
type Waiver struct {
	Check, Address, Reason string
	Object                 string // if set, it accepts only a finding about that object, such as "PersistentVolumeClaim/logs/cache"
	At                     Position
}

// A Constraint limits the version of a provider, wherever the configuration uses it.
type Constraint struct {
	Provider string // "NAMESPACE/TYPE" on any host, or "HOST/NAMESPACE/TYPE"
	Version  string // in the engines' syntax, such as "~> 0.5"
	At       Position
}

// overflows matches a number on which the parser of versions would panic.
var overflows = regexp.MustCompile(`\d{20}`)

// Valid reports whether Version is in the engines' syntax. If it is not, no version meets it.
func (c Constraint) Valid() bool {
	if overflows.MatchString(c.Version) {
		return false
	}
	_, err := versions.MeetingConstraintsStringRuby(c.Version)
	return err == nil
}

// Meets decides as the engines do: a pre-release meets a constraint only where it is named exactly.
func Meets(version string, c Constraint) bool {
	if !c.Valid() || overflows.MatchString(version) {
		return false
	}
	allowed, _ := versions.MeetingConstraintsStringRuby(c.Version) // Valid has parsed it
	v, err := versions.ParseVersion(version)
	return err == nil && allowed.Has(v)
}
