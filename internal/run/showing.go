package run

import (
	"bytes"
	"fmt"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/versions"
)

// A shownPlan is the private plan, as the engine shows it.
type shownPlan struct {
	plan     check.Plan
	versions versions.Exact
}

// showPlan has the engine show the private plan, and decodes it, once for each plan.
func (s *session) showPlan() (*shownPlan, error) {
	if s.shown != nil {
		return s.shown, nil
	}
	text, err := s.showJSON(s.planPath())
	if err != nil {
		return nil, s.unlessInterrupted(err)
	}
	plan, err := check.DecodePlan(text)
	if err != nil {
		return nil, err
	}
	selection, err := versions.Select(s.Dir, s.planPath(), s.release.Tofu())
	if err != nil {
		return nil, err
	}
	s.shown = &shownPlan{plan, selection.For(text)}
	return s.shown, nil
}

// showState returns the engine's JSON for the stored state.
func (s *session) showState() ([]byte, error) {
	if file := s.flags.Value("state"); file != "" {
		return s.showJSON(file)
	}
	return s.showJSON()
}

// showJSON returns the engine's JSON for a file or, with none, for the state.
func (s *session) showJSON(file ...string) ([]byte, error) {
	var flags engine.Flags
	if s.release.ShowTakesVariables() {
		flags = s.flags.Only("var", "var-file")
	}
	cmd, err := s.command(flags.WithOn("json").WithOn("no-color").Line("show", file...))
	if err != nil {
		return nil, err
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	code, err := s.supervisor.Run(cmd)
	if err != nil {
		return nil, err
	}
	if code != 0 {
		return nil, fmt.Errorf("%s could not show it for the guards:\n%s", s.release.Product, bytes.TrimSpace(stderr.Bytes()))
	}
	// Warnings about the CLI configuration may come before the JSON, which is one line.
	out := stdout.Bytes()
	return out[bytes.LastIndex(out, []byte("\n{"))+1:], nil
}
