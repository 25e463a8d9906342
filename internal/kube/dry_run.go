package kube

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/zarf"
)

// fieldManager is the name under which Zarf has Helm write.
const fieldManager = "zarf"

// DryRun sends each object as Helm will, and has the server store nothing.
func (c *Client) DryRun(ctx context.Context, runs []fact.DryRun) []fact.Answer {
	return inOrder(runs, func(run fact.DryRun) fact.Answer { return c.dryRun(ctx, run) })
}

func (c *Client) dryRun(ctx context.Context, run fact.DryRun) fact.Answer {
	if run.Ref.Name == "" || !fitsInPath(run.Ref) {
		return fact.Answer{Kind: fact.Invalid, Message: "no object can have this name and namespace", Fields: []string{"metadata.name"}}
	}
	run.Object = ownedBy(run.Release, placed(run.Object, run.Ref))
	switch {
	case run.Anew:
		return c.create(ctx, run)
	case run.ServerSide && run.FromClientSide && hasClientSideFields(run.Live):
		return c.applyOverClientSide(ctx, run)
	case run.ServerSide:
		return answerTo(c.apply(ctx, run))
	case run.Live == nil:
		return c.create(ctx, run)
	case run.Stored == nil:
		// Helm takes an object that it adopts to have been in the release already, just as it is in the new manifest.
		return c.patch(ctx, run, run.Object, twoWayMerge)
	}
	return c.patch(ctx, run, placed(run.Stored, run.Ref), twoWayMerge)
}

// apply is a server-side apply.
func (c *Client) apply(ctx context.Context, run fact.DryRun) (zarf.Response, error) {
	body, err := json.Marshal(run.Object)
	if err != nil {
		return zarf.Response{}, err
	}
	return c.send(ctx, zarf.Request{
		Method: http.MethodPatch,
		Path:   pathOf(run.Ref),
		Query: url.Values{
			"fieldManager":    {fieldManager},
			"fieldValidation": {metav1.FieldValidationStrict},
			"force":           {strconv.FormatBool(run.ForceConflicts)},
		},
		ContentType: string(types.ApplyYAMLPatchType),
		Body:        body,
	})
}

// create makes an object. For a client-side release Helm asks for no field validation, so the server drops an unknown field.
func (c *Client) create(ctx context.Context, run fact.DryRun) fact.Answer {
	object, metadata := withOwnMetadata(run.Object)
	delete(metadata, "resourceVersion")
	body, err := json.Marshal(object)
	if err != nil {
		return fact.Answer{Message: err.Error()}
	}
	query := url.Values{"fieldManager": {fieldManager}}
	if run.ServerSide {
		query.Set("fieldValidation", metav1.FieldValidationStrict)
	}
	response, err := c.send(ctx, zarf.Request{
		Method:      http.MethodPost,
		Path:        pathOf(fact.Ref{Resource: run.Ref.Resource, Namespace: run.Ref.Namespace}),
		Query:       query,
		ContentType: "application/json",
		Body:        body,
	})
	// The server finds the name taken only after it has validated and admitted the object.
	if status, _ := statusOf(response); run.Anew && status.Reason == metav1.StatusReasonAlreadyExists {
		return fact.Answer{Kind: fact.Accepted}
	}
	return answerTo(response, err)
}

// placed returns the object with the namespace that it will be in.
func placed(object manifest.Object, ref fact.Ref) manifest.Object {
	object, metadata := withOwnMetadata(object)
	if namespace := namespaceOf(ref); namespace != "" {
		metadata["namespace"] = namespace
	} else {
		delete(metadata, "namespace")
	}
	return object
}

// ownedBy returns the object with the label and annotations that Helm marks a release's objects with.
func ownedBy(release fact.Release, object manifest.Object) manifest.Object {
	object, metadata := withOwnMetadata(object)

	labels := cloneFields(metadata["labels"])
	labels[manifest.ManagedBy] = "Helm"
	metadata["labels"] = asText(labels)

	annotations := cloneFields(metadata["annotations"])
	annotations[manifest.ReleaseName] = release.Name
	annotations[manifest.ReleaseNamespace] = release.Namespace
	metadata["annotations"] = asText(annotations)

	return object
}

// asText turns each null into an empty string, as Helm does when it reads labels or annotations.
func asText(fields map[string]any) map[string]any {
	for key, value := range fields {
		if value == nil {
			fields[key] = ""
		}
	}
	return fields
}

// withOwnMetadata returns a copy of an object, and the copy's metadata, whose keys may be set without changing the original.
func withOwnMetadata(object manifest.Object) (manifest.Object, map[string]any) {
	metadata := cloneFields(object["metadata"])
	object = cloneFields(map[string]any(object))
	object["metadata"] = metadata
	return object, metadata
}

// cloneFields copies a map. For anything else it returns an empty one.
func cloneFields(value any) map[string]any {
	fields, _ := value.(map[string]any)
	clone := map[string]any{}
	maps.Copy(clone, fields)
	return clone
}
