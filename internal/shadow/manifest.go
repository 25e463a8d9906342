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
	Modules []map[string]json.RawMessage          `json:"Modules"`
	byKey   map[string]map[string]json.RawMessage // the same entries, by call path
	changed bool
}

func manifestPath(dir tfconfig.Dir) string { return dir.Data("modules", "modules.json") }

func readManifest(dir tfconfig.Dir) (*manifest, error) {
	m := new(manifest)
	data, err := os.ReadFile(manifestPath(dir))
	if errors.Is(err, os.ErrNotExist) || err == nil && len(data) == 0 {
		return m, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, m); err != nil {
		return nil, fmt.Errorf("reading %s: %w", manifestPath(dir), err)
	}
	m.byKey = map[string]map[string]json.RawMessage{}
	for _, entry := range m.Modules {
		m.byKey[stringField(entry["Key"])] = entry
	}
	return m, nil
}

// stringField decodes a field of an entry. It is "" for what is no string, which the engine will report.
func stringField(field json.RawMessage) string {
	var s string
	_ = json.Unmarshal(field, &s)
	return s
}

// makeRelative changes the entries that name module by its absolute path, and
// returns that path as they spelt it, or "" if there are none.
func (m *manifest) makeRelative(dir tfconfig.Dir, module string) (string, error) {
	spelt := ""
	for _, entry := range m.Modules {
		path := stringField(entry["Dir"])
		if !filepath.IsAbs(path) || filepath.Clean(path) != module {
			continue
		}
		relative, err := filepath.Rel(dir.Path, path)
		if err != nil {
			return "", err
		}
		entry["Dir"], err = json.Marshal(relative)
		if err != nil {
			return "", err
		}
		spelt = path
		m.changed = true
	}
	return spelt, nil
}

// redirect makes the engine load the given calls from module, an absolute path.
func (m *manifest) redirect(dir tfconfig.Dir, calls []string, module string) error {
	relative, err := filepath.Rel(dir.Path, module)
	if err != nil {
		return err
	}
	quoted, err := json.Marshal(relative)
	if err != nil {
		return err
	}
	for _, call := range calls {
		if entry, installed := m.byKey[call]; installed {
			entry["Dir"] = quoted
			m.changed = true
		}
	}
	return nil
}
