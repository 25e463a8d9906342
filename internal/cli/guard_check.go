package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

func guardCheck(a *app, flags *flag.FlagSet) func([]string) error {
	format := flags.String("format", "text", "`FORMAT` of the report: text, json, sarif, markdown or github")
	schema := flags.String("schema", "", "only say whether this `SCHEMA.json` belongs to PLAN.json")
	engineFlags := variableFlags(flags)
	engineFlags.pass(flags, "target", "with no plan given, plan only this `ADDRESS`")
	engineFlags.pass(flags, "replace", "with no plan given, plan to replace this `ADDRESS`")
	engineFlags.passBool(flags, "destroy", "with no plan given, plan to destroy everything")
	engineFlags.passBool(flags, "refresh", "with no plan given, -refresh=false skips the refresh")
	engineFlags.passBool(flags, "refresh-only", "with no plan given, plan a refresh alone")

	return func(operands []string) error {
		write, known := report.Formats[*format]
		if !known && *format != "text" {
			return fmt.Errorf("there is no format %q; use text, json, sarif, markdown or github", *format)
		}
		r, err := a.check(operands, *schema, engineFlags.words)
		if err != nil {
			return err
		}
		r.Fallback = cmp.Or(r.Fallback, "passed, with no package to compare with a cluster")
		if known {
			err = write(r, os.Stdout)
		} else {
			err = r.WriteText(os.Stdout, a.colours(os.Stdout))
		}
		if r.Blocked() {
			return exitRefused
		}
		return err
	}
}

// check judges as "tf plan" does, since it runs where plans are made, with those credentials.
func (a *app) check(operands []string, schemaFile string, words []string) (report.Report, error) {
	if len(operands) == 0 {
		if schemaFile != "" {
			return report.Report{}, errors.New("-schema needs a PLAN.json to compare with")
		}
		return a.checkFresh(words)
	}
	flags, _, err := engine.ParseFlags(words)
	if planning := flags.Without("var", "var-file"); err == nil && len(planning) > 0 {
		err = fmt.Errorf("-%s is for making a plan, and %s is made already", planning[0].Name, operands[0])
	}
	if err != nil {
		return report.Report{}, err
	}
	dir, err := a.workdir()
	if err != nil {
		return report.Report{}, err
	}
	plan, err := readDocument(dir, operands[0])
	switch {
	case err != nil:
		return report.Report{}, err
	case schemaFile != "":
		schema, err := readDocument(dir, schemaFile)
		if err != nil {
			return report.Report{}, err
		}
		return check.Schema(schema, plan)
	case !plan.IsJSON:
		return a.checkSaved(plan, flags)
	case !plan.IsPlan:
		return report.Report{}, fmt.Errorf("%s is not the JSON of a plan; make that with tf show -json PLANFILE", plan.Name)
	}
	return a.checkJSON(dir, plan)
}

func readDocument(dir tfconfig.Dir, name string) (check.Document, error) {
	data, err := os.ReadFile(dir.Abs(name))
	if err != nil {
		return check.Document{}, err
	}
	return check.ReadDocument(name, data)
}

// checkFresh makes the plan that "tf plan" would, out of sight.
func (a *app) checkFresh(words []string) (report.Report, error) {
	inv, err := engine.ReadInvocation(append([]string{"plan"}, words...), os.Getenv)
	if err != nil {
		return report.Report{}, err
	}
	flags, _, err := engine.ParseFlags(inv.Args)
	if err != nil {
		return report.Report{}, err
	}
	flags = flags.Without("out", "json", "detailed-exitcode", "generate-config-out").With("input", "false")
	if !a.colours(os.Stderr) {
		flags = flags.WithOn("no-color")
	}
	return a.checkIn(flags, func(s *session) (check.Request, error) {
		if err := cmp.Or(a.diagnose(s.cfg, s.ruleDiags), s.checkRunsLocally(), s.prepareVariables(forShow)); err != nil {
			return check.Request{}, err
		}
		_, err := s.makePlan(onFailure, s.flags)
		return check.Request{Refreshed: !flags.Off("refresh")}, err
	})
}

func (a *app) checkSaved(plan check.Document, flags engine.Flags) (report.Report, error) {
	return a.checkIn(flags.With("input", "false"), func(s *session) (check.Request, error) {
		stamp, err := s.adoptPlan(plan.Name, plan.Bytes)
		if err == nil && stamp == nil {
			err = a.diagnose(s.cfg, s.ruleDiags) // only sound rules tell whether the plan lacks them
		}
		return check.Request{Saved: true, Stamp: stamp}, err
	})
}

// checkIn has prepare put a plan in the session's private file, and judges it.
func (a *app) checkIn(flags engine.Flags, prepare func(*session) (check.Request, error)) (report.Report, error) {
	a.sweep()
	p, err := a.load("")
	if err != nil {
		return report.Report{}, err
	}
	var result check.Result
	err = p.inSession(flags, nil, func(s *session) error {
		request, err := prepare(s)
		if err == nil {
			result, err = s.verifyPlan(request)
		}
		return err
	})
	return result.Report, err
}

// checkJSON needs no engine. The JSON carries no stamp, so the checks that compare with one have nothing to do.
func (a *app) checkJSON(dir tfconfig.Dir, plan check.Document) (report.Report, error) {
	rules := tfconfig.ReadRules(dir.Path)
	// The configuration only places findings and resolves settings, so faults in it are the plan job's business.
	cfg, _ := tfconfig.Load(rules, true)
	guards, diags := check.ParsePolicy(rules.Files)
	if err := a.diagnose(cfg, rules.Diags.Extend(diags)); err != nil {
		return report.Report{}, err
	}
	result, err := newVerifier(dir, cfg, guards).Plan(context.Background(), check.Request{PlanJSON: plan.Bytes, Versions: plan.Versions})
	if err != nil {
		return report.Report{}, fmt.Errorf("%s: %w", plan.Name, err)
	}
	return result.Report, nil
}
