package forecast

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/values"
)

// traceSecrets finds the parts of a release's objects that secrets go into, on the new side and on the old.
func (f *Forecast) traceSecrets(p *Package, o *Outcome) {
	step := o.Deployment
	isRefused := func(object *rollout.Object) bool { return object.Answer != nil && object.Answer.Kind != fact.Accepted }
	if !slices.ContainsFunc(step.Objects, func(object *rollout.Object) bool { return object.Action != "" || isRefused(object) }) {
		return // nothing of it is shown but names, for which the floor will do
	}
	o.Screen.now = o.trace(p.planned, o.job, step.Rendered(), step.Rendering.Markers)

	// The old side matters for its values, and for the names that the new side lacks.
	needsOldSide := f.ShowsValues || p.Screen.hadSecrets && slices.ContainsFunc(step.Objects, showsOldSide)
	if step.IsInstall() || !needsOldSide {
		return
	}
	last, _, gap := p.last.job(o.Release, secret.Unvaried, o.Live)
	if gap.Kind != rollout.NoGap {
		return
	}
	last.Revision = o.Live.Revision // some charts give an install other fields than an upgrade
	if objects, rendered := step.Try(last.RenderJob, secret.Unvaried); rendered {
		o.Screen.then = o.trace(p.last, last, objects, slices.Collect(maps.Keys(last.Markers)))
	}
}

// showsOldSide reports whether a preview without values has something that only the stored object has.
func showsOldSide(o *rollout.Object) bool {
	return o.New == nil || slices.ContainsFunc(o.Fields, func(f rollout.Field) bool { return f.After == nil || f.Path.IsImage() })
}

// trace varies the secrets of a job that has given the objects. markers are those that its text can hold.
func (o *Outcome) trace(from *preparations, job rollout.Job, objects []manifest.Object, markers []string) secret.Trace {
	step := o.Deployment
	var live fact.LiveRelease
	if !step.IsInstall() {
		live = o.Live
	}
	varied := func(variation secret.Variation) ([]manifest.Object, bool) {
		other, _, gap := from.job(o.Release, variation, live)
		if gap.Kind != rollout.NoGap {
			return nil, false
		}
		variesData := step.ReadsData() && variation != secret.Switches
		if !variesData && sameInputs(job.RenderJob, other.RenderJob, markers) {
			return objects, true
		}
		other.Revision = job.Revision
		return step.Try(other.RenderJob, variation)
	}
	return secret.NewTrace(objects, varied, step.KeyOf)
}

func sameInputs(a, b fact.RenderJob, markers []string) bool {
	return reflect.DeepEqual(a.Values, b.Values) && slices.Equal(a.Raw, b.Raw) &&
		!slices.ContainsFunc(markers, func(marker string) bool { return a.Markers[marker] != b.Markers[marker] })
}

// findValuesInSecrets finds the changed values that go into a Secret's data.
func (o *Outcome) findValuesInSecrets() {
	step := o.Deployment
	data := map[manifest.Key]map[string]string{}
	for _, object := range step.Rendered() {
		if object.Kind() == manifest.Secret {
			data[step.KeyOf(object)] = object.SecretData()
		}
	}
	if len(data) == 0 {
		return
	}
	varied := func(d values.Difference) any {
		return secret.Texts.Value(cmp.Or(d.After, d.Before).AsHelmStores(), func(string) bool { return false })
	}
	// A switch is left as it is by that variation.
	suspects := slices.DeleteFunc(o.knownDifferences(), func(d values.Difference) bool {
		return manifest.JSON(varied(d)) == cmp.Or(d.After, d.Before).JSON()
	})
	o.Screen.inSecrets = culprits(suspects, func(group []values.Difference) bool {
		objects, ok := o.tryValues(group, varied)
		if !ok {
			// The chart parses one of them, such as a version. Its old value will do as another one.
			objects, ok = o.tryValues(group, func(d values.Difference) any { return d.Before.AsHelmStores() })
		}
		return !ok || slices.ContainsFunc(objects, func(object manifest.Object) bool {
			actual, isSecret := data[step.KeyOf(object)]
			return isSecret && !maps.Equal(actual, object.SecretData())
		})
	})
}

// learnSecretData has the screens hide, in all of a package's releases, the changed values and variables that go into a Secret.
func (p *Package) learnSecretData() {
	var data []string
	var reaching secret.Spellings
	for _, o := range p.Outcomes {
		for _, d := range o.Screen.inSecrets {
			reaching.AddValue(d.Before.AsHelmStores())
			reaching.AddValue(d.After.AsHelmStores())
		}
		for _, step := range o.Steps() {
			for _, object := range slices.Concat(step.Stored, step.Rendered()) {
				data = slices.AppendSeq(data, maps.Values(object.SecretData()))
			}
		}
	}
	// Zarf fills in a variable as it is, so that its text can be looked for.
	for _, inputs := range []values.Inputs{p.Before.Inputs, p.After.Inputs} {
		for name, v := range inputs.Variables {
			var spellings secret.Spellings
			spellings.Add(v.Value)
			if p.variableMayChange(name) && slices.ContainsFunc(data, spellings.In) {
				reaching.Add(v.Value)
			}
		}
	}
	for _, o := range p.Outcomes {
		o.Screen.reaching = reaching
	}
}
