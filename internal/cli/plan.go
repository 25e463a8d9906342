package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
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
		if stamp, stampErr := check.BlankStamp(); stampErr == nil && errors.Is(err, exitFailed) {
			_ = s.savePlan(out, stamp) // there may be none, and the plan's own error matters more
		}
		return err
	}
	stamp, err := s.guardPlan(check.Request{Refreshed: !s.flags.Off("refresh")}, s.report)
	if err == nil {
		err = s.savePlan(out, stamp)
	}
	if err != nil {
		s.removePlan(out)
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

// savePlan stamps the private plan and copies it to out, which may be a link or
// a device. With no out it does nothing.
func (s *session) savePlan(out string, stamp []byte) error {
	if out == "" {
		return nil
	}
	plan, err := engine.Stamped(s.planPath(), stamp)
	if err == nil {
		err = os.WriteFile(s.dir.Abs(out), plan, 0o666) // the engine's mode, under the user's umask
	}
	if err != nil {
		return fmt.Errorf("writing the plan file: %w", err)
	}
	return nil
}

// removePlan removes an older plan at out, which would be taken for this one.
func (s *session) removePlan(out string) {
	if info, err := os.Lstat(s.dir.Abs(out)); err != nil || !info.Mode().IsRegular() {
		return
	}
	if err := os.Remove(s.dir.Abs(out)); err != nil {
		s.say(severityWarning, "an older plan is still in place: "+err.Error())
	}
}
