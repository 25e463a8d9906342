package bed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// wiped are the kinds that tests add objects of, by their group's path. Admission comes first, since it could refuse a delete.
var wiped = []struct{ group, plurals string }{
	{"/apis/admissionregistration.k8s.io/v1", "validatingadmissionpolicybindings validatingadmissionpolicies validatingwebhookconfigurations mutatingwebhookconfigurations"},
	{"/apis/rbac.authorization.k8s.io/v1", "rolebindings roles clusterrolebindings clusterroles"},
	{"/apis/apps/v1", "deployments statefulsets daemonsets"},
	{"/apis/batch/v1", "jobs cronjobs"},
	{"/apis/policy/v1", "poddisruptionbudgets"},
	{"/api/v1", "secrets configmaps persistentvolumeclaims persistentvolumes resourcequotas serviceaccounts services"},
}

// Wipe removes the objects, CRDs and permissions that tests added. Namespaces stay, empty, unless a test has deleted them.
func (c *Cluster) Wipe(ctx context.Context) error {
	for _, kinds := range wiped {
		for plural := range strings.FieldsSeq(kinds.plurals) {
			if err := c.wipeKind(ctx, kinds.group, plural); err != nil {
				return err
			}
		}
	}
	if err := errors.Join(c.wipeCRDs(ctx), c.finishDeletingNamespaces(ctx)); err != nil {
		return err
	}
	return c.seed(ctx)
}

// wipeKind spares what the API server itself has made.
func (c *Cluster) wipeKind(ctx context.Context, group, plural string) error {
	const added = "?labelSelector=!kubernetes.io/bootstrapping,component!%3Dapiserver"
	objects, err := c.List(ctx, path.Join(group, plural)+added)
	if err != nil {
		return err
	}
	collections := map[string]bool{}
	for _, o := range objects {
		switch namespace := o.Metadata.Namespace; {
		case namespace == "":
			collections[path.Join(group, plural)] = true
		case plural != "configmaps" || !strings.HasPrefix(namespace, "kube-"):
			collections[path.Join(group, "namespaces", namespace, plural)] = true
		}
	}
	for collection := range collections {
		if err := c.Delete(ctx, collection+added+"&propagationPolicy=Background"); err != nil {
			return err
		}
	}
	return nil
}

// finishDeletingNamespaces does the last step of the namespace controller, which the bed lacks.
func (c *Cluster) finishDeletingNamespaces(ctx context.Context) error {
	terminating, err := c.List(ctx, "/api/v1/namespaces?fieldSelector=status.phase%3DTerminating")
	for _, namespace := range terminating {
		name := namespace.Metadata.Name
		body := fmt.Appendf(nil, `{"metadata": {"name": %q}}`, name)
		_, finalizeErr := c.Do(ctx, http.MethodPut, kube.New("Namespace", "", name).Path()+"/finalize", body)
		err = errors.Join(err, finalizeErr)
	}
	return err
}
