package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

// A reuse says which later step needs the variables again.
type reuse int

const (
	forShow       reuse = iota // it needs the early ones
	forApply                   // those, and the ephemeral ones
	forSecondPlan              // all of them
	forSavedPlan               // the early ones, and no plan will ask for the others
)

func (r reuse) needs(v tfconfig.Variable) bool {
	return v.Early || r == forApply && v.Ephemeral || r == forSecondPlan
}

// prepareVariables sees to it that each step gets the values that the first one
// does. What only the plan needs is left for the engine to ask.
func (s *session) prepareVariables(again reuse) error {
	if err := s.keepVarFiles(); err != nil {
		return err
	}
	if again != forSecondPlan && !s.Config.Index.MayNeedVariablesAgain(s.Env) {
		return nil
	}
	declared := s.Config.Index.Variables(s.Env)
	given, readable := s.Dir.GivenValues(s.flags)
	if !readable {
		return nil // the engine says why
	}
	if !s.release.ApplyTakesVariables() {
		// Then the environment is the one way to get a passphrase to the apply.
		for name, value := range given {
			if declared[name].Early {
				s.setVariable(name, value)
			}
		}
	}

	missing := given.Missing(declared)
	if again == forSavedPlan {
		missing = slices.DeleteFunc(missing, func(v tfconfig.Variable) bool { return !v.Early })
	}
	if !s.mayAsk() || !slices.ContainsFunc(missing, again.needs) {
		return nil
	}
	return s.askFor(missing)
}

func (s *session) askFor(variables []tfconfig.Variable) error {
	for _, v := range variables {
		q := engine.Question{Query: "var." + v.Name, Description: v.Description, Secret: v.Sensitive || v.Ephemeral && s.release.Tofu()}
		if v.Ephemeral {
			q.Query += " (ephemeral)"
		}
		answer, err := s.dialog().Ask(s.supervisor.Context(), q)
		if err != nil {
			return fmt.Errorf("no value for required variable %q: %w", v.Name, err)
		}
		s.setVariable(v.Name, answer)
	}
	return nil
}

func (s *session) setVariable(name, value string) {
	s.engineEnv = s.engineEnv.With(tfconfig.VariablePrefix + name + "=" + value)
}

func (s *session) mayAsk() bool {
	input, err := strconv.ParseBool(s.Env.Get("TF_INPUT"))
	return (err != nil || input) && !s.flags.Off("input") && !s.flags.On("json")
}

// keepVarFiles copies the variable files that can be read only once, such as
// -var-file=<(sops -d secrets.tfvars), into the private directory.
func (s *session) keepVarFiles() error {
	for i, flag := range s.flags {
		if flag.Name != "var-file" {
			continue
		}
		path := s.Dir.Abs(flag.Value)
		if !readableOnce(path) {
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		s.flags[i].Value = s.private.Join(fmt.Sprintf("vars-%d-%s", i, filepath.Base(path)))
		if err := os.WriteFile(s.flags[i].Value, text, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// readableOnce reports whether path is a pipe, a device, or one of tf's own descriptors.
func readableOnce(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || filepath.Dir(path) == "/dev/fd" || path == "/dev/stdin"
}
