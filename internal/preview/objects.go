package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// addObjects adds what becomes of a release's objects.
func addObjects(f *forecast.Forecast, o *forecast.Outcome, release *verdict.ReleaseChange) {
	release.Assumed = o.Assumed
	for _, step := range o.Steps() {
		release.Rendered = true
		switch {
		case step.Fails():
			release.ObjectsUnknown = "its deployment would fail"
		case !step.IsKnown():
			release.ObjectsUnknown = step.Gap.Reason
		}
		for _, object := range step.Objects {
			if object.Action != "" {
				release.Objects = append(release.Objects, ofObject(f, o.Screen, object))
			}
		}
	}
}

func ofObject(f *forecast.Forecast, screen forecast.Screen, o *rollout.Object) verdict.ObjectChange {
	key := screen.Key(o)
	shown := verdict.ObjectChange{
		Kind: key.Kind.Name, Group: key.Kind.Group, Namespace: key.Namespace, Name: key.Name,
		Action: o.Action, Restarts: o.Restarts(), Hook: o.Hook,
	}
	_, shown.HoldsData = f.Loses(o)
	for _, field := range o.Fields {
		shown.Fields = append(shown.Fields, screen.Field(o, field, f.ShowsValues))
	}
	for path, image := range o.New.ImageFields() {
		isExact := !o.IsGenerated(path) && !strings.Contains(image, values.Blank)
		if isExact && image != o.Old.Get(path) {
			shown.Images = append(shown.Images, screen.Image(o, path))
		}
	}
	return shown
}

// objectNotes says what a plan's credentials could not check of the objects, once for each sort of gap.
func objectNotes(f *forecast.Forecast) []string {
	var unread, unchecked []string
	noDryRun := false
	note := func(gap rollout.Gap) {
		if f.ReadLater(gap.Kind == rollout.Forbidden) && !slices.Contains(unread, gap.Reason) {
			unread = append(unread, gap.Reason)
		}
	}
	for s := range f.EachStep() {
		// The note on Helm's releases covers these.
		if f.Live(s.Release).Forbidden {
			continue
		}
		note(s.Gap)
		for _, o := range slices.Concat(s.Objects, s.Skipped) {
			if !o.Hook {
				note(o.Unread)
				note(o.CasualtiesUnread)
			}
			noDryRun = noDryRun || o.Answer != nil && f.ReadLater(o.Answer.Kind == fact.NotAuthorized)
		}
		unchecked = append(unchecked, s.Rendering.UncheckedSchemas...)
	}

	var notes []string
	if len(unread) > 0 {
		notes = append(notes, fmt.Sprintf("some objects went unchecked, and had no dry run (%s); an apply checks them", verdict.Few(unread)))
	} else if noDryRun {
		notes = append(notes, "these credentials may not patch or create every object, so there was no dry run of those; an apply makes it")
	}
	if f.ReadLater(f.Zarf.Forbidden) {
		notes = append(notes, "these credentials may not read Zarf's state, so no image was looked for in the cluster's registry; an apply does that")
	}
	if len(unchecked) > 0 {
		notes = append(notes, fmt.Sprintf("the values of chart %s were not held to its schema, which refers to a URL or a file", verdict.Few(unchecked)))
	}
	return notes
}
