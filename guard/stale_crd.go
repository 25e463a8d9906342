package guard

import (
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// staleCRD finds a CRD in a chart's crds/ directory that the cluster has in another form, or not at all. An upgrade skips that directory.
func staleCRD(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for s := range f.EachStep() {
		for _, o := range s.Skipped {
			state := staleness(s, o)
			if state == "" || o.Key.Kind != manifest.CRD || isAppliedElsewhere(f, o.Key) {
				continue
			}
			findings = append(findings, aboutObject(s, o, Warn,
				fmt.Sprintf("%s would leave %s as it is: %s", s.Package.Label(), shown(s, o), state),
				fmt.Sprintf("It is in the crds/ directory of %s, which Helm reads only at the first install. The API server drops or refuses a field that its CRD lacks.", releaseOf(s)),
				Hint{Text: "apply that file of the chart first, with kubectl apply --server-side --force-conflicts"}))
		}
	}
	return findings
}

// staleness says how the cluster's CRD differs from the chart's. It is empty if they agree.
func staleness(s forecast.Step, o *rollout.Object) string {
	switch {
	case o.Unread.Kind == rollout.Forbidden:
		return "" // a note says so
	case o.Unread.Kind != rollout.NoGap:
		return "it cannot be compared with the chart's: " + o.Unread.Reason
	case o.Found == nil:
		return "the cluster does not have it"
	}
	var paths []manifest.Path
	for _, field := range o.Fields {
		if !isDescription(field) {
			paths = append(paths, field.Path)
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return "the chart's differs at " + briefly.Replace(fieldPaths(s, o, paths[:min(len(paths), 3)]))
}

// isDescription reports whether a field of a CRD only documents its schema. A property that is named description is a map.
func isDescription(field rollout.Field) bool {
	_, wasText := field.Before.(string)
	_, isText := field.After.(string)
	return (wasText || isText) && field.Path.Last() == "description"
}

// briefly shortens a path into a CRD's schema, so that it reads like the path of the field that it describes.
var briefly = strings.NewReplacer(".schema.openAPIV3Schema", ".schema", ".properties.", ".")

// isAppliedElsewhere reports whether some release of the change applies a CRD. Packages often have a chart for just that.
func isAppliedElsewhere(f *forecast.Forecast, key manifest.Key) bool {
	for _, o := range eachObject(f) {
		if o.Key == key && isApplied(o) {
			return true
		}
	}
	return false
}
