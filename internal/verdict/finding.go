// Package verdict has the types of what the guards say: findings and previews, the policy
// that can waive or enforce a finding, and the stamp that ties a verdict to a saved plan.
package verdict

import "github.com/tapguard/tapguard/internal/manifest"

// A Verdict is all that the guards say about one set of changes.
type Verdict struct {
	Findings []Finding // refusals first, then warnings, then what was waived
	Verified int       // how many packages were compared with the cluster's records
	Stamp    Stamp     // to keep with the plan, and hand back when it is applied
	Previews []Preview // one for each package that changes, in order of address
	Notes    []string  // what went unchecked, where that is no reason to warn
}

// Severity is what a finding means for the run.
type Severity int

// The severities, gravest first.
const (
	Block  Severity = iota // the plan must not be applied
	Warn                   // the plan may be applied
	Waived                 // a waiver has accepted the finding
)

// String returns "block", "warn" or "waived".
func (s Severity) String() string { return [...]string{"block", "warn", "waived"}[s] }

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
	Object    string // such as "PersistentVolumeClaim/logs/cache"
	At        Position

	ObjectKey manifest.Key // the Object with nothing hidden, for a waiver to match

	Partner string // a second address that the finding is about, which a waiver may name instead
	Futile  bool   // the apply would fail under a waiver, so none is offered
}

// An Effect is what a change would do to one record or Helm release.
type Effect struct {
	Kind          string // "record" or "release"
	Name          string
	Before, After string
}

// A Hint is one way out, with the HCL or the shell command that it needs, if any.
type Hint struct {
	Text, HCL, Shell string
}

// A Position is a line of a file.
type Position struct {
	File string
	Line int
}
