package guard

import (
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// An orphan is a release that keeps running, and that no package deploys any more. These are the ways to be rid of one.

// forget returns the command that deletes what Helm has stored of a release, and none of its objects.
func forget(release Release) string {
	return fmt.Sprintf("kubectl delete secret --namespace %s --selector %s", verdict.ShellWord(release.Namespace), verdict.ShellWord("owner=helm,name="+release.Name))
}

// orphanHints says how to be rid of orphans. Each hint names the data that it loses.
func orphanHints(f *forecast.Forecast, orphans []*forecast.Outcome) []Hint {
	var moves, uninstalls, lost []string
	unknown := false
	for _, orphan := range orphans {
		if commands := moveCommands(f, orphan); len(commands) > 0 {
			moves = append(moves, commands...)
			continue
		}
		uninstalls = append(uninstalls, fmt.Sprintf("helm uninstall %s --namespace %s", verdict.ShellWord(orphan.Name), verdict.ShellWord(orphan.Namespace)))
		if orphan.IfUninstalled == nil || !orphan.IfUninstalled.IsKnown() {
			unknown = true
			continue
		}
		for _, o := range orphan.IfUninstalled.Objects {
			lost = append(lost, lossOf(f, orphan, o)...)
		}
	}

	var hints []Hint
	if len(moves) > 0 {
		hints = append(hints, Hint{
			Text:  "its objects move to another release, so do not uninstall it. Hand them over, and have Helm forget the old release. Nothing is deleted:",
			Shell: strings.Join(moves, "\n"),
		})
	}
	if len(uninstalls) > 0 {
		text := "the provider cannot uninstall this; if it is no longer wanted, with its data, do that first"
		if len(lost) > 0 {
			text += ". That deletes " + strings.Join(lost, ", ")
		}
		if unknown {
			text += ". tf could not read what that deletes"
		}
		hints = append(hints, Hint{Text: text + ":", Shell: strings.Join(uninstalls, "\n")})
	}
	return hints
}

// lossOf names the data that goes when an orphan's object is deleted.
func lossOf(f *forecast.Forecast, orphan *forecast.Outcome, o *rollout.Object) []string {
	name := orphan.Screen.Key(o).String()
	_, loses := f.Loses(o)
	switch {
	case len(o.Casualties) > 0 && o.Key.Kind == manifest.CRD:
		return []string{fmt.Sprintf("%s with every object of its kind (%s)", name, casualtiesOf(orphan.Screen, o))}
	case len(o.Casualties) > 0:
		return []string{fmt.Sprintf("%s with its claims (%s)", name, casualtiesOf(orphan.Screen, o))}
	case o.CasualtiesUnread.Kind != rollout.NoGap && o.Key.Kind != manifest.CRD:
		return []string{name + " with any claims that it owns"}
	case o.CasualtiesUnread.Kind != rollout.NoGap:
		return []string{name + " with every object of its kind"}
	case loses:
		return []string{name}
	}
	return nil
}

// moveCommands returns the commands that give an orphan's objects to the releases that have them in this change, and then forget it.
// It returns none if no object of it has, or is to get, another owner. Only then is an uninstall safe.
func moveCommands(f *forecast.Forecast, orphan *forecast.Outcome) []string {
	if orphan.IfUninstalled == nil {
		return nil
	}
	heirs := map[manifest.Key]Release{}
	for s, o := range eachObject(f) {
		if isApplied(o) && !o.Hook {
			heirs[o.Key] = s.Release
		}
	}
	var commands []string
	moves := false
	for _, o := range orphan.IfUninstalled.Objects {
		owner, owned := o.Owner()
		heir, claimed := heirs[o.Key]
		moves = moves || claimed && o.Found != nil || owned && owner != orphan.Release
		if claimed && owned && owner == orphan.Release {
			commands = append(commands, handOver(orphan.Screen.Key(o), heir, false))
		}
	}
	if !moves {
		return nil
	}
	return append(commands, forget(orphan.Release))
}

// isEmptied reports whether each object of an orphan has another owner by now, or is gone. Such a release keeps nothing running.
func isEmptied(orphan *forecast.Outcome) bool {
	step := orphan.IfUninstalled
	if step == nil || !step.IsKnown() {
		return false
	}
	takenOver := false
	for _, o := range step.Objects {
		owner, owned := o.Owner()
		switch {
		case o.Hook:
		case owned && owner != orphan.Release:
			takenOver = true
		case o.Found != nil || o.Unread.Kind != rollout.NoGap:
			return false
		}
	}
	return takenOver
}

// isSeen reports whether an orphan is known to exist, or no later check will know better.
func isSeen(f *forecast.Forecast, orphan *forecast.Outcome) bool {
	return !f.ReadLater(f.Live(orphan.Release).Forbidden)
}
