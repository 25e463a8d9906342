package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// enforce makes a warning block if the policy says so.
func enforce(policy verdict.Policy, finding verdict.Finding) verdict.Finding {
	if finding.Severity == Warn && slices.Contains(policy.Enforce, finding.Check) {
		finding.Severity = Block
		finding.Detail = strings.TrimSpace(finding.Detail + " A guard block enforces this check.")
	}
	return finding
}

// waive lifts a finding of a waivable check, or else adds the waiver as its last way out.
func waive(f *forecast.Forecast, finding verdict.Finding) verdict.Finding {
	if w := waiverFor(f, finding); w != nil {
		finding.Severity, finding.Waiver, finding.Hints = Waived, w, nil
		return finding
	}
	if finding.Severity != Block || finding.Futile {
		return finding
	}
	var blocks strings.Builder
	for _, address := range possibleAddresses(f, finding) {
		fmt.Fprintf(&blocks, "  allow %s {\n    address = %s\n", hclString(finding.Check), hclString(address))
		// A name that is hidden or made up cannot be written down, so that waiver covers the whole resource.
		if finding.Object != "" && finding.ObjectKey.IsNamed(finding.Object) {
			fmt.Fprintf(&blocks, "    object  = %s\n", hclString(finding.Object))
		}
		blocks.WriteString("    reason  = \"Say why this is safe.\"\n  }\n")
	}
	finding.Hints = append(finding.Hints, Hint{Text: "to accept this, put a waiver in tap.hcl:", HCL: "guard {\n" + blocks.String() + "}"})
	return finding
}

func accepts(w verdict.Waiver, finding verdict.Finding) bool {
	atAddress := change.Covers(w.Address, finding.Address) || change.Covers(w.Address, finding.Partner)
	return w.Check == finding.Check && atAddress && (w.Object == "" || finding.ObjectKey.IsNamed(w.Object))
}

// waiverFor returns the waiver that accepts a finding, or nil. In flight,
// the finding must be waived at every address that the change could be at.
func waiverFor(f *forecast.Forecast, finding verdict.Finding) *verdict.Waiver {
	find := func(finding verdict.Finding) int {
		return slices.IndexFunc(f.Policy.Waivers, func(w verdict.Waiver) bool { return accepts(w, finding) })
	}
	if f.InFlight != nil {
		for _, address := range f.InFlight.Alike {
			if find(moved(finding, f.InFlight.Address, address)) < 0 {
				return nil
			}
		}
	}
	if i := find(finding); i >= 0 {
		return &f.Policy.Waivers[i]
	}
	return nil
}

// moved returns the finding as it would be if the change at one address were at another.
func moved(finding verdict.Finding, from, to string) verdict.Finding {
	if finding.Address == from {
		finding.Address = to
	} else if finding.Partner == from {
		finding.Partner = to
	}
	return finding
}

// possibleAddresses returns every address that a finding could be about.
func possibleAddresses(f *forecast.Forecast, finding verdict.Finding) []string {
	if f.InFlight == nil || finding.Address != f.InFlight.Address {
		return []string{finding.Address}
	}
	return slices.Sorted(slices.Values(append([]string{finding.Address}, f.InFlight.Alike...)))
}

// unusedWaivers warns of each waiver that matched nothing: left in place, it would hide the next fault.
func unusedWaivers(f *forecast.Forecast, findings []verdict.Finding) []verdict.Finding {
	if f.InFlight != nil || len(f.Withheld()) > 0 {
		return nil // only a check of the whole plan, with every release, can tell
	}
	var unused []verdict.Finding
	for _, w := range f.Policy.Waivers {
		usedLater := f.Any(func(p *forecast.Package) bool { return mayNeedLater(f, p, w) && change.Covers(w.Address, p.Address) })
		used := slices.ContainsFunc(findings, func(finding verdict.Finding) bool { return accepts(w, finding) })
		if !used && !usedLater {
			unused = append(unused, enforce(f.Policy, verdict.Finding{
				Check:    "unused-waiver",
				Severity: Warn,
				Summary:  fmt.Sprintf("the waiver of %s for %s matches nothing", w.Check, strings.TrimSpace(w.Address+" "+w.Object)),
				Hints:    []Hint{{Text: "correct its address, or delete it if it has done its job"}},
				At:       w.At,
			}))
		}
	}
	return unused
}

// objectChecks are the checks that rest on the forecast of objects, and can be waived.
var objectChecks = []string{"data-loss", "object-conflict", "server-refuses", "deploy-would-fail", "values-reset"}

// mayNeedLater reports whether a later check may find something about p that this one cannot.
func mayNeedLater(f *forecast.Forecast, p *forecast.Package, w verdict.Waiver) bool {
	isUnchecked := func(o *rollout.Object) bool {
		return o.Unread.Kind != rollout.NoGap || o.CasualtiesUnread.Kind != rollout.NoGap || o.Answer != nil && o.Answer.Kind == fact.NotAuthorized
	}
	for s := range f.EachStep() {
		if s.Package == p && slices.Contains(objectChecks, w.Check) && (!s.IsKnown() || slices.ContainsFunc(s.Objects, isUnchecked)) {
			return true
		}
	}
	return f.TargetKnownLater(p) || !f.IsInScope(p)
}
