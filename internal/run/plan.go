package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/verdict"
)

// Plan carries out "plan". It plans into the private file, and saves that only once the guards pass.
func Plan(call Call) error { return manage(call, (*session).plan) }

func (s *session) plan() error {
	s.announce()
	out := s.flags.Value("out")
	if out == "" && !s.guarded() {
		return status(s.runPatched(toUser, s.flags.Line("plan")))
	}
	if out == "" {
		s.encryptPlan()
	}
	if err := s.prepareVariables(forShow); err != nil {
		return err
	}

	changes, err := s.makePlan(toUser, s.flags.Without("out", "detailed-exitcode"))
	if errors.Is(err, Failed) {
		s.saveFailedPlan(out)
	}
	if err != nil {
		return err
	}
	stamp, err := s.guardPlan(check.Request{Refreshed: s.flags.RefreshesAll()}, s.report)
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
	s.printFooter(out)
	if s.flags.On("detailed-exitcode") {
		return Changes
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
		err = os.WriteFile(s.Dir.Abs(out), plan, 0o666) // the engine's mode, under the user's umask
	}
	if err != nil {
		return fmt.Errorf("writing the plan file: %w", err)
	}
	return nil
}

// saveFailedPlan does as the engine, which saves a failed plan to be shown but never applied.
func (s *session) saveFailedPlan(out string) {
	stamp, err := s.verifier.BlankStamp()
	if err == nil {
		_ = s.savePlan(out, stamp) // there may be none, and the plan's own error matters more
	}
}

// removePlan removes an older plan at out, which would be taken for this one.
func (s *session) removePlan(out string) {
	if info, err := os.Lstat(s.Dir.Abs(out)); err != nil || !info.Mode().IsRegular() {
		return
	}
	if err := os.Remove(s.Dir.Abs(out)); err != nil {
		s.say(severityWarning, "an older plan is still in place: "+err.Error())
	}
}

func (s *session) printFooter(out string) {
	if s.flags.On("json") || s.Env.Get("TF_IN_AUTOMATION") != "" {
		return
	}
	generated := s.flags.Value("generate-config-out")
	if !exists(s.Dir.Abs(generated)) {
		generated = ""
	}
	s.dialog().Footer(out, generated)
	if out != "" && s.guarded() {
		s.adviseApply(out)
	}
}

// adviseApply follows the footer, whose own advice is to apply the plan with the bare engine.
func (s *session) adviseApply(out string) {
	program := s.release.Program()
	if filepath.Base(s.Argv[0]) == program {
		return // tf is installed under the engine's name, so that advice is right
	}
	words := []string{"tf"}
	for _, word := range engine.WithChdir(s.Invocation.Chdir, []string{"apply", out}) {
		words = append(words, verdict.ShellWord(word))
	}
	command := strings.Join(words, " ")
	s.say(severityHint, fmt.Sprintf("\"%s apply\" would skip the guards; apply this plan with:\n    %s", program, command))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
