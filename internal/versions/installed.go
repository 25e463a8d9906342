package versions

import (
	"runtime"
	"slices"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// Directory returns the directory from which the engine starts a provider. It
// is empty for a provider that is not installed, or that is running already.
func (s Selection) Directory(dir tfconfig.Dir, address string) string {
	version := s.Locked[address]
	switch {
	case slices.Contains(s.Reattached, address):
		return ""
	case s.directories[address] != "":
		return dir.Abs(s.directories[address])
	case version == nil:
		return ""
	}
	return dir.Data("providers", address, *version, runtime.GOOS+"_"+runtime.GOARCH)
}
