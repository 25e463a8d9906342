package guard

import "fmt"

// alreadyDeployed finds a create that the provider would refuse halfway
// through the apply. A package that another address manages is a duplicate identity instead.
func alreadyDeployed(f *facts) []Finding {
	var findings []Finding
	groups := f.usersBySecret()
	for _, p := range f.packages {
		id, known := p.target()
		r := f.records[id.Secret()]
		if !known || !p.creates || !f.meets(p) || r == nil || recordFlaw(r, id) != "" || groups[id.Secret()].rival(p) != nil {
			continue
		}
		own := p.managed() && p.id() == id
		if own && p.fate == deletedFirst {
			continue
		}
		finding := p.finding(Block,
			fmt.Sprintf("%s would create package %q, which is deployed already", p.label(), id),
			"The provider would stop with an error, perhaps after other changes have been applied.")
		finding.Deployed, finding.Namespace = id.Name, id.Namespace
		finding.Effects = []Effect{recordEffect(id, r.version(), r.version()+", and the apply fails")}
		switch {
		case own:
			finding.Hints = []Hint{{Text: "a package cannot exist twice: turn off create_before_destroy, here and on the resources that depend on this one"}}
		case p.fate != absent:
			finding.Hints = append([]Hint{{
				Text:  "an import needs a free address, so first drop the package that this one manages from state, which leaves it running:",
				Shell: "tf state rm " + shellWord(p.address),
			}}, p.importHints(r)...)
		default:
			finding.Hints = p.importHints(r)
		}
		findings = append(findings, finding)
	}
	return findings
}

func (p *instance) importHints(r *Record) []Hint {
	hints := []Hint{{
		Text: "to adopt it, put this in the root module:",
		HCL:  importBlock(p.address, r.ID()),
	}}
	var unlisted []string
	for _, name := range r.Optional() {
		if isOptional(p.source.Package, name) && !hasComponent(p.components, name) {
			unlisted = append(unlisted, name)
		}
	}
	if len(unlisted) > 0 {
		hints = append(hints, p.keepComponents("and keep its optional components, in the resource:", unlisted))
	}
	return hints
}
