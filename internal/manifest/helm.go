package manifest

import (
	"slices"
	"strings"
)

// The annotations and the label that Helm goes by.
const (
	ResourcePolicy   = "helm.sh/resource-policy"
	ReleaseName      = "meta.helm.sh/release-name"
	ReleaseNamespace = "meta.helm.sh/release-namespace"
	ManagedBy        = "app.kubernetes.io/managed-by"
	hookDeletePolicy = "helm.sh/hook-delete-policy"
)

// IsKeptOnUninstall reports whether an uninstall leaves an object of the stored manifest in the cluster.
func (o Object) IsKeptOnUninstall() bool {
	return strings.EqualFold(strings.TrimSpace(o.Annotation(ResourcePolicy)), "keep")
}

// IsKeptOnUpgrade reports whether an upgrade leaves a live object in the cluster when it leaves the release.
func (o Object) IsKeptOnUpgrade() bool { return o.Annotation(ResourcePolicy) == "keep" }

// RunsAt reports whether a hook runs at an event, such as "pre-upgrade".
func (o Object) RunsAt(event string) bool { return hasWord(o.Annotation("helm.sh/hook"), event) }

// ReplacesEarlierHook reports whether Helm deletes the object of a hook's name before it creates the hook.
func (o Object) ReplacesEarlierHook() bool {
	policies := o.Annotation(hookDeletePolicy)
	return o.Kind() != CRD && (policies == "" || hasWord(policies, "before-hook-creation"))
}

// IsDeletedAfterSuccess reports whether Helm deletes a hook's object once the hook has succeeded.
func (o Object) IsDeletedAfterSuccess() bool {
	return hasWord(o.Annotation(hookDeletePolicy), "hook-succeeded")
}

func hasWord(list, word string) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(item string) bool { return strings.EqualFold(strings.TrimSpace(item), word) })
}
