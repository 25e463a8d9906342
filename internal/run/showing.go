package run

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/compat"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/host"
	"github.com/tapguard/tapguard/internal/versions"
)

// A shownPlan is the private plan, as the engine shows it.
type shownPlan struct {
	plan     check.Plan
	versions versions.Exact
	provider compat.Row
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
	exact := selection.For(text)
	s.shown = &shownPlan{plan, exact, s.providerRow(selection, slices.Sorted(maps.Keys(exact)))}
	return s.shown, nil
}

// showState returns the engine's JSON for the stored state.
func (s *session) showState() ([]byte, error) {
	local := s.localState(s.flags)
	switch {
	case local != nil && !hasContent(s.Dir.Abs(local.Read)):
		return []byte(`{"format_version":"1.0"}`), nil // The engine shows an empty state so, but fails on a -state that is empty.
	case s.flags.Value("state") != "":
		return s.showJSON(s.flags.Value("state"))
	}
	return s.showJSON()
}

// hasContent is false only for a file that is known to be missing or empty.
func hasContent(path string) bool {
	info, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist) && (err != nil || info.Size() > 0)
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
	job := host.Job{Providers: s.hosting.UDSProviders(), ReadsOnly: true, SchemasOnly: true}
	code, err := s.hosted(job, cmd, s.supervisor.Run)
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
