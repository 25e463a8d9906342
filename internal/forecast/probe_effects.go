package forecast

import (
	"slices"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// findIdleValues finds the changed values that have no effect: the chart's defaults make up for the change, or no template reads them.
func (o *Outcome) findIdleValues() {
	if o.Action != verdict.Upgrade || !o.Deployment.ChangesObjects() {
		return
	}
	known := o.knownDifferences()
	suspects := slices.DeleteFunc(slices.Clone(known), func(d values.Difference) bool {
		return d.Before == nil && manifest.JSON(manifest.Object(o.Live.Defaults).At(d.Path...)) == d.After.JSON()
	})
	rendered := o.Deployment.Rendered()
	effective := culprits(suspects, func(group []values.Difference) bool {
		objects, ok := o.tryValues(group, func(d values.Difference) any { return d.Before.AsHelmStores() })
		return !ok || !slices.EqualFunc(objects, rendered, func(a, b manifest.Object) bool { return manifest.Equal(map[string]any(a), map[string]any(b)) })
	})
	for _, d := range known {
		if !slices.ContainsFunc(effective, func(e values.Difference) bool { return slices.Equal(e.Path, d.Path) }) {
			o.idle = append(o.idle, d.Path)
		}
	}
}

// HasEffect reports whether a changed value alters an object, or may.
func (o *Outcome) HasEffect(d values.Difference) bool {
	step := o.Deployment
	if step == nil || !step.IsKnown() || o.Action != verdict.Upgrade {
		return true
	}
	// What an unknown value does is among the objects, or among what is assumed.
	isIdle := ActionOf(d) == verdict.ValueUnknown || slices.ContainsFunc(o.idle, func(path []string) bool { return slices.Equal(path, d.Path) })
	return !isIdle && slices.ContainsFunc(step.Objects, (*rollout.Object).Changes)
}
