package guard

import (
	"fmt"
	"maps"
	"slices"
)

// users are the instances that have one record, or are about to.
type users struct {
	holders  []*instance // in state
	creators []*instance
}

// usersBySecret groups the instances by the Secret of their record. Two identities
// can have the same Secret, and then overwrite each other just as one would.
func (f *facts) usersBySecret() map[string]users {
	groups := map[string]users{}
	for _, p := range f.packages {
		if p.managed() {
			g := groups[p.id().Secret()]
			g.holders = append(g.holders, p)
			groups[p.id().Secret()] = g
		}
		if id, known := p.target(); known && p.creates && !p.recordless() {
			g := groups[id.Secret()]
			g.creators = append(g.creators, p)
			groups[id.Secret()] = g
		}
	}
	return groups
}

// rival returns another instance that holds what p creates, or creates it too and comes first.
func (u users) rival(p *instance) *instance {
	if i := slices.IndexFunc(u.holders, func(h *instance) bool { return h != p }); i >= 0 {
		return u.holders[i]
	}
	if len(u.holders) == 0 && len(u.creators) > 0 && u.creators[0] != p {
		return u.creators[0]
	}
	return nil
}

// duplicateIdentity finds two addresses on one package. The engine takes them
// for unrelated objects, and runs their changes in any order.
func duplicateIdentity(f *facts) []Finding {
	var findings []Finding
	groups := f.usersBySecret()
	for _, secret := range slices.Sorted(maps.Keys(groups)) {
		g := groups[secret]
		for _, p := range g.creators {
			// A creator that is a holder too is reported as a holder.
			if rival := g.rival(p); rival != nil && !slices.Contains(g.holders, p) {
				finding := createdTwice(p, rival)
				finding.partner = rival.address
				findings = append(findings, finding)
			}
		}
		findings = append(findings, f.heldTwice(g.holders)...)
	}
	return findings
}

func createdTwice(p, rival *instance) Finding {
	id, _ := p.target()
	if !rival.removes() || rival.id().Secret() != id.Secret() {
		return p.finding(Block,
			fmt.Sprintf("%s and %s would both manage package %q", rival.label(), p.label(), id),
			"One of the two would fail or overwrite the other, and deleting either would uninstall both.",
			Hint{Text: fmt.Sprintf("take %s out of the configuration, or give it a namespace of its own", p.address)})
	}
	hint := Hint{
		Text:  "uninstall it in a step of its own, then apply again:",
		Shell: "tf destroy -target=" + shellWord(rival.address),
	}
	if !rival.creates && rival.deposed == "" && p.fate == absent {
		hint = Hint{
			Text: "if the resource was renamed, say so in the root module:",
			HCL:  fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}", rival.address, p.address),
		}
	}
	finding := p.finding(Block,
		fmt.Sprintf("%s creates package %q while %s deletes it", p.label(), id, rival.label()),
		"Nothing orders the two, so the package can end up uninstalled.", hint)
	finding.Effects = removal(rival.record)
	return finding
}

// heldTwice reports each holder but the one that has the best claim to stay.
func (f *facts) heldTwice(holders []*instance) []Finding {
	stays := func(p *instance) bool { return !p.removes() || p.creates }
	keeper := slices.IndexFunc(holders, func(p *instance) bool { return stays(p) && !p.importing })
	if keeper < 0 {
		keeper = slices.IndexFunc(holders, stays)
	}
	if keeper < 0 {
		return nil // All of them are deleted, so none is harmed by another.
	}
	var findings []Finding
	first := holders[keeper]
	for _, p := range holders {
		noRecord := f.records != nil && p.record == nil || p.recordless() || first.recordless()
		if p == first || noRecord || !f.verifies(p) && !f.verifies(first) {
			continue
		}
		finding := p.finding(Block,
			fmt.Sprintf("%s and %s both manage package %q", first.label(), p.label(), p.id()),
			"Each would overwrite the other's settings, and deleting either would uninstall both.", letGo(p))
		if p.importing && f.Plan.Config == nil {
			// The import command has no configuration in its plan, and no block to take out.
			finding.Hints = []Hint{{
				Text:  "to manage the package at the new address, move it there:",
				Shell: fmt.Sprintf("tf state mv %s %s", shellWord(first.address), shellWord(p.address)),
			}}
		}
		if p.address == first.address {
			finding.Hints = []Hint{{
				Text:  "drop both objects from state, which leaves the package running, and import it once:",
				Shell: fmt.Sprintf("tf state rm %[1]s\ntf import %[1]s %[2]s", shellWord(p.address), shellWord(p.id().String())),
			}}
		}
		if p.removes() {
			finding.Effects = removal(p.record)
		}
		findings = append(findings, finding)
	}
	return findings
}
