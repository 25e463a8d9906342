package guard

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// users are the packages that have one record, or are about to.
type users struct {
	holders  []*forecast.Package // in state
	creators []*forecast.Package
}

// usersBySecret groups the packages by the Secret of their record. Two identities
// can have the same Secret, and then overwrite each other just as one would.
func usersBySecret(f *forecast.Forecast) map[string]users {
	groups := map[string]users{}
	for _, p := range f.Packages {
		if p.Managed() {
			g := groups[p.ID().Secret()]
			g.holders = append(g.holders, p)
			groups[p.ID().Secret()] = g
		}
		if id, known := p.Target(); known && p.Creates && !p.NeedsNoCluster() {
			g := groups[id.Secret()]
			g.creators = append(g.creators, p)
			groups[id.Secret()] = g
		}
	}
	return groups
}

// rival returns another package that holds what p creates, or creates it too and comes first.
func (u users) rival(p *forecast.Package) *forecast.Package {
	if i := slices.IndexFunc(u.holders, func(h *forecast.Package) bool { return h != p }); i >= 0 {
		return u.holders[i]
	}
	if len(u.holders) == 0 && len(u.creators) > 0 && u.creators[0] != p {
		return u.creators[0]
	}
	return nil
}

// duplicateIdentity finds two addresses on one package. The engine takes them
// for unrelated objects, and runs their changes in any order.
func duplicateIdentity(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	groups := usersBySecret(f)
	for _, secret := range slices.Sorted(maps.Keys(groups)) {
		g := groups[secret]
		for _, p := range g.creators {
			// A creator that is a holder too is reported as a holder.
			if rival := g.rival(p); rival != nil && !slices.Contains(g.holders, p) {
				finding := createdTwice(p, rival)
				finding.Partner = rival.Address
				findings = append(findings, finding)
			}
		}
		findings = append(findings, heldTwice(f, g.holders)...)
	}
	return findings
}

func createdTwice(p, rival *forecast.Package) verdict.Finding {
	id, _ := p.Target()
	if !rival.Removes() || rival.ID().Secret() != id.Secret() {
		return about(p, Block,
			fmt.Sprintf("%s and %s would both manage package %q", rival.Label(), p.Label(), id),
			"One of the two would fail or overwrite the other, and deleting either would uninstall both.",
			Hint{Text: fmt.Sprintf("take %s out of the configuration, or give it a namespace of its own", p.Address)})
	}
	hint := Hint{
		Text:  "uninstall it in a step of its own, then apply again:",
		Shell: "tf destroy -target=" + verdict.ShellWord(rival.Address),
	}
	if !rival.Creates && rival.Deposed == "" && p.Fate == change.Absent {
		hint = Hint{
			Text: "if the resource was renamed, say so in the root module:",
			HCL:  fmt.Sprintf("moved {\n  from = %s\n  to   = %s\n}", rival.Address, p.Address),
		}
	}
	finding := about(p, Block,
		fmt.Sprintf("%s creates package %q while %s deletes it", p.Label(), id, rival.Label()),
		"Nothing orders the two, so the package can end up uninstalled.", hint)
	finding.Effects = removal(rival.Record)
	return finding
}

// heldTwice reports each holder but the one that has the best claim to stay.
func heldTwice(f *forecast.Forecast, holders []*forecast.Package) []verdict.Finding {
	stays := func(p *forecast.Package) bool { return !p.Removes() || p.Creates }
	keeper := slices.IndexFunc(holders, func(p *forecast.Package) bool { return stays(p) && !p.Importing })
	if keeper < 0 {
		keeper = slices.IndexFunc(holders, stays)
	}
	if keeper < 0 {
		return nil // All of them are deleted, so none is harmed by another.
	}
	var findings []verdict.Finding
	first := holders[keeper]
	for _, p := range holders {
		noRecord := f.Records != nil && p.Record == nil || p.NeedsNoCluster() || first.NeedsNoCluster()
		if p == first || noRecord || !f.MustVerify(p) && !f.MustVerify(first) {
			continue
		}
		finding := about(p, Block,
			fmt.Sprintf("%s and %s both manage package %q", first.Label(), p.Label(), p.ID()),
			"Each would overwrite the other's settings, and deleting either would uninstall both.", letGo(p))
		if p.Importing && f.Changes.ImportCommand {
			// The import command has no configuration in its plan, and no block to take out.
			finding.Hints = []Hint{{
				Text:  "to manage the package at the new address, move it there:",
				Shell: fmt.Sprintf("tf state mv %s %s", verdict.ShellWord(first.Address), verdict.ShellWord(p.Address)),
			}}
		}
		if p.Address == first.Address {
			finding.Hints = []Hint{{
				Text:  "drop both objects from state, which leaves the package running, and import it once:",
				Shell: fmt.Sprintf("tf state rm %[1]s\ntf import %[1]s %[2]s", verdict.ShellWord(p.Address), verdict.ShellWord(p.ID().String())),
			}}
		}
		if p.Removes() {
			finding.Effects = removal(p.Record)
		}
		findings = append(findings, finding)
	}
	return findings
}
