package adopt

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
)

// A chartValues is what the bundle's overrides gave one chart.
type chartValues struct {
	component string
	chart     v1alpha1.ZarfChart
	field     bundle.Field
	values    map[string]any
}

// A setting is one value, and the keys that lead to it.
type setting struct {
	path  []string
	value any
}

// flatten returns the settings in a map, sorted. It goes into each map that is not empty and of which open approves.
func flatten(values map[string]any, open func(map[string]any) bool) []setting {
	var settings []setting
	for _, key := range slices.Sorted(maps.Keys(values)) {
		inner, _ := values[key].(map[string]any)
		if len(inner) == 0 || !open(inner) {
			settings = append(settings, setting{[]string{key}, values[key]})
			continue
		}
		for _, s := range flatten(inner, open) {
			settings = append(settings, setting{append([]string{key}, s.path...), s.value})
		}
	}
	return settings
}

func everyMap(map[string]any) bool { return true }

// packageValues turns the overrides into the package's own values, by following each chart's
// mappings backwards from targetPath to sourcePath. It fails if an override has no way back.
//
// A package value may reach other charts too, or fail the package's schema. That is for the caller to check.
func packageValues(charts []chartValues) ([]setting, bool) {
	var settings []setting
	for _, c := range charts {
		for _, s := range flatten(c.values, everyMap) {
			path, ok := sourcePath(c.chart, s.path)
			if !ok {
				return nil, false
			}
			overlaps := func(other setting) bool { return overlap(path, other.path) }
			s.path = path
			switch i := slices.IndexFunc(settings, overlaps); {
			case i < 0:
				settings = append(settings, s)
			case !reflect.DeepEqual(settings[i], s):
				return nil, false
			}
		}
	}
	return settings, true
}

// typeNulls returns a value with a type for each null. Without one, the provider cannot keep the null in state.
func typeNulls(value any) any {
	switch v := value.(type) {
	case nil:
		return call{"tostring", nil}
	case map[string]any:
		typed := map[string]any{}
		for key, member := range v {
			typed[key] = typeNulls(member)
		}
		return typed
	case []any:
		typed := make([]any, len(v))
		for i, element := range v {
			typed[i] = typeNulls(element)
		}
		return typed
	default:
		return value
	}
}

// sourcePath returns the package value that sets a chart's value. Of several mappings Zarf applies the last one last.
func sourcePath(chart v1alpha1.ZarfChart, path []string) ([]string, bool) {
	for _, mapping := range slices.Backward(chart.Values) {
		target := segments(mapping.TargetPath)
		if !hasPrefix(path, target) {
			continue
		}
		source := slices.Concat(segments(mapping.SourcePath), path[len(target):])
		excludes := func(excluded string) bool { return hasPrefix(source, segments(excluded)) }
		if len(source) > 0 && !slices.ContainsFunc(mapping.ExcludePaths, excludes) {
			return source, true
		}
	}
	return nil, false
}

func segments(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return c == '.' })
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// overlap reports whether one of two paths leads through the other.
func overlap(a, b []string) bool { return hasPrefix(a, b) || hasPrefix(b, a) }

// nest is the reverse of flatten, for settings that do not overlap.
func nest(settings []setting) map[string]any {
	root := map[string]any{}
	for _, s := range settings {
		parent := root
		for _, key := range s.path[:len(s.path)-1] {
			inner, ok := parent[key].(map[string]any)
			if !ok {
				inner = map[string]any{}
				parent[key] = inner
			}
			parent = inner
		}
		parent[s.path[len(s.path)-1]] = s.value
	}
	return root
}

// splitSecrets parts the settings that hold no secret from those that do.
func splitSecrets(settings []setting) (plain, secret []setting) {
	for _, s := range settings {
		if holdsSecret(s.value) {
			secret = append(secret, s)
		} else {
			plain = append(plain, s)
		}
	}
	return plain, secret
}
