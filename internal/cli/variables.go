package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tapguard/tapguard/internal/dialog"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/variables"
)

// A reuse says which later step needs the variables again.
type reuse int

const (
	forShow       reuse = iota // those that open an encrypted plan
	forApply                   // those, and ephemeral ones
	forSecondPlan              // all
	forSavedPlan               // as forShow, and no plan will ask for the rest
)

func (r reuse) needs(v variables.Variable) bool {
	return v.Unlocks || r == forApply && v.Ephemeral || r == forSecondPlan
}

// prepareVariables sees to it that each step gets the values that the first one
// does. What only the plan needs is left for the engine to ask.
func (s *session) prepareVariables(again reuse) error {
	if err := s.keepVarFiles(); err != nil {
		return err
	}
	if len(s.cfg.Modules) == 0 || again != forSecondPlan && !variables.Any(s.cfg.Modules[0]) {
		return nil
	}
	declared := variables.Declared(s.cfg.Modules[0])
	given, ok := variables.Given(s.dir, s.flags)
	if !ok {
		return nil
	}
	if !s.release.ApplyTakesVariables() {
		// Then the environment is the one way to get a passphrase to the apply.
		for name, value := range given {
			if declared[name].Unlocks {
				s.env = engine.With(s.env, variables.EnvPrefix+name+"="+value)
			}
		}
	}

	missing := given.Missing(declared)
	if again == forSavedPlan {
		missing = slices.DeleteFunc(missing, func(v variables.Variable) bool { return !v.Unlocks })
	}
	if !s.mayAsk() || !slices.ContainsFunc(missing, again.needs) {
		return nil
	}
	for _, v := range missing {
		q := dialog.Question{Query: "var." + v.Name, Description: v.Description, Secret: v.Sensitive || v.Ephemeral && s.release.Tofu()}
		if v.Ephemeral {
			q.Query += " (ephemeral)"
		}
		answer, err := s.dialog().Ask(s.supervisor.Context(), q)
		if err != nil {
			return fmt.Errorf("no value for required variable %q: %w", v.Name, err)
		}
		s.env = engine.With(s.env, variables.EnvPrefix+v.Name+"="+answer)
	}
	return nil
}

func (s *session) mayAsk() bool {
	input, err := strconv.ParseBool(os.Getenv("TF_INPUT"))
	return (err != nil || input) && !s.flags.Off("input") && !s.flags.On("json")
}

// keepVarFiles copies the variable files that can be read only once, such as
// -var-file=<(sops -d secrets.tfvars), into the private directory.
func (s *session) keepVarFiles() error {
	for i, flag := range s.flags {
		if flag.Name != "var-file" {
			continue
		}
		path := s.dir.Abs(flag.Value)
		if info, err := os.Stat(path); err != nil || info.IsDir() || info.Mode().IsRegular() && filepath.Dir(path) != "/dev/fd" && path != "/dev/stdin" {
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
