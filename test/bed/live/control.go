package live

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

// A controller is called each time that an object is made or changed.
type controller func(ctx context.Context, client dynamic.ResourceInterface, o *unstructured.Unstructured) error

// WhileControlled runs work, and meanwhile reports Jobs as complete, workloads as ready and claims as bound.
// Helm waits for that in hooks and rollbacks, and the bed runs no pods.
func (c *Cluster) WhileControlled(ctx context.Context, work func(context.Context) error) error {
	controllers := map[schema.GroupVersionResource]controller{
		{Group: "batch", Version: "v1", Resource: "jobs"}:        completeJob,
		{Group: "apps", Version: "v1", Resource: "deployments"}:  c.rollOutDeployment,
		{Group: "apps", Version: "v1", Resource: "statefulsets"}: rollOutStatefulSet,
		{Group: "apps", Version: "v1", Resource: "daemonsets"}:   rollOutDaemonSet,
		{Version: "v1", Resource: "persistentvolumeclaims"}:      bindClaim,
	}
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer stop()
		return work(ctx)
	})
	for kind, control := range controllers {
		group.Go(func() error {
			for ctx.Err() == nil {
				if err := c.follow(ctx, kind, control); err != nil && ctx.Err() == nil {
					return fmt.Errorf("controlling %s: %w", kind.Resource, err)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// follow runs a controller until the server ends the watch.
func (c *Cluster) follow(ctx context.Context, kind schema.GroupVersionResource, control controller) error {
	watcher, err := c.objects.Resource(kind).Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		o, isObject := event.Object.(*unstructured.Unstructured)
		if !isObject || event.Type != watch.Added && event.Type != watch.Modified {
			continue
		}
		err := control(ctx, c.objects.Resource(kind).Namespace(o.GetNamespace()), o)
		if err != nil && !errors.IsNotFound(err) && !errors.IsConflict(err) {
			return err
		}
	}
	return nil
}

// setStatus leaves alone an object that has changed since it was seen.
func setStatus(ctx context.Context, client dynamic.ResourceInterface, o *unstructured.Unstructured, status fields) error {
	return merge(ctx, client, o.GetName(), fields{"metadata": fields{"resourceVersion": o.GetResourceVersion()}, "status": status}, "status")
}

func completeJob(ctx context.Context, client dynamic.ResourceInterface, job *unstructured.Unstructured) error {
	if _, done, _ := unstructured.NestedString(job.Object, "status", "completionTime"); done {
		return nil
	}
	now := time.Now().UTC().Format(time.RFC3339)
	return setStatus(ctx, client, job, fields{
		"startTime": now, "completionTime": now, "succeeded": 1,
		"conditions": []fields{{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}},
	})
}

func replicas(o *unstructured.Unstructured) int64 {
	count, _, _ := unstructured.NestedInt64(o.Object, "spec", "replicas")
	return count
}

func observed(o *unstructured.Unstructured) bool {
	generation, _, _ := unstructured.NestedInt64(o.Object, "status", "observedGeneration")
	return generation == o.GetGeneration()
}

// rollOutDeployment keeps one ready ReplicaSet with the Deployment's template, which is what Helm looks at.
func (c *Cluster) rollOutDeployment(ctx context.Context, client dynamic.ResourceInterface, deployment *unstructured.Unstructured) error {
	if observed(deployment) {
		return nil
	}
	spec, _, _ := unstructured.NestedMap(deployment.Object, "spec")
	labels, _, _ := unstructured.NestedStringMap(spec, "template", "metadata", "labels")
	set := &unstructured.Unstructured{Object: fields{
		"apiVersion": "apps/v1", "kind": "ReplicaSet",
		"spec": fields{"selector": spec["selector"], "template": spec["template"]},
	}}
	set.SetName(string(deployment.GetUID()))
	set.SetLabels(labels)
	set.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(deployment, deployment.GroupVersionKind())})

	sets := c.objects.Resource(set.GroupVersionKind().GroupVersion().WithResource("replicasets")).Namespace(deployment.GetNamespace())
	set, err := sets.Apply(ctx, set.GetName(), set, metav1.ApplyOptions{FieldManager: "kube-controller-manager", Force: true})
	if err != nil {
		return err
	}
	count := replicas(deployment)
	if err := setStatus(ctx, sets, set, fields{"observedGeneration": set.GetGeneration(), "replicas": count, "readyReplicas": count}); err != nil {
		return err
	}
	return setStatus(ctx, client, deployment, fields{"observedGeneration": deployment.GetGeneration()})
}

func rollOutStatefulSet(ctx context.Context, client dynamic.ResourceInterface, set *unstructured.Unstructured) error {
	if observed(set) {
		return nil
	}
	count := replicas(set)
	return setStatus(ctx, client, set, fields{"observedGeneration": set.GetGeneration(), "replicas": count, "readyReplicas": count, "updatedReplicas": count})
}

func rollOutDaemonSet(ctx context.Context, client dynamic.ResourceInterface, set *unstructured.Unstructured) error {
	if observed(set) {
		return nil
	}
	return setStatus(ctx, client, set, fields{"observedGeneration": set.GetGeneration()})
}

// bindClaim also lets a deleted claim go, since no pod uses it.
func bindClaim(ctx context.Context, client dynamic.ResourceInterface, claim *unstructured.Unstructured) error {
	if claim.GetDeletionTimestamp() != nil {
		return merge(ctx, client, claim.GetName(), fields{"metadata": fields{"finalizers": nil}})
	}
	if phase, _, _ := unstructured.NestedString(claim.Object, "status", "phase"); phase == "Bound" {
		return nil
	}
	return setStatus(ctx, client, claim, fields{"phase": "Bound"})
}
