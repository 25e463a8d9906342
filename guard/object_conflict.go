package guard

import (
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// objectConflict finds an object, or a field of one, that belongs to someone else.
func objectConflict(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for s, o := range eachObject(f) {
		owner, owned := o.Owner()
		takenOver := owned && owner != s.Release && !o.Hook && !o.InCRDs
		switch rival := rivalOf(o); {
		case o.IsInTheWay():
			findings = append(findings, inTheWay(f, s, o))
		case o.IsLeftOver() && s.Job != nil && !s.ServerSide:
			findings = append(findings, hookInTheWay(f, s, o))
		case rival != nil:
			findings = append(findings, madeTwice(s, o, rival))
		case o.AddressRival != nil:
			findings = append(findings, addressAskedTwice(f, s, o))
		case takenOver && isDeleted(o) && isStillWanted(f, o, owner):
			findings = append(findings, deletesOthers(s, o, owner))
		case takenOver && isApplied(o):
			findings = append(findings, aboutObject(s, o, Warn,
				fmt.Sprintf("%s would take %s back from Helm release %s", s.Package.Label(), shown(s, o), owner),
				"Both releases have it. Each overwrites the other's, and uninstalling either deletes it."))
		case o.Answer != nil && o.Answer.Kind == fact.Conflict:
			findings = append(findings, fieldConflict(s, o))
		}
	}
	return findings
}

func inTheWay(f *forecast.Forecast, s forecast.Step, o *rollout.Object) verdict.Finding {
	key := shown(s, o)
	owner, owned := o.Owner()
	holder := "exists already, and belongs to no Helm release"
	if owned {
		holder = "belongs to Helm release " + owner.String()
	}

	// The release that has it now must not delete it afterwards.
	giver := peerWhere(o, func(peer *rollout.Object) bool { return peer.Step.Release == owner })
	adopt := Hint{Text: fmt.Sprintf("if it is meant to be in %s, which will overwrite it, give it to that release first:", releaseOf(s))}
	adopt.Shell = handOver(key, s.Release, giver != nil && isDeleted(giver))
	if o.Found.Label(manifest.ManagedBy) != "Helm" {
		adopt.Shell += "\n" + kubectl("label", key, "--overwrite", manifest.ManagedBy+"=Helm")
	}
	rename := Hint{Text: "if the two are different things, give one of them another name"}

	hints := []Hint{adopt, rename}
	switch {
	case giver != nil && isApplied(giver):
		hints = []Hint{{Text: "both releases have it: take it out of one, or give one of them another name"}}
	case giver != nil && giver.Step.Job == nil:
		hints = []Hint{{
			Text:  "an uninstall deletes it whoever owns it, so let that go first, if the object can be made anew:",
			Shell: "tf apply -target=" + verdict.ShellWord(giver.Step.Address),
		}}
	}
	finding := aboutObject(s, o, Block,
		fmt.Sprintf("%s would fail on %s, which %s", s.Package.Label(), key, holder),
		"Helm takes no object that is not marked as its release's. "+halfWay(s), hints...)
	if owned && s.FollowsUnknownOf(owner) || !owned && s.FollowsOtherResource() {
		return softened(finding, "This only warns, because an earlier step may take the object away. "+checkedAgain(f))
	}
	return finding
}

func hookInTheWay(f *forecast.Forecast, s forecast.Step, o *rollout.Object) verdict.Finding {
	key := shown(s, o)
	hint := Hint{Text: "delete it first, and Helm makes it anew" + operatorsPart(o) + ":", Shell: kubectl("delete", key)}
	if mayHoldData(f, o.Found) {
		hint = Hint{Text: "deleting it would lose data, so have the chart leave the hook out where the object exists"}
	}
	return aboutObject(s, o, Block,
		fmt.Sprintf("%s would fail on its hook %s, which exists already", s.Package.Label(), key),
		"Helm does not delete the object of an earlier run, since the hook's delete policy lacks before-hook-creation. "+halfWay(s), hint)
}

// checkedAgain says whether a later check will know better.
func checkedAgain(f *forecast.Forecast) string {
	if f.InFlight == nil && (f.CheckedAgain || !f.Applying) {
		return "Each package is checked again when its turn comes."
	}
	return ""
}

// rivalOf returns the same object in a release that is deployed at the same time, if both would create it. Of the two, the later address has the rival.
func rivalOf(o *rollout.Object) *rollout.Object {
	creates := func(o *rollout.Object) bool {
		return o.Action == verdict.Create && o.Old == nil && !o.Hook && !o.InCRDs
	}
	if !creates(o) {
		return nil
	}
	return peerWhere(o, func(peer *rollout.Object) bool {
		return creates(peer) && peer.Step.Release != o.Step.Release && peer.Step.Address < o.Step.Address && !peer.Step.TakesTurnsWith(o.Step)
	})
}

func madeTwice(s forecast.Step, o, rival *rollout.Object) verdict.Finding {
	finding := aboutObject(s, o, Block,
		fmt.Sprintf("%s and %s would both create %s", s.Package.Label(), rival.Step.Address, shown(s, o)),
		"An object can belong to one Helm release only. Whichever is deployed second would fail, or overwrite the other's.",
		Hint{Text: "take it out of one of them, or give one of them another name"})
	finding.Partner = rival.Step.Address
	return finding
}

func addressAskedTwice(f *forecast.Forecast, s forecast.Step, o *rollout.Object) verdict.Finding {
	var rival forecast.Step
	for other := range f.EachStep() {
		if other.Step == o.AddressRival.Step {
			rival = other
		}
	}
	return aboutObject(s, o, Block,
		fmt.Sprintf("%s of %s asks for the same node port or cluster IP as %s of %s",
			shown(s, o), s.Package.Label(), shown(rival, o.AddressRival), rival.Package.Label()),
		"Only one Service can have it, so whichever is deployed second would fail.",
		Hint{Text: "give one of them another, or leave it out, so that Kubernetes chooses one"})
}

// isStillWanted reports whether the release that has taken an object over would be left without it.
func isStillWanted(f *forecast.Forecast, o *rollout.Object, owner Release) bool {
	goesToo := f.Any(func(p *forecast.Package) bool { return slices.Contains(p.Uninstalled(), owner) })
	return !goesToo && peerWhere(o, func(peer *rollout.Object) bool {
		return peer.Step.Release == owner && (isDeleted(peer) || peer.Step.Follows(o.Step))
	}) == nil
}

func deletesOthers(s forecast.Step, o *rollout.Object, owner Release) verdict.Finding {
	key := shown(s, o)
	hint := Hint{Text: "to leave it to that release, annotate it first:", Shell: kubectl("annotate", key, "--overwrite", keepAnnotation)}
	if s.Job == nil {
		hint = Hint{
			Text:  fmt.Sprintf("an uninstall deletes all that the release once had. Have Helm forget %s first, which leaves all of its objects running:", s.Release),
			Shell: forget(s.Release),
		}
	}
	return aboutObject(s, o, Block,
		fmt.Sprintf("%s would delete %s, which Helm release %s has taken over", s.Package.Label(), key, owner),
		fmt.Sprintf("It is still in the stored manifest of %s, and Helm deletes it without asking whose it is now.", releaseOf(s)), hint)
}

func fieldConflict(s forecast.Step, o *rollout.Object) verdict.Finding {
	screen := s.Outcome.Screen
	fields := screen.Message(o, verdict.Few(o.Answer.Fields))
	return aboutObject(s, o, Block,
		fmt.Sprintf("%s would fail on %s: %s has set %s", s.Package.Label(), shown(s, o), verdict.Few(o.Answer.Managers), fields),
		"A server-side apply does not overwrite what another program has set, and Zarf's rollback would fail in the same way. "+halfWay(s),
		Hint{Text: "to undo that edit, and any other like it, put this in the provider's block:", HCL: "force_helm_ssa_conflicts = true"},
		Hint{Text: "to keep the edit, configure the package so that it gives those fields their live values, or leaves them out"})
}
