package guard

import "fmt"

// identityMismatch finds a package whose names disagree. The provider reads by
// id but deletes by name and namespace, and Zarf then goes by the names inside
// the record, so any disagreement can turn a change on another package.
func identityMismatch(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		// Applying a saved plan writes its drift to state, so the names in that drift are checked too.
		if f.verifies(p) || p.managed() && p.drifted {
			if flaw := p.identityFlaw(); flaw != "" {
				findings = append(findings, p.finding(Block,
					fmt.Sprintf("%s is package %q, but %s", p.label(), p.id(), flaw),
					"The provider would go by these names, and could update or uninstall another package.",
					Hint{Text: "restore the record from a backup, so that all of its names agree, and plan again with a refresh"},
					letGo(p)))
				continue
			}
		}
		if id, known := p.target(); known && p.creates && f.meets(p) {
			if flaw := recordFlaw(f.records[id.Secret()], id); flaw != "" {
				findings = append(findings, p.finding(Block,
					fmt.Sprintf("%s would create package %q, but %s", p.label(), id, flaw),
					"The new package's record needs that Secret. The provider would fail on it, or overwrite it.",
					Hint{Text: "find out what the Secret belongs to before deploying here:", Shell: "tf guard inventory"}))
			}
		}
	}
	return findings
}

func (p *instance) identityFlaw() string {
	id, valid := ParseID(p.before.text("id"))
	if !valid {
		return `its id in state is neither "name" nor "namespace:name"`
	}
	if flaw := recordFlaw(p.record, id); flaw != "" {
		return flaw
	}
	if named := (ID{p.before.text("namespace"), p.before.text("name")}); named != id {
		return fmt.Sprintf("its name and namespace in state say %q", named)
	}
	return ""
}

// recordFlaw says why r, from the Secret that id names, is not a sound record of id.
func recordFlaw(r *Record, id ID) string {
	switch {
	case r == nil:
		return ""
	case r.Flaw() == "" && r.ID() != id:
		return r.holds() // the two identities' Secret names collide
	}
	return r.Flaw()
}
