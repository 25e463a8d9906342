package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tapguard/tapguard/internal/process"
)

// loanVariable holds the loan, as JSON.
const loanVariable = "TAPGUARD_LENT"

// A loan records what [Env.Lend] did, so that it can be undone.
type loan struct {
	Lender  int    // the process id of the tf that made it
	Private string // the run's private directory
	Lent    Env    // the settings that were made
	Own     Env    // the user's own settings of those variables
}

// links is the directory that is put first on PATH.
func (l loan) links() string { return filepath.Join(l.Private, "bin") }

// programs are the names under which the engines are installed.
var programs = []string{"tofu", "terraform"}

func (e Env) loan() (loan, bool) {
	var l loan
	err := json.Unmarshal([]byte(e.Get(loanVariable)), &l)
	return l, err == nil
}

// Lend returns the environment with settings that are meant for one engine alone.
//
// A provisioner inherits its engine's environment, and may start another engine
// on another configuration. So links named after the engines are made in the
// run's private directory, and put first on PATH. They lead to tf, which takes
// the settings back in [Reclaim].
func (e Env) Lend(private string, settings ...string) (Env, error) {
	l, lending := e.loan()
	if !lending {
		l.Lender, l.Private = os.Getpid(), private
		if err := e.linkEngines(l.links()); err != nil {
			return nil, err
		}
		e = e.With("PATH=" + l.links() + string(filepath.ListSeparator) + e.Get("PATH"))
	}
	for _, setting := range settings {
		name := nameOf(setting)
		_, lentAlready := l.Lent.Lookup(name)
		if value, set := e.Lookup(name); set && !lentAlready {
			l.Own = l.Own.With(name + "=" + value)
		}
		l.Lent = l.Lent.With(setting)
	}
	text, err := json.Marshal(l)
	return e.With(settings...).With(loanVariable + "=" + string(text)), err
}

// linkEngines links tf under the name of each engine that PATH has.
func (e Env) linkEngines(links string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(links, 0o700); err != nil {
		return err
	}
	for _, name := range programs {
		if e.lookPath(name) == "" {
			continue
		}
		if err := os.Symlink(self, filepath.Join(links, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// lookPath returns the first program of that name on PATH, or "".
func (e Env) lookPath(name string) string {
	for _, path := range e.candidates(name) {
		if _, err := exec.LookPath(path); err == nil {
			return path
		}
	}
	return ""
}

// Reclaim returns the user's own environment to a tf that was started below an
// engine with lent settings. argv includes the name that tf was started by. If
// that is an engine's name, Reclaim replaces tf with the program that was meant.
func Reclaim(argv []string, env Env) (Env, error) {
	l, lending := env.loan()
	if !lending {
		return env, nil
	}
	name := filepath.Base(argv[0])
	if !slices.Contains(programs, name) {
		return l.undo(env), nil
	}

	// With no engine above it yet, this is the step that the settings are for.
	// It comes here when the engine is a script that calls the real one by name.
	if process.WrappedBy(os.Getpid(), l.Lender, IsWhole) {
		e, err := Find(env.With(chosenVariable + "=" + name))
		if err != nil {
			return nil, err
		}
		return nil, e.Exec(argv, env)
	}

	env = l.undo(env)
	path := env.lookPath(name)
	if path == "" {
		return nil, fmt.Errorf("%s is not on PATH", name)
	}
	return nil, fmt.Errorf("starting %s: %w", path, syscall.Exec(path, argv, env))
}

// Unlent returns an engine's environment without what was lent to it.
func (e Env) Unlent() Env {
	if l, lending := e.loan(); lending {
		return l.undo(e)
	}
	return e
}

// undo takes back the lent settings, but leaves those that a script has changed since.
func (l loan) undo(env Env) Env {
	for _, setting := range l.Lent {
		if !slices.Contains(env, setting) {
			continue
		}
		name := nameOf(setting)
		env = env.Without(name)
		if value, set := l.Own.Lookup(name); set {
			env = env.With(name + "=" + value)
		}
	}
	path := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool { return dir == l.links() })
	return env.Without(loanVariable).With("PATH=" + strings.Join(path, string(filepath.ListSeparator)))
}
