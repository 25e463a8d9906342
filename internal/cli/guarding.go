package cli

import (
	"context"
	"os"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/versions"
)

func newVerifier(dir tfconfig.Dir, cfg *tfconfig.Config, guards check.Policy) *check.Verifier {
	options := check.Options{Config: cfg, Policy: guards, Workspace: dir.Workspace()}
	if isTerminal(os.Stderr) {
		options.Progress = os.Stderr
	}
	return check.NewVerifier(options)
}

// verifyPlan runs the guards on the private plan file.
func (s *session) verifyPlan(request check.Request) (check.Result, error) {
	if !request.Saved && !s.guarded() {
		stamp, err := check.BlankStamp()
		return check.Result{Stamp: stamp}, s.unlessInterrupted(err)
	}
	if s.shown == nil {
		var err error
		if s.shown, err = s.showJSON(s.planPath()); err != nil {
			return check.Result{}, s.unlessInterrupted(err)
		}
	}
	selection, err := versions.Select(s.dir, s.planPath(), s.release.Tofu())
	if err != nil {
		return check.Result{}, err
	}
	request.PlanJSON, request.Versions = s.shown, selection.For(s.shown)
	if s.flags.On("destroy") {
		request.ShowState = s.showState
	}
	result, err := s.verifier.Plan(s.supervisor.Context(), request)
	return result, s.unlessInterrupted(err)
}

// guardPlan is verifyPlan, with the report given to tell. It returns the stamp.
func (s *session) guardPlan(request check.Request, tell func(report.Report) error) ([]byte, error) {
	result, err := s.verifyPlan(request)
	if err != nil {
		return nil, err
	}
	return result.Stamp, tell(result.Report)
}

// afterGuards calls next, the first step that the user sees, if the guards pass.
func (s *session) afterGuards(request check.Request, next func() error) error {
	result, err := s.verifyPlan(request)
	if err != nil {
		return err
	}
	if s.flags.On("json") && !result.Report.Blocked() {
		// An event stream starts with the engine's version, so warnings wait.
		defer s.report(result.Report) //nolint:errcheck // it is no refusal
	} else if err := s.report(result.Report); err != nil {
		return err
	}
	return next()
}

// unlessInterrupted keeps reads that a signal cut short from passing for findings.
func (s *session) unlessInterrupted(err error) error {
	if cause := context.Cause(s.supervisor.Context()); cause != nil {
		return cause
	}
	return err
}

// report prints what the guards found, and fails if they refuse. The decision
// stands whether or not it can be printed.
func (s *session) report(r report.Report) error {
	if s.flags.On("json") {
		_ = r.WriteEvents(os.Stdout, s.release.Program()+".ui")
	} else {
		_ = r.WriteText(os.Stderr, s.colours(os.Stderr))
	}
	if !r.Blocked() {
		return nil
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		if err := r.WriteActions(os.Stderr, os.Getenv("GITHUB_STEP_SUMMARY")); err != nil {
			s.say(severityWarning, "writing the job summary: "+err.Error())
		}
	}
	return exitRefused
}

// reportRefusal is report for a second look, which repeats no warning.
func (s *session) reportRefusal(r report.Report) error {
	if !r.Blocked() {
		return nil
	}
	return s.report(r)
}
