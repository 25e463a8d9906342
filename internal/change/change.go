// Package change says what is asked of each Zarf package, whoever asks: a plan ([FromPlan]),
// the import command ([Import]), a call to the provider during an apply, or an adoption.
// The last two have the resource's arguments as a value, which [ArgumentsOf] reads.
package change

import (
	"cmp"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
)

// A Set is all the changes that one run makes. It survives as JSON, and then holds the plan's secrets.
type Set struct {
	Packages []Package  // those that change and those that do not, in order of address
	Drifts   []Package  // what the refresh found, with Before and After on either side of the refresh
	Others   []Resource // the managed resources that are no packages
	Order    Order

	Providers     []string // the addresses of the providers that the configuration uses
	Partial       bool     // -target or -exclude has left resources out
	ImportCommand bool     // the import command asks, so there is no import block
}

// A Resource is any managed resource.
type Resource struct {
	Address string
	Creates bool // the run creates an object at this address
	Changes bool // the run creates, updates or deletes one
}

// Resources returns the packages and the other resources together, in order of address.
func (s Set) Resources() []Resource {
	all := slices.Clone(s.Others)
	for _, p := range s.Packages {
		all = append(all, Resource{Address: p.Address, Creates: p.Creates})
	}
	slices.SortStableFunc(all, func(a, b Resource) int { return cmp.Compare(a.Address, b.Address) })
	return all
}

// Sorted puts packages in the order of a [Set].
func Sorted(packages []Package) []Package {
	slices.SortFunc(packages, func(a, b Package) int {
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Deposed, b.Deposed))
	})
	return packages
}

// Fate is what a run does with the object that is in state.
type Fate int

// The fates of an object.
const (
	Absent       Fate = iota // there is none
	Kept                     // unchanged, or changed in state alone
	Updated                  // deployed again
	DeletedFirst             // removed before its replacement is created
	Deleted                  // removed, at no set time relative to any create
	Forgotten                // dropped from state and left running
)

// A Package is one uds_package object, current or deposed, and what is asked of it.
type Package struct {
	Address  string
	Deposed  string // the key of a deposed object at Address
	Provider string

	Fate      Fate
	Creates   bool // the run creates an object here, whatever becomes of the old one
	Importing bool
	LeftOut   bool // the plan neither refreshes nor changes it, as under -target
	// Requested says that a replacement was asked for, by -replace or a taint. Otherwise the configuration forces it.
	Requested bool
	ForcedBy  []string // the arguments whose change forces a replacement
	// AfterDelete says that this create is the rest of a replacement, whose delete has been made.
	AfterDelete bool
	StateOnly   bool // the provider is called for an update that deploys nothing, such as one of timeouts

	Before, After Arguments
}

// Label names the package in a sentence.
func (p *Package) Label() string {
	if p.Deposed != "" {
		return p.Address + " (deposed object " + p.Deposed + ")"
	}
	return p.Address
}

// ID returns the identity in state, by which the provider reads the package.
func (p *Package) ID() fact.ID {
	id, _ := fact.ParseID(p.Before.ID.Value) // identity-mismatch reports an invalid one
	return id
}

// Managed reports whether there is an object in state that the run does not forget.
func (p *Package) Managed() bool { return p.Fate != Absent && p.Fate != Forgotten }

// Removes reports whether this is a delete or a replacement.
func (p *Package) Removes() bool { return p.Fate == Deleted || p.Fate == DeletedFirst }

// Deploys reports whether this is a create, an update or a replacement.
func (p *Package) Deploys() bool { return p.Creates || p.Fate == Updated }

// Redeploys reports whether this is an update or a replacement.
func (p *Package) Redeploys() bool { return p.Managed() && p.Deploys() }

// Touches reports whether the run updates, removes or imports a package that exists already.
func (p *Package) Touches() bool { return p.Fate == Updated || p.Removes() || p.Importing }

// CallsProvider reports whether the engine will ask the provider to apply this change.
func (p *Package) CallsProvider() bool { return p.Deploys() || p.Removes() || p.StateOnly }

// JustImported reports whether the object has not been applied since its import. An import leaves source null.
func (p *Package) JustImported() bool { return !p.Before.Source.Given }

// ComponentsUnknown reports whether only the apply will tell which components are asked for.
func (p *Package) ComponentsUnknown() bool { return p.After.Optional.Unknown || p.After.Blocks.Unknown }

// Drops reports whether the provider sees a component go. A resource can ask for components
// in two ways, and the provider compares each way only with the same way in state.
func (p *Package) Drops(component string) bool {
	dropped := func(before, after Names) bool {
		return slices.Contains(before.Values, component) && !slices.Contains(after.Values, component)
	}
	listsOptional := p.After.Optional.Given || p.After.Optional.Unknown
	return dropped(p.Before.Blocks, p.After.Blocks) || listsOptional && dropped(p.Before.Optional, p.After.Optional)
}

// Dropped returns the components that the provider sees go, in order of name.
func (p *Package) Dropped() []string {
	asked := slices.Compact(slices.Sorted(slices.Values(p.Before.Asked())))
	return slices.DeleteFunc(asked, func(name string) bool { return !p.Drops(name) })
}

// SourceIsSensitive reports whether the source is, or was, marked sensitive.
func (p *Package) SourceIsSensitive() bool {
	return p.Before.Source.Sensitive || p.After.Source.Sensitive
}

// Imported returns the arguments that the provider puts in state when it imports a package.
func Imported(id fact.ID) Arguments {
	return Value{Known: map[string]any{"id": id.String(), "name": id.Name, "namespace": id.Namespace}}.Arguments()
}

// InFlight names the one change that the provider is about to make. A check at that
// moment is "in flight": every value is known, and nothing can be left for later.
type InFlight struct {
	Address string
	Deposed string // the key of a deposed object at Address
	// Alike are the other addresses that the change could be at, since the engine
	// does not tell a provider. A waiver must cover all of them.
	Alike []string
}
