package guard

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Policy is what the user has said about one workspace. The zero value pins and waives nothing.
type Policy struct {
	ClusterUID string // the only cluster to act on, by the UID of namespace kube-system
	CreatedBy  string // the address of the resource that creates the cluster
	ClusterAt  Position
	Providers  []Constraint
	Waivers    []Waiver
	Enforce    []string // the checks whose warnings block
}

// A Constraint limits the version of a provider, wherever the configuration uses it.
type Constraint struct {
	Provider string // "NAMESPACE/TYPE" on any host, or "HOST/NAMESPACE/TYPE"
	Version  string // in the engines' syntax, such as "~> 0.5"
	At       Position
}

// A Waiver accepts what one check finds at one address. An address without
// instance keys stands for all of its instances.
type Waiver struct {
	Check, Address, Reason string
	At                     Position
}

var instanceKey = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|\d+)\]`)

// covers reports whether pattern is address, perhaps with instance keys left out.
func covers(pattern, address string) bool {
	done := 0
	for _, key := range instanceKey.FindAllStringIndex(address, -1) {
		rest, ok := strings.CutPrefix(pattern, address[done:key[0]])
		if !ok {
			return false
		}
		pattern, done = strings.TrimPrefix(rest, address[key[0]:key[1]]), key[1]
	}
	return address != "" && pattern == address[done:]
}

func (w Waiver) matches(f Finding) bool {
	return w.Check == f.Check && (covers(w.Address, f.Address) || covers(w.Address, f.partner))
}

func (p Policy) waiverFor(f Finding) *Waiver {
	i := slices.IndexFunc(p.Waivers, func(w Waiver) bool { return w.matches(f) })
	if i < 0 {
		return nil
	}
	return &p.Waivers[i]
}

// enforce makes a warning block if the policy says so.
func (p Policy) enforce(f Finding) Finding {
	if f.Severity == Warn && slices.Contains(p.Enforce, f.Check) {
		f.Severity = Block
		f.Detail = strings.TrimSpace(f.Detail + " A guard block enforces this check.")
	}
	return f
}

// waive lifts a finding of a waivable check, or else adds the waiver as its last way out.
func (f *facts) waive(finding Finding) Finding {
	if w := f.waiverFor(finding); w != nil {
		finding.Severity, finding.Waiver, finding.Hints = Waived, w, nil
	} else if finding.Severity == Block && !finding.futile {
		var blocks strings.Builder
		for _, address := range f.addressesOf(finding) {
			fmt.Fprintf(&blocks, "  allow %s {\n    address = %s\n    reason  = \"Say why this is safe.\"\n  }\n", hclString(finding.Check), hclString(address))
		}
		finding.Hints = append(finding.Hints, Hint{Text: "to accept this, put a waiver in tap.hcl:", HCL: "guard {\n" + blocks.String() + "}"})
	}
	return finding
}

// unusedWaivers warns of each waiver that matched nothing: left in place, it would hide the next fault.
func unusedWaivers(f *facts, findings []Finding) []Finding {
	if f.InFlight != nil || len(f.withheld()) > 0 {
		return nil // only a check of the whole plan, with every release, can tell
	}
	var unused []Finding
	for _, w := range f.Policy.Waivers {
		putOff := f.any(func(p *instance) bool { return f.putOff(p) && covers(w.Address, p.address) })
		if !putOff && !slices.ContainsFunc(findings, w.matches) {
			unused = append(unused, f.Policy.enforce(Finding{
				Check:    "unused-waiver",
				Severity: Warn,
				Summary:  fmt.Sprintf("the waiver of %s for %s matches nothing", w.Check, w.Address),
				Hints:    []Hint{{Text: "correct its address, or delete it if it has done its job"}},
				At:       w.At,
			}))
		}
	}
	return unused
}

// putOff reports whether a later check will be the first to know what p deploys.
func (f *facts) putOff(p *instance) bool {
	_, known := p.target()
	return f.deferred(p) || p.deploys() && !known && (f.CheckedAgain || !f.Applying)
}
