package versions

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// RequireAlone makes the empty directory at path a configuration that requires one
// provider and has nothing else. It uses the providers that init installed for dir.
func RequireAlone(path string, dir tfconfig.Dir, s Selection, source string) error {
	quoted, err := json.Marshal(source)
	if err != nil {
		return err
	}
	config := fmt.Appendf(nil, `{"terraform": {"required_providers": {"alone": {"source": %s}}}}`, quoted)

	alone := tfconfig.Dir{Path: path}
	return errors.Join(
		os.WriteFile(alone.Abs("main.tf.json"), config, 0o600),
		os.WriteFile(alone.LockFile(), s.Lock, 0o600),
		os.Mkdir(alone.Data(), 0o700),
		os.Symlink(dir.Data("providers"), alone.Data("providers")),
	)
}
