package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
)

// applyOverClientSide foresees the first server-side apply of an object that Zarf wrote client-side.
//
// The server counts those two as different managers. So Helm first rewrites the object's managedFields to join
// them, and then applies. A dry run cannot build on a write, so two dry runs each answer a part of the question:
//
//  1. The apply finds fields that are not in the schema, and conflicts. Conflicts with Zarf's earlier self do not count.
//  2. A patch gives the object that the apply would: it sets the new fields, and removes the rest of those that Zarf alone owns.
func (c *Client) applyOverClientSide(ctx context.Context, run fact.DryRun) fact.Answer {
	response, err := c.apply(ctx, run)
	answer := answerTo(response, err)
	switch answer.Kind {
	case fact.Unanswered, fact.Malformed, fact.NotAuthorized, fact.WebhookDown:
		return answer
	case fact.Conflict:
		status, _ := statusOf(response)
		withOthers := slices.DeleteFunc(status.Details.Causes, func(cause metav1.StatusCause) bool {
			return managerIn(cause.Message) == fieldManager
		})
		if len(withOthers) > 0 {
			return conflict(withOthers)
		}
	default:
		// The apply was judged with fields that Helm will remove.
	}

	owned, err := fieldsOfZarfAlone(run.Live)
	if err != nil {
		return fact.Answer{Message: errUnexpected.Error()}
	}
	return c.patch(ctx, run, pickFields(run.Live, owned), threeWayMerge)
}

// hasClientSideFields reports whether Zarf has written to a live object in any other way than by a server-side apply.
func hasClientSideFields(live manifest.Object) bool {
	return slices.ContainsFunc(live.Items("metadata", "managedFields"), func(entry manifest.Object) bool {
		return isZarfs(entry) && entry.Text("operation") == string(metav1.ManagedFieldsOperationUpdate)
	})
}

func isZarfs(entry manifest.Object) bool {
	return entry.Text("manager") == fieldManager && entry.Text("subresource") == ""
}

// fieldsOfZarfAlone returns the fields that an apply by Zarf removes, if it leaves them out.
func fieldsOfZarfAlone(live manifest.Object) (*fieldpath.Set, error) {
	zarfs, others := fieldpath.NewSet(), fieldpath.NewSet()
	for _, entry := range live.Items("metadata", "managedFields") {
		encoded, err := json.Marshal(entry["fieldsV1"])
		if err != nil {
			return nil, err
		}
		fields := fieldpath.NewSet()
		if err := fields.FromJSON(bytes.NewReader(encoded)); err != nil {
			return nil, err
		}
		if isZarfs(entry) {
			zarfs = zarfs.Union(fields)
		} else {
			others = others.Union(fields)
		}
	}
	return zarfs.Union(others).Leaves().Difference(others), nil
}

// pickFields returns the part of a map that a set of fields covers.
func pickFields(fields map[string]any, set *fieldpath.Set) map[string]any {
	picked := map[string]any{}
	for name, field := range fields {
		if part, covered := pick(field, fieldpath.PathElement{FieldName: &name}, set); covered {
			picked[name] = part
		}
	}
	return picked
}

// pickItems returns the part of a list that a set of fields covers. Each item keeps the fields that identify it.
func pickItems(items []any, set *fieldpath.Set) []any {
	elements := slices.AppendSeq(slices.Collect(set.Members.All()), set.Children.All())
	picked := []any{}
	for _, item := range items {
		at := slices.IndexFunc(elements, func(element fieldpath.PathElement) bool { return identifies(element, item) })
		if at < 0 {
			continue
		}
		part, _ := pick(item, elements[at], set)
		if fields, isMap := part.(map[string]any); isMap && elements[at].Key != nil {
			part = withKey(fields, *elements[at].Key)
		}
		picked = append(picked, part)
	}
	return picked
}

// pick returns the part of one field or item that the set of its parent covers.
func pick(whole any, element fieldpath.PathElement, parent *fieldpath.Set) (part any, covered bool) {
	within, hasChildren := parent.Children.Get(element)
	if !hasChildren {
		return whole, parent.Members.Has(element)
	}
	switch whole := whole.(type) {
	case map[string]any:
		return pickFields(whole, within), true
	case []any:
		return pickItems(whole, within), true
	}
	return nil, false
}

// identifies reports whether an element of a path, such as [name="web"], leads to an item.
func identifies(element fieldpath.PathElement, item any) bool {
	if element.Key == nil {
		return element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item))
	}
	fields, _ := item.(map[string]any)
	return !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
		return !value.Equals(key.Value, value.NewValueInterface(fields[key.Name]))
	})
}

func withKey(fields map[string]any, key value.FieldList) map[string]any {
	fields = cloneFields(fields)
	for _, field := range key {
		fields[field.Name] = field.Value.Unstructured()
	}
	return fields
}
