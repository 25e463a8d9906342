package inflight

import (
	"slices"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
)

// view returns the changes as they stand for one call, and the sources that go with them.
func (l *ledger) view(c *call) (change.Set, map[string]fact.Source) {
	packages := slices.Clone(l.settled)
	sources := map[string]fact.Source{}
	for _, e := range l.entries {
		packages = append(packages, e.remaining(c)...)
		if e.deploy != nil {
			sources[e.Address] = e.sourceFor(c)
		}
	}
	set := l.planned
	set.Packages, set.Drifts = change.Sorted(packages), nil
	return set, sources
}

// isOverFor reports whether the step is over as far as c can tell. A step that ended after c
// began counts as under way, since c may have read the cluster before that step had any effect.
func (s *step) isOverFor(c *call) bool {
	return s != nil && s.call != nil && s.call.ended != 0 && (s.call.ended <= c.began || !s.call.admitted)
}

// visibleTo returns the step's call if c can count on it: it is c itself, or has been admitted.
func (s *step) visibleTo(c *call) *call {
	if s != nil && s.call != nil && (s.call == c || s.call.admitted) {
		return s.call
	}
	return nil
}

// replacedKey is the key of an object that create_before_destroy has set aside. The engine's own key is random.
const replacedKey = "replaced"

// remaining returns what is left of the entry, as c sees it.
func (e *entry) remaining(c *call) []change.Package {
	p := e.Package
	if made := e.deploy.visibleTo(c); made != nil {
		p = change.Resolved(p, made.markedAfter())
	}
	removed, deployed := e.remove.isOverFor(c), e.deploy.isOverFor(c)
	switch {
	case !removed && !deployed:
		return []change.Package{p}
	case deployed && e.deploy.call.result.Known != nil:
		left := []change.Package{unchanged(p, e.deploy.call.result)}
		if e.remove != nil && !removed {
			left = append(left, change.Package{Address: p.Address, Deposed: replacedKey, Fate: change.Deleted, Before: p.Before})
		}
		return left
	case removed && e.remove.call.result.Known != nil:
		return []change.Package{unchanged(p, e.remove.call.result)} // the delete failed
	case removed && e.deploy != nil && !deployed:
		return []change.Package{{Address: p.Address, Creates: true, AfterDelete: true, After: p.After}}
	case !removed && p.Before.Exists():
		return []change.Package{unchanged(p, p.Before.Value)} // its successor failed
	}
	return nil
}

// unchanged returns a package that stays in the given state.
func unchanged(p change.Package, state change.Value) change.Package {
	before, after := state, state
	before.Sensitive, after.Sensitive = p.Before.Value.Sensitive, p.After.Value.Sensitive
	return change.Package{Address: p.Address, Deposed: p.Deposed, Fate: change.Kept, Before: before.Arguments(), After: after.Arguments()}
}

// sourceFor returns what c should take the entry's source to hold.
func (e *entry) sourceFor(c *call) fact.Source {
	if made := e.deploy.visibleTo(c); made != nil {
		return made.source
	}
	switch {
	case c.step.entry == e:
		return c.source // c is the delete that makes room for it
	case slices.Contains(c.fits, e.deploy):
		return fact.Source{Pending: true} // c may be this very change, and must not collide with itself
	}
	return e.source
}

// markedAfter returns the call's planned value. A provider is told nothing of what is sensitive,
// so the marks come from the plan: from the one step that fits, or else from all of them together.
func (c *call) markedAfter() change.Value {
	after := c.after
	if len(c.fits) == 1 {
		after.Sensitive = c.step.After.Value.Sensitive
		return after
	}
	marks := map[string]any{}
	for _, name := range after.Names() {
		marks[name] = slices.ContainsFunc(c.fits, func(s *step) bool { return s.After.Value.Get(name).HasSensitive() })
	}
	after.Sensitive = marks
	return after
}

// identify says which change of the view the call is.
func (c *call) identify() *change.InFlight {
	current := &change.InFlight{Address: c.step.Address, Deposed: c.step.Deposed}
	if c.action == remove && c.step.deploy.isOverFor(c) {
		current.Deposed = replacedKey
	}
	for _, s := range c.fits {
		if s.Address != current.Address {
			current.Alike = append(current.Alike, s.Address)
		}
	}
	return current
}
