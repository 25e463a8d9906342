package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// drift finds what the refresh took in without a word: the engine shows a
// package that was upgraded behind its back as "No changes".
func drift(f *facts) []Finding {
	var vanished []Finding
	findings := f.valuesDrift()
	for _, d := range f.drifts {
		if d.removes() {
			// The refresh always drops a package that needs no cluster, since Zarf keeps no record of it.
			if !f.any(func(p *instance) bool { return p.address == d.address && p.recordless() }) {
				vanished = append(vanished, d.finding(Warn,
					fmt.Sprintf("%s manages package %q, which was removed outside the engine", d.label(), d.id()), ""))
			}
		} else if changes := d.outsideChanges(); len(changes) > 0 {
			findings = append(findings, d.finding(Warn,
				fmt.Sprintf("%s manages package %q, which changed outside the engine: %s", d.label(), d.id(), strings.Join(changes, "; ")),
				"State takes this in, and the package may no longer be what its source holds."))
		}
	}
	if len(vanished) == 0 || f.any((*instance).managed) {
		return append(findings, vanished...)
	}

	all := Finding{Severity: Warn}
	if len(vanished) == 1 {
		all = vanished[0]
	}
	addresses := make([]string, len(vanished))
	for i, v := range vanished {
		addresses[i] = v.Address
	}
	all.Summary = "every managed package has vanished; is this another cluster?"
	all.Detail = fmt.Sprintf("The refresh found no record for %s. Applying drops what state knows of them.", strings.Join(addresses, ", "))
	all.Hints = []Hint{{Text: "check the kube context; to have another cluster refused, put what this prints in tap.hcl:", Shell: "tf guard pin"}}
	return append(findings, all)
}

func (d *instance) outsideChanges() []string {
	var changes []string
	for _, attribute := range []string{"version", "architecture", "optional_components"} {
		shown := func(o object) string {
			return cmp.Or(o.text(attribute), strings.Join(slices.Sorted(slices.Values(o.names(attribute))), ", "), nothing)
		}
		switch before, after := shown(d.before), shown(d.after); {
		case before == after:
		case d.sensitive(attribute):
			changes = append(changes, attribute+" "+hidden)
		default:
			changes = append(changes, fmt.Sprintf("%s from %s to %s", attribute, before, after))
		}
	}
	return changes
}
