package guard

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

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
	At        Position

	partner string // a second address that the finding is about, which a waiver may name instead
	futile  bool   // the apply would fail under a waiver, so none is offered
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

// blockIf returns Block if harm is certain or cannot be put off, and else Warn.
func blockIf(harmful bool) Severity {
	if harmful {
		return Block
	}
	return Warn
}

// hclString returns s as an HCL string that holds no template.
func hclString(s string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes())
}

func hclList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = hclString(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

var plainWord = regexp.MustCompile(`^[\w.=-]+$`)

// shellWord returns s as one word of a POSIX shell.
func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// letGo is the way out that touches nothing in the cluster.
func letGo(p *instance) Hint {
	if p.importing {
		return Hint{Text: fmt.Sprintf("to leave the package as it is, take %s and its import block out of the configuration", p.address)}
	}
	return Hint{
		Text:  fmt.Sprintf("to leave the package running and stop managing it here, take %s out of the configuration and out of state:", p.address),
		Shell: "tf state rm " + shellWord(p.address),
	}
}
