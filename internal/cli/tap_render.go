package cli

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

func tapRender(a *app, flags *flag.FlagSet) func([]string) error {
	out := flags.String("out", "", "write the files below `DIR` (required)")
	return func([]string) error {
		if *out == "" {
			return errors.New("tap render needs -out=DIR")
		}
		cfg, err := a.loadWithoutEngine()
		if err != nil {
			return err
		}
		if err := cfg.Render(*out); err != nil {
			return fmt.Errorf("cannot render: %w", err)
		}
		for _, m := range cfg.Modules {
			if dir := tfconfig.RenderedDir(m); dir != m.Dir {
				a.say(severityNone, fmt.Sprintf("%s is outside the working directory, and was written to %s", m.Dir, filepath.Join(*out, dir)))
			}
		}
		return nil
	}
}
