package check

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
)

// A ledger follows an apply: which call to the provider is which planned change, and
// how far each has come. It is not safe for concurrent use.
type ledger struct {
	plan    *tfjson.Plan
	settled []*tfjson.ResourceChange // all that the provider is not called for
	entries []*entry
	clock   int // counts the calls that have ended
}

// An entry is one planned change of a package. A replacement has both steps.
type entry struct {
	*tfjson.ResourceChange
	source         guard.Source // before the apply
	remove, deploy *step
}

// A step is one call that the engine is going to make.
type step struct {
	*entry
	action tfjson.Action     // create, update or delete
	known  map[string]string // the attributes that the plan knows, in canonical form
	call   *call             // nil until it is made
}

// A call is what the engine asks of the provider. It carries no address.
type call struct {
	action         tfjson.Action
	before         attributes
	after, unknown attributes

	fits []*step // the steps that it could be, best first
	step *step   // the one that it is taken for, which a later call may change

	source   guard.Source // as it was read for this call
	admitted bool
	began    int        // on the ledger's clock
	ended    int        // zero while it is under way
	result   attributes // the state that it left; nil for none
}

func newLedger(plan *tfjson.Plan, sources map[string]guard.Source) *ledger {
	l := &ledger{plan: plan}
	pending := pendingChanges(plan)
	listed := map[[2]string]bool{}
	for _, rc := range plan.ResourceChanges {
		if rc == nil {
			continue
		}
		listed[[2]string{rc.Address, rc.DeposedKey}] = true
		if slices.Contains(pending, rc) {
			l.entries = append(l.entries, newEntry(rc, sources[rc.Address]))
		} else {
			l.settled = append(l.settled, rc)
		}
	}
	// Under -target, the changes leave out packages that are in state.
	for _, r := range resourcesIn(plan.PriorState) {
		if listed[[2]string{r.Address, r.DeposedKey}] {
			continue
		}
		var sensitive attributes
		_ = json.Unmarshal(r.SensitiveValues, &sensitive) // it is absent if no value is sensitive
		rc := unchanged(&tfjson.ResourceChange{
			Address: r.Address, DeposedKey: r.DeposedKey, Mode: r.Mode, Type: r.Type, ProviderName: r.ProviderName,
			Change: &tfjson.Change{BeforeSensitive: sensitive},
		}, r.AttributeValues)
		if guard.ChangesPackage(rc) {
			l.settled = append(l.settled, rc)
		}
	}
	return l
}

func newEntry(rc *tfjson.ResourceChange, source guard.Source) *entry {
	e := &entry{ResourceChange: rc, source: source}
	known := map[string]string{}
	for name, value := range asAttributes(rc.Change.After) {
		if !flagged(asAttributes(rc.Change.AfterUnknown)[name]) {
			known[name] = canonical(value)
		}
	}
	for _, action := range rc.Change.Actions {
		switch action {
		case tfjson.ActionDelete:
			e.remove = &step{entry: e, action: action}
		case tfjson.ActionCreate, tfjson.ActionUpdate:
			e.deploy = &step{entry: e, action: action, known: known}
		default:
		}
	}
	return e
}

// couldBe reports whether a call agrees with all that the plan knows of the step. The engine holds a provider to those values.
func (s *step) couldBe(c *call) bool {
	if s == nil || s.action != c.action {
		return false
	}
	if c.action != tfjson.ActionCreate && canonical(asAttributes(s.Change.Before)["id"]) != canonical(c.before["id"]) {
		return false
	}
	for name, value := range s.known {
		if !flagged(c.unknown[name]) && canonical(c.after[name]) != value {
			return false
		}
	}
	return true
}

// begin takes a call for one of the plan's steps, and reports whether there is one left that it could be.
func (l *ledger) begin(c *call) bool {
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

// end records the state that a call left.
func (l *ledger) end(c *call, result attributes) {
	l.clock++
	c.ended, c.result = l.clock, result
}

// view returns the plan as it stands for one call, and the sources that go with it.
func (l *ledger) view(c *call) (*tfjson.Plan, map[string]guard.Source) {
	plan := *l.plan
	plan.PriorState, plan.ResourceDrift, plan.ResourceChanges = nil, nil, slices.Clone(l.settled)
	sources := map[string]guard.Source{}
	for _, e := range l.entries {
		plan.ResourceChanges = append(plan.ResourceChanges, e.remaining(c)...)
		if e.deploy != nil {
			sources[e.Address] = e.sourceFor(c)
		}
	}
	return &plan, sources
}

// overFor reports whether the step is out of the way as far as c can tell. One that ended
// after c began counts as under way, since c may have read the cluster before it had any effect.
func (s *step) overFor(c *call) bool {
	return s != nil && s.call != nil && s.call.ended != 0 && (s.call.ended <= c.began || !s.call.admitted)
}

// visibleTo returns the step's call if c can count on it: it is c itself, or has been admitted.
func (s *step) visibleTo(c *call) *call {
	if s != nil && s.call != nil && (s.call == c || s.call.admitted) {
		return s.call
	}
	return nil
}

// replacedKey is the key of an object that create_before_destroy has set aside. The engine's own is random.
const replacedKey = "replaced"

// remaining returns what is left of the entry, as c sees it.
func (e *entry) remaining(c *call) []*tfjson.ResourceChange {
	rc := e.copy()
	if made := e.deploy.visibleTo(c); made != nil {
		rc.Change.After, rc.Change.AfterUnknown, rc.Change.AfterSensitive = made.after, made.unknown, made.sensitive()
	}
	removed, deployed := e.remove.overFor(c), e.deploy.overFor(c)
	switch {
	case !removed && !deployed:
		return []*tfjson.ResourceChange{rc}
	case deployed && e.deploy.call.result != nil:
		left := []*tfjson.ResourceChange{unchanged(rc, e.deploy.call.result)}
		if e.remove != nil && !removed {
			old := e.copy()
			old.DeposedKey = replacedKey
			old.Change.Actions, old.Change.After, old.Change.AfterUnknown = tfjson.Actions{tfjson.ActionDelete}, nil, nil
			left = append(left, old)
		}
		return left
	case removed && e.remove.call.result != nil:
		return []*tfjson.ResourceChange{unchanged(rc, e.remove.call.result)} // the delete failed
	case removed && e.deploy != nil && !deployed:
		rc.Change.Actions, rc.Change.Before, rc.Change.Importing = tfjson.Actions{tfjson.ActionCreate}, nil, nil
		return []*tfjson.ResourceChange{rc}
	case !removed && rc.Change.Before != nil:
		return []*tfjson.ResourceChange{unchanged(rc, asAttributes(rc.Change.Before))} // its successor failed
	}
	return nil
}

func (e *entry) copy() *tfjson.ResourceChange {
	rc, change := *e.ResourceChange, *e.Change
	rc.Change = &change
	return &rc
}

// unchanged turns a change into a no-op on the given state.
func unchanged(rc *tfjson.ResourceChange, state attributes) *tfjson.ResourceChange {
	c := rc.Change
	c.Actions, c.Before, c.After, c.AfterUnknown, c.Importing = tfjson.Actions{tfjson.ActionNoop}, state, state, nil, nil
	return rc
}

// sourceFor returns what c should take the entry's source to hold.
func (e *entry) sourceFor(c *call) guard.Source {
	if made := e.deploy.visibleTo(c); made != nil {
		return made.source
	}
	switch {
	case c.step.entry == e:
		return c.source // c is the delete that makes room for it
	case slices.Contains(c.fits, e.deploy):
		return guard.Source{Pending: true} // c may be this very change, and must not collide with itself
	}
	return e.source
}

// sensitive returns the flags on what any step that the call could be keeps secret.
func (c *call) sensitive() attributes {
	flags := attributes{}
	for _, s := range c.fits {
		for name, flag := range asAttributes(s.Change.AfterSensitive) {
			if flagged(flag) {
				flags[name] = true
			}
		}
	}
	if len(c.fits) == 1 {
		maps.Copy(flags, asAttributes(c.step.Change.AfterSensitive)) // these are exact
	}
	return flags
}

// identify says which change of the view the call is.
func (c *call) identify() *guard.Change {
	change := &guard.Change{Address: c.step.Address, Deposed: c.step.DeposedKey}
	if c.action == tfjson.ActionDelete && c.step.deploy.overFor(c) {
		change.Deposed = replacedKey
	}
	for _, s := range c.fits {
		if s.Address != change.Address {
			change.Alike = append(change.Alike, s.Address)
		}
	}
	return change
}
