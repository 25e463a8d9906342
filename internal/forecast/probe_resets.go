package forecast

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A Reset is the fields of one object that change because a variable in the chart's own text is not given.
type Reset struct {
	Variable string
	Object   *rollout.Object
	Paths    []manifest.Path
}

// findResets finds them. The variables in values files and raw manifests show among the changed values instead.
func (o *Outcome) findResets(p *Package) {
	step := o.Deployment
	if o.Raw || o.Action != verdict.Upgrade || !step.ChangesObjects() {
		return
	}
	for _, marker := range step.Rendering.Markers {
		name := values.VariableOf(marker)
		if _, given := p.After.Inputs.Variables[name]; name == "" || given || slices.Contains(o.Assumed, name) {
			continue
		}
		job := o.job.RenderJob
		job.Markers = maps.Clone(job.Markers)
		job.Markers[marker] = fact.Marker{Value: values.Blank}
		blanked, _ := step.Try(job, secret.Unvaried)
		byKey := map[manifest.Key]manifest.Object{}
		for _, object := range blanked {
			byKey[step.KeyOf(object)] = object
		}
		for _, object := range step.Objects {
			reset := Reset{Variable: name, Object: object}
			for _, field := range object.Fields {
				if hadOtherValue(field, byKey[object.Key].Get(field.Path), o.job.Markers[marker].Value) {
					reset.Paths = append(reset.Paths, field.Path)
				}
			}
			if len(reset.Paths) > 0 {
				o.Resets = append(o.Resets, reset)
			}
		}
	}
}

// hadOtherValue reports whether a field's old text was made with another value of a variable than its default.
// blanked is the field's new text, with a blank where the variable stands.
func hadOtherValue(field rollout.Field, blanked any, fallback string) bool {
	pattern, old := manifest.JSON(blanked), manifest.JSON(field.Before)
	if field.Before == nil || field.Reordered || !strings.Contains(pattern, values.Blank) {
		return false
	}
	// Where the text around the variable has changed too, all that can be told is whether the default was in it.
	escaped := strings.Trim(manifest.JSON(fallback), `"`)
	return values.Fits(old, pattern) || !strings.Contains(old, escaped)
}
