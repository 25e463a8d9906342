package live

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// Restore makes the objects of a snapshot, each with its status and the managers of its fields.
func (c *Cluster) Restore(ctx context.Context, entries []Entry) error {
	for _, entry := range entries {
		if err := c.restore(ctx, entry); err != nil {
			return fmt.Errorf("restoring %s %s: %w", entry.Object.GetKind(), entry.Object.GetName(), err)
		}
	}
	return nil
}

func (c *Cluster) restore(ctx context.Context, entry Entry) error {
	o, client := entry.Object.DeepCopy(), c.clientFor(entry)
	o.SetUID("")
	o.SetResourceVersion("")
	if o.GetKind() == "Job" {
		// The server makes a Job's selector from its new UID.
		unstructured.RemoveNestedField(o.Object, "spec", "selector")
		unstructured.RemoveNestedField(o.Object, "spec", "template", "metadata", "labels", "controller-uid")
		unstructured.RemoveNestedField(o.Object, "spec", "template", "metadata", "labels", "batch.kubernetes.io/controller-uid")
	}

	_, err := client.Create(ctx, o, metav1.CreateOptions{})
	for attempt := 0; errors.IsNotFound(err) && attempt < 100; attempt++ {
		time.Sleep(100 * time.Millisecond) // until its CRD is served
		_, err = client.Create(ctx, o, metav1.CreateOptions{})
	}
	if errors.IsAlreadyExists(err) {
		return nil // the bed has made it
	}
	if err != nil {
		return err
	}

	if status, _ := o.Object["status"].(map[string]any); len(status) > 0 {
		if err := merge(ctx, client, o.GetName(), fields{"status": status}, "status"); err != nil {
			return err
		}
	}
	// Whoever creates an object manages all of it, so the recorded managers are put back last.
	return merge(ctx, client, o.GetName(), fields{"metadata": fields{"managedFields": o.GetManagedFields()}})
}

func (c *Cluster) clientFor(entry Entry) dynamic.ResourceInterface {
	kind := entry.Object.GroupVersionKind().GroupVersion().WithResource(entry.Plural)
	return c.objects.Resource(kind).Namespace(entry.Object.GetNamespace())
}

// Delete deletes objects, and waits until they are gone.
func (c *Cluster) Delete(ctx context.Context, entries []Entry) error {
	for _, entry := range slices.Backward(entries) {
		client, name := c.clientFor(entry), entry.Object.GetName()
		err := client.Delete(ctx, name, metav1.DeleteOptions{})
		for err == nil {
			_, err = client.Get(ctx, name, metav1.GetOptions{})
			if err == nil {
				time.Sleep(50 * time.Millisecond)
			}
		}
		if !errors.IsNotFound(err) {
			return fmt.Errorf("deleting %s %s: %w", entry.Object.GetKind(), name, err)
		}
	}
	return nil
}

// fields are part of an object.
type fields = map[string]any

func merge(ctx context.Context, client dynamic.ResourceInterface, name string, patch fields, subresource ...string) error {
	text, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	_, err = client.Patch(ctx, name, types.MergePatchType, text, metav1.PatchOptions{FieldManager: "kube-controller-manager"}, subresource...)
	return err
}
