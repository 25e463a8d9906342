package inflight

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
)

// A ledger follows an apply: which call to the provider is which planned change, and
// how far each has come. It is not safe for concurrent use.
type ledger struct {
	planned change.Set
	settled []change.Package // those that the provider is not called for
	entries []*entry
	clock   int // counts the calls that have begun, been admitted or ended
}

// An entry is one planned change of a package. A replacement has both steps.
type entry struct {
	change.Package
	source         fact.Source // before the apply
	remove, deploy *step
}

// An action is what one call asks of the provider.
type action int

const (
	create action = iota
	update
	remove
)

// A step is one call that the engine is going to make.
type step struct {
	*entry
	action action
	known  map[string]string // the attributes that the plan knows, in canonical form
	call   *call             // nil until it is made
}

// A call is what the engine asks of the provider. It carries no address.
type call struct {
	action        action
	before, after change.Value

	fits []*step // the steps that it could be, best first
	step *step   // the one that it is taken for, which a later call may change

	source   fact.Source // as it was read for this call
	admitted bool
	began    int          // on the ledger's clock
	ended    int          // zero while it is under way
	result   change.Value // the state that it left
}

func newLedger(planned change.Set, sources map[string]fact.Source) *ledger {
	l := &ledger{planned: planned}
	for _, p := range planned.Packages {
		if p.CallsProvider() {
			l.entries = append(l.entries, newEntry(p, sources[p.Address]))
		} else {
			l.settled = append(l.settled, p)
		}
	}
	return l
}

func newEntry(p change.Package, source fact.Source) *entry {
	known := map[string]string{}
	for _, name := range p.After.Value.Names() {
		if attribute := p.After.Value.Get(name); !attribute.HasUnknown() {
			known[name] = canonical(attribute.Known)
		}
	}
	e := &entry{Package: p, source: source}
	if p.Removes() {
		e.remove = &step{entry: e, action: remove}
	}
	if p.Creates {
		e.deploy = &step{entry: e, action: create, known: known}
	} else if !p.Removes() {
		e.deploy = &step{entry: e, action: update, known: known}
	}
	return e
}

// canonical spells a value so that equal ones agree. It ignores the order of elements, which means nothing in a set.
func canonical(value any) string {
	var parts []string
	switch v := value.(type) {
	case []any:
		for _, element := range v {
			parts = append(parts, canonical(element))
		}
	case map[string]any:
		for name, element := range v {
			parts = append(parts, canonical(name)+":"+canonical(element))
		}
	default:
		text, _ := json.Marshal(v) // a string, number, bool or null
		return string(text)
	}
	slices.Sort(parts)
	return "[" + strings.Join(parts, ",") + "]"
}

// couldBe reports whether a call agrees with all that the plan knows of the step. The engine holds a provider to those values.
func (s *step) couldBe(c *call) bool {
	if s == nil || s.action != c.action {
		return false
	}
	if c.action != create && canonical(s.Before.Value.Get("id").Known) != canonical(c.before.Get("id").Known) {
		return false
	}
	for name, planned := range s.known {
		if given := c.after.Get(name); !given.HasUnknown() && canonical(given.Known) != planned {
			return false
		}
	}
	return true
}

// begin takes a call for one of the plan's steps, and reports whether there is one left that it could be.
func (l *ledger) begin(c *call) bool {
	l.clock++
	c.began = l.clock
	for _, e := range l.entries {
		for _, s := range []*step{e.remove, e.deploy} {
			if s.couldBe(c) {
				c.fits = append(c.fits, s)
			}
		}
	}
	slices.SortStableFunc(c.fits, func(a, b *step) int { return cmp.Compare(len(b.known), len(a.known)) })
	return c.seat(map[*step]bool{})
}

// seat gives the call a step. If all that fit are taken, it has an earlier call move to another.
func (c *call) seat(tried map[*step]bool) bool {
	for _, s := range c.fits {
		if s.call == nil {
			c.step, s.call = s, c
			return true
		}
	}
	for _, s := range c.fits {
		if tried[s] {
			continue
		}
		tried[s] = true
		moved := s.call.seat(tried)
		if moved {
			c.step, s.call = s, c
			return true
		}
	}
	return false
}

// admit records that a call is passed on to the provider.
func (l *ledger) admit(c *call) {
	l.clock++
	c.admitted = true
	c.source.Files = nil // Other changes need only its claims, and the host may run for hours.
}

// end records the state that a call left.
func (l *ledger) end(c *call, result change.Value) {
	l.clock++
	c.ended, c.result = l.clock, result
}
