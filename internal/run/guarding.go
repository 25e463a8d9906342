package run

import (
	"context"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/report"
)

func (c *Context) newVerifier(privateDir string) *check.Verifier {
	options := check.Options{Config: c.Config, Policy: c.Policy, Workspace: c.Dir.Workspace, Dir: c.Dir.Path, Getenv: c.Env.Get, PrivateDir: privateDir}
	options.ShowsValues = c.showsValues
	if isTerminal(c.Stderr) {
		options.Progress = c.Stderr
	}
	return check.NewVerifier(options)
}

// verifyPlan runs the guards on the private plan file.
func (s *session) verifyPlan(request check.Request) (check.Result, error) {
	if !request.Saved && !s.guarded() {
		stamp, err := s.verifier.BlankStamp()
		return check.Result{Stamp: stamp}, s.unlessInterrupted(err)
	}
	shown, err := s.showPlan()
	if err != nil {
		return check.Result{}, err
	}
	request.Plan = shown.plan
	request.Versions = shown.versions
	request.Provider = shown.provider
	request.Hosted = s.willHost
	request.Targeted = len(s.flags.Only("target", "target-file", "exclude", "exclude-file")) > 0
	if s.flags.On("destroy") {
		request.ShowState = s.showState
	}
	result, err := s.verifier.Plan(s.supervisor.Context(), request)
	s.hosting.briefing = result.Briefing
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
		return next()
	}
	if err := s.report(result.Report); err != nil {
		return err
	}
	return next()
}

// unlessInterrupted returns err, or the interruption if there was one. A read
// that a signal cut short must not pass for a finding.
func (s *session) unlessInterrupted(err error) error {
	if cause := context.Cause(s.supervisor.Context()); cause != nil {
		return cause
	}
	return err
}

// report prints what the guards found, and fails if they refuse. The decision
// stands whether or not it can be printed.
func (s *session) report(r report.Report) error {
	module := s.release.Program() + ".ui"
	if s.flags.On("json") {
		_ = r.WriteEvents(s.Stdout, module)
	} else {
		_ = r.WriteLog(s.Stderr, s.colours(s.Stderr))
	}
	if s.events != nil {
		_ = r.WriteEvents(s.events, module)
	}
	if !r.Blocked() {
		return nil
	}
	if s.Env.Get("GITHUB_ACTIONS") == "true" {
		if err := r.WriteActions(s.Stderr, s.Env.Get("GITHUB_STEP_SUMMARY")); err != nil {
			s.say(severityWarning, "writing the job summary: "+err.Error())
		}
	}
	return Refused
}

// reportRefusal is report for a second look, which repeats no warning.
func (s *session) reportRefusal(r report.Report) error {
	if !r.Blocked() {
		return nil
	}
	return s.report(r)
}
