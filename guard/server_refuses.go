package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// serverRefuses finds what the API server has refused in a dry run, and what it could not be asked about.
func serverRefuses(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	var unasked unaskedObjects
	for s := range f.EachStep() {
		if failsToRead(f, s.Gap) {
			unasked.add(s, releaseOf(s), s.Gap.Reason, blockIf(s.Job != nil))
		}
	}
	for s, o := range eachObject(f) {
		switch {
		case failsToRead(f, o.Unread) && !o.Hook:
			// A change that has an APIService may be the repair of the server behind it.
			mayRepair := o.Key.Kind.IsCustom() && s.HandlesByNow(manifest.APIService)
			unasked.add(s, shown(s, o).String(), o.Unread.Reason, blockIf(s.Job != nil && !mayRepair))
		case o.Unread.Kind == rollout.Unconverted && !o.Hook:
			unasked.add(s, shown(s, o).String(), o.Unread.Reason, Warn) // this change may be the webhook's repair
		case o.Misfit != nil:
			findings = append(findings, misfit(f, s, o))
		case o.Answer == nil:
		case o.Answer.Kind == fact.Unanswered:
			unasked.add(s, shown(s, o).String(), s.Outcome.Screen.Message(o, o.Answer.Message), Block)
		case o.Answer.Kind == fact.WebhookDown:
			// This change may be the webhook's repair.
			unasked.add(s, shown(s, o).String(), s.Outcome.Screen.Message(o, o.Answer.Message), Warn)
		case o.Answer.Kind == fact.NotAuthorized && f.Applying:
			unasked.add(s, shown(s, o).String(), "these credentials may not write it", blockIf(!o.FollowsChange()))
		case o.Answer.Kind == fact.Invalid || o.Answer.Kind == fact.Malformed || o.Answer.Kind == fact.Denied:
			findings = append(findings, refused(f, s, o))
		}
	}
	return append(findings, unasked.findings()...)
}

// failsToRead reports whether a gap is a read that has failed, and that no later check will make in its place.
func failsToRead(f *forecast.Forecast, gap rollout.Gap) bool {
	return gap.Kind == rollout.Unanswered || gap.Kind == rollout.Forbidden && f.Applying
}

func refused(f *forecast.Forecast, s forecast.Step, o *rollout.Object) verdict.Finding {
	key := shown(s, o)
	// The server's message starts with the object's kind and name.
	_, message, _ := strings.Cut(o.Answer.Message, fmt.Sprintf("%q is ", o.Key.Name))
	message = s.Outcome.Screen.Message(o, cmp.Or(message, o.Answer.Message))

	hints := []Hint{{Text: "change the package's values, or its version, so that the object is allowed"}}
	if o.Answer.Kind == fact.Invalid && (o.Action == verdict.Update && o.Found != nil || o.IsLeftOver()) {
		hints = replaceHints(f, s, o)
	}
	finding := aboutObject(s, o, Block, fmt.Sprintf("the API server would refuse %s of %s: %s", key, s.Package.Label(), message), halfWay(s), hints...)
	switch {
	case o.Answer.Kind == fact.Denied && o.FollowsChange():
		return softened(finding, "This only warns, because something that is deployed first may change what admission allows.")
	case o.Key.Kind.IsCustom() && s.FollowsUnknown():
		return softened(finding, mayRedefine+checkedAgain(f))
	}
	return finding
}

// replaceHints are for an update that is invalid. If the same object can be created, the fault is a field that cannot change.
func replaceHints(f *forecast.Forecast, s forecast.Step, o *rollout.Object) []Hint {
	undo := Hint{Text: "keep that field as it is, by the package's values or its version"}
	if !o.IsValidAnew || mayHoldData(f, o.Found) {
		return []Hint{undo}
	}
	key := shown(s, o)
	if o.Key.Kind.Name == "StatefulSet" {
		return []Hint{{
			Text:  "to have Helm make it anew, delete it first. Its pods and claims stay, and a claim that exists keeps its size:",
			Shell: kubectl("delete", key, "--cascade=orphan"),
		}, undo}
	}
	lost := "It is gone until the apply"
	if o.New.Pod() != nil {
		lost = "Its pods stop until the apply"
	}
	return []Hint{{Text: "to have Helm make it anew, delete it first. " + lost + operatorsPart(o) + ":", Shell: kubectl("delete", key)}, undo}
}

// operatorsPart ends a sentence on deleting an object by hand, if that can take more with it than the spec shows.
func operatorsPart(o *rollout.Object) string {
	if !o.Key.Kind.IsCustom() {
		return ""
	}
	return ". What its operator has made for it is deleted too, volumes included"
}

// unaskedObjects gathers what could not be checked, so that one fault makes one finding for each package.
type unaskedObjects []*unaskedGroup

type unaskedGroup struct {
	step     forecast.Step
	reason   string
	severity Severity
	names    []string
}

func (all *unaskedObjects) add(s forecast.Step, name, reason string, severity Severity) {
	i := slices.IndexFunc(*all, func(g *unaskedGroup) bool {
		return g.step.Package == s.Package && g.reason == reason && g.severity == severity
	})
	if i < 0 {
		i = len(*all)
		*all = append(*all, &unaskedGroup{step: s, reason: reason, severity: severity})
	}
	(*all)[i].names = append((*all)[i].names, name)
}

func (all unaskedObjects) findings() []verdict.Finding {
	var findings []verdict.Finding
	for _, g := range all {
		p := g.step.Package
		findings = append(findings, about(p, g.severity,
			fmt.Sprintf("%s of %s could not be checked: %s", verdict.Few(g.names), p.Label(), g.reason),
			"There is no telling whether the change would lose data, or fail half-way. Helm may meet the same fault.",
			Hint{Text: "mend that, then plan again"}))
	}
	return findings
}
