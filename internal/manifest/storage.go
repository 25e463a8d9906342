package manifest

import (
	"regexp"
	"strings"
)

// IsCustom reports whether the kind is one that a CRD or an extension defines, and not Kubernetes itself.
func (k Kind) IsCustom() bool {
	switch strings.TrimSuffix(k.Group, ".k8s.io") {
	case "admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination", "discovery", "events",
		"flowcontrol.apiserver", "networking", "node", "rbac.authorization", "resource", "scheduling", "storage":
		return false
	}
	return strings.Contains(k.Group, ".")
}

// StorageField returns a field by which an object asks for storage that goes when the object does, or "".
// That is a custom resource's storage size, storage class or claim template, or a StatefulSet's policy to delete its claims.
func (o Object) StorageField() string {
	if o.deletesClaims(whenDeleted) {
		return whenDeleted.String()
	}
	if !o.Kind().IsCustom() {
		return ""
	}
	return storageIn(PathOf("spec"), o["spec"]).String()
}

// DeletesClaimsWhenScaled reports whether the object is a StatefulSet that deletes the claims of the replicas that it gives up.
func (o Object) DeletesClaimsWhenScaled() bool { return o.deletesClaims(whenScaled) }

var (
	whenDeleted = PathOf("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
	whenScaled  = PathOf("spec", "persistentVolumeClaimRetentionPolicy", "whenScaled")
)

func (o Object) deletesClaims(policy Path) bool {
	return o.Kind() == (Kind{"apps", "StatefulSet"}) && o.Get(policy) == "Delete" && len(o.Items("spec", "volumeClaimTemplates")) > 0
}

var (
	storageKey   = regexp.MustCompile(`(?i)(claimtemplates?|claimspec|storage_?class(_?name)?|(storage|volume|disk|pvc)_?(size|capacity))$`)
	storageGroup = regexp.MustCompile(`(?i)storage|volume|persisten|disk|pvc`)
	byteSize     = regexp.MustCompile(`^[\d.]+ ?[KMGTP]i?B?$`)
)

func storageIn(path Path, value any) Path {
	if asksForStorage(path, value) {
		return path
	}
	if items, isList := value.([]any); isList {
		for _, item := range items {
			if found := storageIn(path, item); found != nil {
				return found
			}
		}
		return nil
	}
	steps, _ := Steps(value)
	for _, step := range steps {
		// An ephemeral volume goes with its pod in any case.
		if strings.HasPrefix(strings.ToLower(step.Name), "ephemeral") {
			continue
		}
		if found := storageIn(path.then(step), child(value, step)); found != nil {
			return found
		}
	}
	return nil
}

func asksForStorage(path Path, value any) bool {
	if steps, opens := Steps(value); value == nil || isEmpty(value) || opens && len(steps) == 0 {
		return false
	}
	key := path.Last()
	text, _ := value.(string)
	inGroup := len(path) > 1 && storageGroup.MatchString(path[len(path)-2].Name)
	isSizeOrClass := key == "size" || key == "capacity" || key == "class" || key == "className"
	return storageKey.MatchString(key) || inGroup && isSizeOrClass || storageGroup.MatchString(key) && byteSize.MatchString(text)
}
