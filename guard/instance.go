package guard

import (
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// An instance is one uds_package object, current or deposed, and what is known about it.
type instance struct {
	address, deposed string
	fate             fate
	creates          bool // the plan creates an object here, whatever becomes of the old one
	importing        bool
	drifted          bool

	before, after, unknown object
	sensitivity            []object // the marks on before and after

	source     Source
	components []v1alpha1.ZarfComponent // those of the source that will be deployed
	claims     []claim                  // their releases, if target is known
	record     *Record                  // in the Secret that id names, if any

	deployed   Source    // what the source in state holds now, if this run looks
	outcomes   []outcome // for each release that the change touches
	rendering  rendering // what the source gives under the planned arguments
	uncompared []string  // notes on the releases that could not be checked for drift
}

// label names the instance in a sentence.
func (p *instance) label() string {
	if p.deposed != "" {
		return p.address + " (deposed object " + p.deposed + ")"
	}
	return p.address
}

// id returns the identity in state, by which the provider reads the package.
func (p *instance) id() ID {
	id, _ := ParseID(p.before.text("id")) // identity-mismatch reports an invalid one
	return id
}

// target returns the identity that the apply deploys, if that is known.
func (p *instance) target() (ID, bool) {
	if p.source.Package == nil || marked(p.unknown["namespace"]) {
		return ID{}, false
	}
	return ID{p.after.text("namespace"), p.source.Package.Metadata.Name}, true
}

// managed reports whether there is an object in state that the plan does not let go of.
func (p *instance) managed() bool { return p.fate != absent && p.fate != forgotten }

func (p *instance) removes() bool { return p.fate == deleted || p.fate == deletedFirst }

func (p *instance) deploys() bool { return p.creates || p.fate == updated }

// redeploys reports whether this is an update or a replacement.
func (p *instance) redeploys() bool { return p.managed() && p.deploys() }

// touches reports whether the plan changes, removes or adopts a package that exists already.
func (p *instance) touches() bool { return p.fate == updated || p.removes() || p.importing }

// renames reports whether the source holds another package than the deployed one.
func (p *instance) renames() bool {
	return p.redeploys() && p.source.Package != nil && p.source.Package.Metadata.Name != p.id().Name
}

// justImported reports whether the object has not been applied since its import. An import leaves source null.
func (p *instance) justImported() bool { return p.before["source"] == nil }

// recordless reports whether the source is known never to touch a cluster. Zarf keeps no record of such a package.
func (p *instance) recordless() bool {
	return p.source.Package != nil && !p.componentsUnknown() &&
		!slices.ContainsFunc(p.components, v1alpha1.ZarfComponent.RequiresCluster)
}

// asked returns the components that the configuration asks for, in either of its two ways.
func (p *instance) asked() []string { return p.after.asked() }

func (o object) asked() []string {
	return append(o.names("optional_components"), o.names("component")...)
}

func (p *instance) componentsUnknown() bool {
	blocks, known := p.unknown["component"].([]any)
	return marked(p.unknown["optional_components"]) || !known && marked(p.unknown["component"]) ||
		slices.ContainsFunc(blocks, func(block any) bool { return marked(asObject(block)["name"]) })
}

// uninstalls reports whether an update removes the named component before it
// deploys. The provider takes the component's definition from the new source.
func (p *instance) uninstalls(name string) bool {
	return p.drops(name) && (p.source.Package == nil || isOptional(p.source.Package, name))
}

// drops reports whether the provider sees a component go. It compares each way of asking with itself alone.
func (p *instance) drops(name string) bool {
	dropped := func(attribute string) bool {
		return slices.Contains(p.before.names(attribute), name) && !slices.Contains(p.after.names(attribute), name)
	}
	listed := p.after["optional_components"] != nil || marked(p.unknown["optional_components"])
	return dropped("component") || listed && dropped("optional_components")
}

// sensitive reports whether an attribute is or was marked sensitive.
func (p *instance) sensitive(attribute string) bool {
	return slices.ContainsFunc(p.sensitivity, func(marks object) bool { return marked(marks[attribute]) })
}

// secrets returns the sensitive values that can show up in the names of records, releases and components.
func (p *instance) secrets() []string {
	var values []string
	for _, attribute := range []string{"namespace", "optional_components"} {
		if p.sensitive(attribute) {
			values = slices.Concat(values, p.before.names(attribute), p.after.names(attribute), []string{p.before.text(attribute), p.after.text(attribute)})
		}
	}
	return slices.DeleteFunc(values, func(s string) bool { return s == "" })
}

// finding returns a finding about the instance, with its names filled in.
func (p *instance) finding(severity Severity, summary, detail string, hints ...Hint) Finding {
	f := Finding{
		Severity: severity, Summary: summary, Detail: detail, Hints: hints,
		Address: p.address, Deposed: p.deposed, Namespace: p.after.text("namespace"),
	}
	if p.managed() {
		f.Deployed, f.Namespace = p.id().Name, p.id().Namespace
	}
	if p.source.Package != nil {
		f.Source = p.source.Package.Metadata.Name
	}
	return f
}
