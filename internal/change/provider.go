package change

import (
	"path"
	"slices"
	"strings"
)

const resourceType = "uds_package"

// IsProvider reports whether a provider address, on any registry host or on none, may be the UDS
// provider's or a fork's: its type is "uds", or has that word in it, as in "acme/uds-fork".
// [IsPackage] has the last word on each resource.
func IsProvider(address string) bool {
	return slices.Contains(strings.Split(path.Base(strings.ToLower(address)), "-"), "uds")
}

// IsPackage reports whether a managed resource is a Zarf package of the UDS provider. A fork can
// have any address, so it is known by the resource's type and the names of its attributes.
func IsPackage(typeName, provider string, attributes []string) bool {
	has := func(name string) bool { return slices.Contains(attributes, name) }
	identified := has("id") && has("name") && has("namespace") && has("source")
	zarfLike := has("architecture") || has("component") || has("optional_components")
	return typeName == resourceType && (identified && zarfLike || ProviderMatches("defenseunicorns/uds", provider))
}

// ProviderMatches reports whether address is the provider that source names, which may leave out the host.
func ProviderMatches(source, address string) bool {
	return strings.HasSuffix("/"+strings.ToLower(address), "/"+strings.ToLower(source))
}
