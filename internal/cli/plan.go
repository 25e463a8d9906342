package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/planfile"
	"github.com/tapguard/tapguard/internal/verify"
)

// plan plans into the private file, and saves it only once the guards pass.
func (s *session) plan() error {
	s.announce()
	out := s.flags.Value("out")
	if out == "" && !s.guarded() {
		return status(s.runPatched(toUser, s.flags.Line("plan")))
	}
	if err := s.prepareVariables(forShow); err != nil {
		return err
	}

	changes, err := s.makePlan(toUser, s.flags.Without("out", "detailed-exitcode"))
	if err != nil {
		// The engine saves a failed plan too, to be shown but never applied.
		if _, statErr := os.Stat(s.planPath()); statErr == nil && out != "" && errors.Is(err, exitFailed) {
			_ = s.savePlan(out) // the plan's own error matters more
		}
		return err
	}
	stamp, err := s.guardPlan(verify.Request{Refreshed: !s.flags.Off("refresh")}, s.report)
	if err == nil && out != "" {
		if err = planfile.WriteStamp(s.planPath(), stamp); err == nil {
			err = s.savePlan(out)
		}
	}
	if err != nil {
		// An older plan in that place would be taken for this one.
		if info, statErr := os.Lstat(s.dir.Abs(out)); out != "" && statErr == nil && info.Mode().IsRegular() {
			if err := os.Remove(s.dir.Abs(out)); err != nil {
				s.say(severityWarning, "an older plan is still in place: "+err.Error())
			}
		}
		return err
	}

	if !changes {
		return nil
	}
	if !s.flags.On("json") && os.Getenv("TF_IN_AUTOMATION") == "" {
		generated := s.flags.Value("generate-config-out")
		if _, err := os.Stat(s.dir.Abs(generated)); err != nil {
			generated = ""
		}
		s.dialog().Footer(out, generated)
	}
	if s.flags.On("detailed-exitcode") {
		return exitChanges
	}
	return nil
}

// savePlan copies the private plan to out, which may be a link or a device.
func (s *session) savePlan(out string) error {
	plan, err := os.ReadFile(s.planPath())
	if err == nil {
		err = os.WriteFile(s.dir.Abs(out), plan, 0o666) //nolint:gosec // the engine's mode, under the user's umask
	}
	if err != nil {
		return fmt.Errorf("writing the plan file: %w", err)
	}
	return nil
}
