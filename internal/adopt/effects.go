package adopt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// An effect is one thing that the first apply does to the cluster, or may do.
type effect struct {
	kind    effectKind
	subject string // an object, such as "Secret shop/db", or a release whose objects are not known
	detail  string // the fields that change, or why they are not known
}

// An effectKind is a sort of effect.
type effectKind string

// The sorts of effect.
const (
	deletes     effectKind = "delete"
	regenerates effectKind = "make anew" // a template draws a field at each deployment, such as a password
	restarts    effectKind = "restart"
	updates     effectKind = "update"
	creates     effectKind = "create"
	runsHook    effectKind = "run hook"
	isUnknown   effectKind = "unknown"
)

// describe returns the lines that say what the first apply does, with what matters most first.
func describe(effects []effect) []string {
	const opening = "The first apply runs each package's actions again. Apart from those, "
	if len(effects) == 0 {
		return []string{opening + "it changes no object."}
	}
	var rows [][]string
	for _, kind := range []effectKind{deletes, regenerates, restarts, updates, creates, runsHook, isUnknown} {
		for _, e := range effects {
			if e.kind == kind {
				rows = append(rows, []string{string(kind), e.subject, e.detail})
			}
		}
	}
	lines := append([]string{opening + "it does only this:", ""}, report.Table([]string{"EFFECT", "OBJECT", "DETAIL"}, rows)...)
	if slices.ContainsFunc(effects, func(e effect) bool { return e.kind == regenerates }) {
		lines = append(lines, "", "What a chart makes anew loses its present value. To keep that value, give it to the chart, if the chart takes one.")
	}
	return lines
}

func effectsOf(release verdict.ReleaseChange) []effect {
	var effects []effect
	for _, o := range release.Objects {
		// Helm leaves such an object as it is.
		if o.Action != verdict.Keep {
			effects = append(effects, effect{kindOf(o), objectName(o.Kind, o.Namespace, o.Name), fieldsOf(o)})
		}
	}
	if !isForeseen(release) {
		effects = append(effects, effect{isUnknown, "release " + release.Release, cmp.Or(release.ObjectsUnknown, "its objects were not read")})
	}
	return effects
}

func isForeseen(release verdict.ReleaseChange) bool {
	return release.Rendered && release.ObjectsUnknown == ""
}

func kindOf(o verdict.ObjectChange) effectKind {
	isGenerated := func(f verdict.FieldChange) bool { return f.Action == verdict.FieldGenerated }
	isKnown := func(f verdict.FieldChange) bool { return f.Action != verdict.FieldUnknown }
	switch {
	case o.Hook:
		return runsHook
	case o.Action == verdict.Delete:
		return deletes
	case o.Action == verdict.Create:
		return creates
	case o.Restarts:
		return restarts
	case slices.ContainsFunc(o.Fields, isGenerated):
		return regenerates
	case slices.ContainsFunc(o.Fields, isKnown):
		return updates
	}
	return isUnknown
}

func objectName(kind, namespace, name string) string {
	return kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
}

func fieldsOf(o verdict.ObjectChange) string {
	var paths []string
	for _, f := range o.Fields {
		paths = append(paths, f.Path)
	}
	if len(paths) == 0 {
		return ""
	}
	return verdict.Few(paths)
}

// undoneEdits returns an effect for each object whose edits by hand Helm will set back.
func undoneEdits(s forecast.Step) []effect {
	var effects []effect
	for _, o := range s.Objects {
		if len(o.Edits) == 0 {
			continue
		}
		var paths []string
		for _, path := range o.Edits {
			paths = append(paths, s.Outcome.Screen.FieldPath(o, path))
		}
		kind := updates
		if slices.ContainsFunc(o.Edits, o.Key.Kind.IsRestartedBy) {
			kind = restarts
		}
		effects = append(effects, effect{kind, nameOf(s, o), verdict.Few(paths)})
	}
	return effects
}

func nameOf(s forecast.Step, o *rollout.Object) string {
	key := s.Outcome.Screen.Key(o)
	return objectName(key.Kind.Name, key.Namespace, key.Name)
}

// changedByVariables names the fields that change and that hold a given variable. Zarf fills such a variable
// into the chart's own text, so Helm's stored values cannot show that the cluster was deployed with another value.
func changedByVariables(s forecast.Step) []string {
	var lines []string
	for _, marker := range s.Rendering.Markers {
		name := values.VariableOf(marker)
		given := strings.Trim(manifest.JSON(s.Package.After.Inputs.Variables[name].Value), `"`)
		if given == "" {
			continue
		}
		for _, o := range s.Objects {
			var paths []string
			for _, f := range o.Fields {
				if f.Action == verdict.FieldChanged && !f.Reordered && strings.Contains(manifest.JSON(f.After), given) {
					paths = append(paths, s.Outcome.Screen.FieldPath(o, f.Path))
				}
			}
			if len(paths) > 0 {
				lines = append(lines, fmt.Sprintf("%s would still change %s, where it has variable %s: %s",
					s.Package.Address, nameOf(s, o), name, verdict.Few(paths)))
			}
		}
	}
	return lines
}
