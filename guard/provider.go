package guard

import (
	"path"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// IsProvider reports whether a provider address, on any registry host or on none, may be the UDS
// provider's or a fork's: its type is "uds", or has that word in it, as in "acme/uds-fork".
// [IsPackage] has the last word on each resource.
func IsProvider(address string) bool {
	return slices.Contains(strings.Split(path.Base(strings.ToLower(address)), "-"), "uds")
}

// IsPackage reports whether a managed resource is a Zarf package of the UDS provider. A fork can
// have any address, so it is known by the resource's type and the names of its attributes.
func IsPackage(resourceType, provider string, attributes []string) bool {
	has := func(name string) bool { return slices.Contains(attributes, name) }
	identified := has("id") && has("name") && has("namespace") && has("source")
	zarfLike := has("architecture") || has("component") || has("optional_components")
	return resourceType == "uds_package" && (identified && zarfLike || providerMatches("defenseunicorns/uds", provider))
}

// isPackage is IsPackage for a resource in plan JSON, where an attribute may be in any of the objects.
func isPackage(mode tfjson.ResourceMode, resourceType, provider string, objects ...object) bool {
	if mode != tfjson.ManagedResourceMode {
		return false
	}
	var attributes []string
	for _, o := range objects {
		for name := range o {
			attributes = append(attributes, name)
		}
	}
	return IsPackage(resourceType, provider, attributes)
}

// ChangesPackage reports whether an entry of a plan's changes is about a package.
func ChangesPackage(rc *tfjson.ResourceChange) bool {
	if rc == nil || rc.Change == nil {
		return false
	}
	c := rc.Change
	return isPackage(rc.Mode, rc.Type, rc.ProviderName, asObject(c.Before), asObject(c.After), asObject(c.AfterUnknown))
}

// providerMatches reports whether address is source, which may leave out the host.
func providerMatches(source, address string) bool {
	return strings.HasSuffix("/"+strings.ToLower(address), "/"+strings.ToLower(source))
}
