package shadow

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// A manifest is modules.json, where the engine looks up each module's
// directory. An absolute one, which an absolute TF_DATA_DIR gives, would lead
// the engine out of the shadow and past the patched files.
type manifest struct {
	Modules []map[string]json.RawMessage `json:"Modules"`
	changed bool
}

func manifestPath(dir tfconfig.Dir) string { return dir.Data("modules", "modules.json") }

func readManifest(dir tfconfig.Dir) (*manifest, error) {
	m := new(manifest)
	data, err := os.ReadFile(manifestPath(dir))
	if errors.Is(err, os.ErrNotExist) || err == nil && len(data) == 0 {
		return m, nil
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("reading %s: %w", manifestPath(dir), err)
	}
	return m, nil
}

// makeRelative changes the entries that name module by its absolute path, and
// returns that path as they spelt it, or "" if there are none.
func (m *manifest) makeRelative(dir tfconfig.Dir, module string) (string, error) {
	spelt := ""
	for _, entry := range m.Modules {
		var path string
		if json.Unmarshal(entry["Dir"], &path) != nil || !filepath.IsAbs(path) || filepath.Clean(path) != module {
			continue
		}
		relative, err := filepath.Rel(dir.Path, path)
		if err != nil {
			return "", err
		}
		if entry["Dir"], err = json.Marshal(relative); err != nil {
			return "", err
		}
		spelt, m.changed = path, true
	}
	return spelt, nil
}
