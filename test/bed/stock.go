package bed

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// stockProviders are HashiCorp's providers that work on files and run programs.
var stockProviders = map[string]string{"archive": "2.8.0", "external": "2.4.0", "local": "2.9.0"}

// MirrorStock adds hashicorp/archive, external and local to the filesystem
// mirror whose root is dir, for both engines. They come from conda-forge.
func MirrorStock(dir string) error {
	for name, version := range stockProviders {
		pkg := "terraform-provider-" + name
		file := filepath.Join("hashicorp", name, version, runtime.GOOS+"_"+runtime.GOARCH, fmt.Sprintf("%s_v%s", pkg, version))
		// The package keeps the provider beside bin, and not in it.
		p := program{file: filepath.Join("../plugins/registry.terraform.io", file), pkg: pkg, pinned: version, accepts: version}
		installed, err := once(pkg, func() (string, error) { return p.install(Path(".tools")) })
		if err != nil {
			return err
		}
		for _, host := range []string{"registry.opentofu.org", "registry.terraform.io"} {
			link := filepath.Join(dir, host, file)
			if err := os.MkdirAll(filepath.Dir(link), 0o750); err != nil {
				return err
			}
			if err := os.Symlink(installed, link); err != nil && !os.IsExist(err) {
				return err
			}
		}
	}
	return nil
}
