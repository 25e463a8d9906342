package kube

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"sync"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/zarf"
)

// builtIn has the kinds for which Helm makes a strategic merge patch. Their Go types say how each list is merged.
var builtIn = sync.OnceValue(func() *runtime.Scheme {
	kinds := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(kinds))
	utilruntime.Must(apiextensions.AddToScheme(kinds))
	return kinds
})

// A merge makes the JSON merge patch for a kind that is not built in.
type merge func(before, after, live []byte) ([]byte, error)

// twoWayMerge is Helm's. It does not look at the live object, so an edit by hand stays.
func twoWayMerge(before, after, _ []byte) ([]byte, error) {
	return jsonpatch.CreateMergePatch(before, after)
}

func threeWayMerge(before, after, live []byte) ([]byte, error) {
	return jsonmergepatch.CreateThreeWayJSONMergePatch(before, after, live)
}

// patch updates an object of a client-side release. Fields that before has and the new object lacks are removed.
func (c *Client) patch(ctx context.Context, run fact.DryRun, before manifest.Object, custom merge) fact.Answer {
	patch, patchType, err := makePatch(before, run.Object, run.Live, custom)
	if err != nil {
		return fact.Answer{Kind: fact.Malformed, Message: "Helm cannot make a patch for it: " + err.Error()}
	}
	if string(patch) == "{}" {
		return fact.Answer{Kind: fact.Accepted, Result: run.Live} // Helm sends nothing
	}
	return answerTo(c.send(ctx, zarf.Request{
		Method:      http.MethodPatch,
		Path:        pathOf(run.Ref),
		Query:       url.Values{"fieldManager": {fieldManager}},
		ContentType: string(patchType),
		Body:        patch,
	}))
}

func makePatch(before, after, live manifest.Object, custom merge) ([]byte, types.PatchType, error) {
	beforeJSON, beforeErr := json.Marshal(before)
	afterJSON, afterErr := json.Marshal(after)
	liveJSON, liveErr := json.Marshal(live)
	if err := errors.Join(beforeErr, afterErr, liveErr); err != nil {
		return nil, "", err
	}

	// A built-in object with a field of the wrong type does not convert. Helm then treats it as a custom resource too.
	object := &unstructured.Unstructured{Object: after}
	typed, err := builtIn().ConvertToVersion(object, object.GroupVersionKind().GroupVersion())
	if err != nil {
		patch, err := custom(beforeJSON, afterJSON, liveJSON)
		return patch, types.MergePatchType, err
	}
	lists, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, "", err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(beforeJSON, afterJSON, liveJSON, lists, true)
	return patch, types.StrategicMergePatchType, err
}
