package run

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/internal/tfconfig"
)

// TapRender writes the configuration, with the rules applied, below the directory out.
func TapRender(call Call, out string) error {
	if out == "" {
		return errors.New("tap render needs -out=DIR")
	}
	c, err := loadPatched(call)
	if err != nil {
		return err
	}
	if err := c.Config.Render(out); err != nil {
		return fmt.Errorf("cannot render: %w", err)
	}
	for _, m := range c.Config.Modules {
		if dir := tfconfig.RenderedDir(m); dir != m.Dir {
			c.say(severityNone, fmt.Sprintf("%s is outside the working directory, and was written to %s", m.Dir, filepath.Join(out, dir)))
		}
	}
	for _, copied := range c.Config.Copies {
		c.say(severityNone, fmt.Sprintf("%s is patched for some of its calls only, and was written for %s to %s",
			copied.Home, strings.Join(copied.Calls, ", "), filepath.Join(out, copied.Dir)))
	}
	return nil
}
