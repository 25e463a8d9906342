package crd

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/tapguard/tapguard/internal/manifest"
)

// ShapeFaults returns why a server-side apply refuses an object before admission sees it:
// an unknown field, a wrong type, or two items with one key. They are in the server's words, which can quote keys.
func (s *Schema) ShapeFaults(object manifest.Object) []string { return s.shapeFaults(object) }

// LiveShapeFaults returns why the server refuses any server-side apply over a live object: a field of it has another type by now.
func (s *Schema) LiveShapeFaults(live manifest.Object) []string {
	pruned := asValidated(map[string]any(live), s.root, false).(map[string]any)
	return s.shapeFaults(pruned, typed.AllowDuplicates)
}

func (s *Schema) shapeFaults(object map[string]any, options ...typed.ValidationOptions) []string {
	_, err := s.shape.ObjectToTyped(&unstructured.Unstructured{Object: object}, options...)
	invalid, _ := errors.AsType[typed.ValidationErrors](err)
	var faults []string
	for _, fault := range invalid {
		text, _, _ := strings.Cut(fault.Error(), ", got ") // the rest can be a live value, whose origin nobody knows
		faults = append(faults, text)
	}
	slices.Sort(faults)
	return faults
}

// A Fault is a value that the schema does not allow, or a field that it requires.
type Fault struct {
	Text    string // names the field and the keyword, and quotes no value
	Missing bool

	rule  string // where the keyword is in the schema
	value string // that breaks it, as JSON. For a missing field, it is the map that lacks it
}

// ValueFaults returns why the server refuses to create an object, unless admission mends it first.
func (s *Schema) ValueFaults(object manifest.Object, serverSide bool) []Fault {
	sent := asValidated(map[string]any(object), s.root, serverSide).(map[string]any)
	if s.ignoresStatus {
		delete(sent, "status")
	}
	invalid, refused := errors.AsType[*jsonschema.ValidationError](s.values.Validate(sent))
	if !refused {
		return nil
	}
	faults := faultsOf(invalid, sent)
	slices.SortFunc(faults, func(a, b Fault) int { return strings.Compare(a.Text, b.Text) })
	return faults
}

// UpdateFaults is [Schema.ValueFaults] for an update from the stored manifest's object, of which the cluster has live.
func (s *Schema) UpdateFaults(object, stored, live manifest.Object, serverSide bool) []Fault {
	faults := s.ValueFaults(object, serverSide)
	if len(faults) == 0 {
		return nil
	}
	storedFaults, liveFaults := s.ValueFaults(stored, serverSide), s.ValueFaults(live, serverSide)
	return slices.DeleteFunc(faults, func(f Fault) bool {
		sameRule := func(other Fault) bool { return other.rule == f.rule }
		sameValue := func(other Fault) bool { return other.rule == f.rule && other.value == f.value }

		// The server lets a value stay that an earlier schema allowed.
		stays := slices.ContainsFunc(storedFaults, sameValue) || slices.ContainsFunc(liveFaults, sameValue)
		setByOthers := f.Missing && slices.ContainsFunc(storedFaults, sameRule) && !slices.ContainsFunc(liveFaults, sameRule)
		return stays || setByOthers
	})
}

func faultsOf(invalid *jsonschema.ValidationError, object map[string]any) []Fault {
	var faults []Fault
	for _, cause := range invalid.Causes {
		faults = append(faults, faultsOf(cause, object)...)
	}
	path, value := follow(object, invalid.InstanceLocation)
	isNullItem := value == nil && strings.HasSuffix(path, "]") // whether that is allowed is left to the server
	if len(invalid.Causes) > 0 || isNullItem {
		return faults
	}

	required, isMissing := invalid.ErrorKind.(*kind.Required)
	if !isMissing {
		keyword := strings.Join(invalid.ErrorKind.KeywordPath(), " ")
		text := fmt.Sprintf("%s: does not meet the schema's %s", path, keyword)
		return []Fault{{Text: text, rule: invalid.SchemaURL + " " + keyword, value: manifest.JSON(value)}}
	}
	for _, name := range required.Missing {
		text := fmt.Sprintf("%s.%s: is required", path, name)
		faults = append(faults, Fault{Text: text, Missing: true, rule: invalid.SchemaURL + " required " + name, value: manifest.JSON(value)})
	}
	return faults
}

// follow returns the value at a location, and its path as the server writes one.
func follow(value any, location []string) (path string, found any) {
	for _, step := range location {
		switch outer := value.(type) {
		case map[string]any:
			path, value = path+"."+step, outer[step]
		case []any:
			i, _ := strconv.Atoi(step) // the validator has made it from an index
			path, value = path+"["+step+"]", outer[i]
		}
	}
	return path, value
}

// asValidated returns a copy of a value with only what its node judges. A null field
// is dropped before the server validates, except in a server-side apply.
func asValidated(value any, n node, serverSide bool) any {
	switch outer := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for name, field := range outer {
			own := fieldOf(n, name)
			nullIsFault := serverSide && !mayBeNull(own)
			if own != nil && (field != nil || nullIsFault) {
				fields[name] = asValidated(field, own, serverSide)
			}
		}
		return fields
	case []any:
		own, _ := n["items"].(node)
		items := make([]any, len(outer))
		for i, item := range outer {
			items[i] = asValidated(item, own, serverSide)
		}
		return items
	}
	return value
}
