package guard

import (
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/verdict"
)

// Needs says what to read for the plan. It ignores in.Cluster. In flight it asks for that
// change's source alone, and no longer for the cluster once in.Sources shows that none is needed.
func Needs(in Input) Reads {
	reads := in.draft(sharedFiles{}).Needs()
	reads.State = reads.State && in.State == nil
	return reads
}

// NeedsFurther says what else to read, given all that in holds. One answer can
// lead to another, so ask until it names nothing. A caller that leaves
// Input.Releases and each Source.Files nil gets no finding that rests on them.
func NeedsFurther(in Input) FurtherReads {
	files := sharedFiles{}
	draft := in.draft(files)
	if releases := draft.WantedReleases(); len(releases) > 0 {
		return FurtherReads{Releases: releases} // which files matter depends on which releases exist
	}
	wanted := draft.WantedComponents()
	components := map[*Files][]string{}
	for given, converted := range files {
		if names := wanted[converted]; len(names) > 0 {
			components[given] = names
		}
	}
	return FurtherReads{Components: components}
}

// Check runs every check and returns all that they find. The same input always gives the same result.
func Check(in Input) Result {
	if in.Plan == nil {
		return Result{Findings: []Finding{{
			Check:    "plan-unreadable",
			Severity: Block,
			Summary:  "there is no plan to check",
			Hints:    []Hint{{Text: "give the guards what the engine's show -json prints for the plan"}},
		}}}
	}
	return resultOf(Judge(in.draft(sharedFiles{}).Finish()))
}

// ParseID reads "name" or "namespace:name", as the provider does.
func ParseID(s string) (ID, bool) { return fact.ParseID(s) }

// Digests returns the rules as a [Stamp] lists them. It is nil only if rules is.
func Digests(rules []Rule) []string { return verdict.Digests(rules) }

// IsProvider reports whether a provider address may be the UDS provider's or a fork's, as is "acme/uds-fork".
func IsProvider(address string) bool { return change.IsProvider(address) }

// IsPackage reports whether a managed resource is a Zarf package, by its type, its provider and the names of its attributes.
func IsPackage(resourceType, provider string, attributes []string) bool {
	return change.IsPackage(resourceType, provider, attributes)
}

// ChangesPackage reports whether an entry of a plan's changes is about a package.
func ChangesPackage(rc *tfjson.ResourceChange) bool { return change.IsPackageChange(rc) }

// ID returns the identity that the record claims.
func (r *Record) ID() ID { return r.fact().ID() }

// Flaw says why the record cannot be trusted. It is empty if the record is readable and all of its names agree.
func (r *Record) Flaw() string { return r.fact().Flaw() }

// Releases returns the Helm releases that removing the package would uninstall.
func (r *Record) Releases() []Release { return r.fact().Releases() }

// Optional returns the names of the optional components that are deployed.
func (r *Record) Optional() []string { return r.fact().Optional() }

// Takes reports whether the package declares or uses a variable. It also
// reports true if a part of the package that could use it was not read.
func (s Source) Takes(variable string) bool { return sharedFiles{}.source(s).Takes(variable) }
