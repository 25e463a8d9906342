package adopt

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
)

// withValuesFiles gives a resource the package values that the values_files of an HCL bundle gave the package.
//
// UDS CLI hands Zarf every value in the files, but the provider up to 0.5 refuses one that no deployed chart
// maps. So a value that nothing reads is left out, unless the package needs it, as its schema may.
func (t *translator) withValuesFiles(base resource, d *deployment, trial trial) (*resource, error) {
	for _, v := range t.Settings.Mentioned(d.entry) {
		t.used[v.Where] = true
	}
	read := slices.Concat(d.ofMappings(), d.ofValuesFiles(), d.outsideCharts())
	r, ofRead, err := t.withValuesIn(read, base, d, trial)
	if err != nil {
		return nil, err
	}

	whole, ofWhole, wholeErr := t.withValuesIn(reach{nil}, base, d, trial)
	isWritable := wholeErr == nil
	switch {
	case !isWritable: // a value that nothing reads cannot be written, so it is no loss
	case len(ofRead.changes) > 0 && len(ofWhole.changes) == 0:
		r = whole
	default:
		t.noteOutside(read, whole.values, "%s has values that are not carried over, since no deployed component reads them: %s", d.entry.Field.Key("values_files"))
	}
	t.noteOutside(d.ofMappings(), r.values, "%s has values that no chart maps, so it needs a provider after 0.5.0: %s", r.address())
	return r, nil
}

// noteOutside names the values that are outside a reach, if there are any. The format takes their owner and their paths.
func (t *translator) noteOutside(r reach, values []setting, format string, owner any) {
	var paths []string
	for _, s := range values {
		if !r.reads(s) {
			paths = append(paths, strings.Join(s.path, "."))
		}
	}
	if len(paths) > 0 {
		t.note(format, owner, strings.Join(paths, ", "))
	}
}

// withValuesIn returns the resource with those of the values that are within a reach, and what the guards make of it.
func (t *translator) withValuesIn(within reach, r resource, d *deployment, trial trial) (*resource, trialResult, error) {
	r.inputs = slices.Clone(r.inputs)
	tracer := &tracer{translator: t, resource: &r}
	values, err := tracer.packageValues(d.entry, within)
	if err != nil {
		return nil, trialResult{}, err
	}
	r.optional = d.optional()
	r.values = flatten(values, everyMap)
	v, err := trial.judge(&r)
	return &r, v, err
}

// packageValues runs the templates three times: as UDS CLI did, with a mark for each secret, and with one for each
// shared setting as well. A template can do more with a variable than print it, so the first two show all that
// a secret touched, whether or not its mark came through.
func (t *tracer) packageValues(entry *bundle.Package, within reach) (map[string]any, error) {
	run := func(stand bundle.StandIn) (map[string]any, error) {
		values, err := t.Settings.Values(entry, stand)
		unread := func(s setting) bool { return !within.reads(s) }
		return nest(slices.DeleteFunc(flatten(values, everyMap), unread)), err
	}
	exact, err := run(nil)
	if err != nil {
		return nil, err
	}
	// A template that fails on a mark gives no values, and then all of them count as touched.
	hidden, _ := run(func(name string, v bundle.Variable) (string, bool) {
		text, marked := t.markFor(name, v)
		return text, marked && slices.ContainsFunc(t.marks.split(text), part.isSecret)
	})
	marked, _ := run(t.markFor)

	if slices.ContainsFunc(slices.Collect(maps.Keys(hidden)), hasMark) {
		return nil, obstacle("%s puts a secret in a key at the top of the values, where it cannot be kept apart", entry.Field.Key("values_files"))
	}
	return t.members(place{owner: "the package's values"}, exact, mergeMembers(exact, hidden, marked)), t.obstacle
}

// touched stands for a value that depends on a secret in a way that no reference can say.
// It equals no value, so the tracer moves the value into a sensitive variable whole.
type touched struct{}

// mergeRuns returns the exact value with the marks that can be trusted.
func mergeRuns(exact, hidden, marked any) any {
	switch e := exact.(type) {
	case map[string]any:
		h, isMap := hidden.(map[string]any)
		if isMap && slices.Equal(slices.Sorted(maps.Keys(e)), slices.Sorted(maps.Keys(h))) {
			m, _ := marked.(map[string]any)
			return mergeMembers(e, h, m)
		}
	case []any:
		if h, isList := hidden.([]any); isList && len(h) == len(e) {
			m, _ := marked.([]any)
			return mergeElements(e, h, m)
		}
	}

	untouched := reflect.DeepEqual(exact, hidden)
	_, isText := exact.(string)
	switch {
	case untouched && isText && isMarkedText(marked):
		return marked
	case untouched:
		return exact
	case isMarkedText(hidden):
		return hidden
	default:
		return touched{}
	}
}

func mergeMembers(exact, hidden, marked map[string]any) map[string]any {
	merged := map[string]any{}
	for key := range exact {
		merged[key] = mergeRuns(exact[key], hidden[key], marked[key])
	}
	return merged
}

func mergeElements(exact, hidden, marked []any) []any {
	if len(marked) != len(exact) {
		marked = hidden
	}
	merged := make([]any, len(exact))
	for i := range exact {
		merged[i] = mergeRuns(exact[i], hidden[i], marked[i])
	}
	return merged
}

func isMarkedText(value any) bool {
	text, _ := value.(string)
	return hasMark(text)
}
