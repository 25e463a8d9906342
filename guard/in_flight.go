package guard

import "slices"

// A Change is the one change of a plan that the provider is about to make. A
// check at that moment is "in flight": every value is known, and nothing can be put off.
type Change struct {
	Address string
	Deposed string // the key of a deposed object at Address

	// Alike are the other addresses that the change could be at, since the engine
	// does not tell a provider. A waiver must cover all of them.
	Alike []string
}

// current reports whether p is what this check is about: any package, unless one change is in flight.
func (f *facts) current(p *instance) bool {
	return f.InFlight == nil || p.address == f.InFlight.Address && p.deposed == f.InFlight.Deposed
}

// concerns reports whether a finding bears on what this check is about.
func (f *facts) concerns(finding Finding) bool {
	c := f.InFlight
	return c == nil || finding.Address == "" || finding.partner == c.Address ||
		finding.Address == c.Address && finding.Deposed == c.Deposed
}

// final reports whether no later check can stop p's change before it does harm.
// A later check comes too late for a replacement, whose delete may have been made by then.
func (f *facts) final(p *instance) bool {
	return f.Applying && (!f.CheckedAgain || f.InFlight != nil || p.removes())
}

// waiverFor returns the waiver that accepts a finding, or nil.
func (f *facts) waiverFor(finding Finding) *Waiver {
	if f.InFlight != nil {
		for _, address := range f.InFlight.Alike {
			if f.Policy.waiverFor(finding.movedTo(f.InFlight.Address, address)) == nil {
				return nil
			}
		}
	}
	return f.Policy.waiverFor(finding)
}

// movedTo returns the finding as it would be if the change at one address were at another.
func (f Finding) movedTo(from, to string) Finding {
	if f.Address == from {
		f.Address = to
	} else if f.partner == from {
		f.partner = to
	}
	return f
}

// addressesOf returns every address that a finding could be about.
func (f *facts) addressesOf(finding Finding) []string {
	if f.InFlight == nil || finding.Address != f.InFlight.Address {
		return []string{finding.Address}
	}
	return slices.Sorted(slices.Values(append([]string{finding.Address}, f.InFlight.Alike...)))
}
