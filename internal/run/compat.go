package run

import (
	"maps"
	"path"
	"slices"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/compat"
	"github.com/tapguard/tapguard/internal/versions"
)

// providerRow says how the UDS provider among some providers behaves, going by its binary.
// If there are several, such as a fork beside the original, the first address decides.
func (c *Context) providerRow(selection versions.Selection, addresses []string) compat.Row {
	for _, address := range addresses {
		if change.IsProvider(address) {
			return compat.InDirectory(selection.Directory(c.Dir, address), path.Base(address))
		}
	}
	return compat.Row{}
}

// installedProviderRow is providerRow where there is no plan yet. Without an
// engine or a lock file that can be read, no provider is installed either.
func (c *Context) installedProviderRow() compat.Row {
	release, err := c.findRelease()
	if err != nil {
		return compat.Row{}
	}
	selection, _ := versions.Select(c.Dir, "", release.Tofu())
	return c.providerRow(selection, slices.Concat(slices.Sorted(maps.Keys(selection.Locked)), selection.Overridden))
}
