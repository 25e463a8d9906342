package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/report"
)

// GuardCheck is "tf guard check". It judges as "tf plan" does, since it runs where
// plans are made, with those credentials.
type GuardCheck struct {
	Plan       string // a saved plan or its JSON; with none, a plan is made
	Format     string
	ShowValues bool
	Schema     string   // a schema export to compare with Plan, in place of the guards
	EngineArgs []string // flags for the engine
}

// Run carries out the command.
func (g GuardCheck) Run(call Call) error {
	write, isDocument := report.Formats[g.Format]
	if !isDocument && g.Format != "text" {
		return fmt.Errorf("there is no format %q; use text, json, sarif, markdown or github", g.Format)
	}
	call.showsValues = g.ShowValues
	r, err := g.judge(call)
	if err != nil {
		return err
	}
	r.Fallback = cmp.Or(r.Fallback, "passed, with no package to compare with a cluster")
	r.ShowValues = g.ShowValues
	if isDocument {
		err = write(r, call.Stdout)
	} else {
		err = r.WriteText(call.Stdout, call.colours(call.Stdout))
	}
	if r.Blocked() {
		return Refused
	}
	return err
}

func (g GuardCheck) judge(call Call) (report.Report, error) {
	switch {
	case g.Schema != "" && g.Plan == "":
		return report.Report{}, errors.New("-schema needs a PLAN.json to compare with")
	case g.Plan == "":
		return g.judgeFresh(call)
	}
	flags, _, err := engine.ParseFlags(g.EngineArgs)
	if err != nil {
		return report.Report{}, err
	}
	if planning := flags.Without("var", "var-file"); len(planning) > 0 {
		return report.Report{}, fmt.Errorf("-%s is for making a plan, and %s is made already", planning[0].Name, g.Plan)
	}
	if g.Schema != "" {
		return g.judgeSchema(call)
	}

	c, err := load(call, "")
	if err != nil {
		return report.Report{}, err
	}
	plan, err := c.readDocument(g.Plan)
	switch {
	case err != nil:
		return report.Report{}, err
	case !plan.IsJSON:
		return c.judgeSaved(plan, flags)
	case !plan.IsPlan:
		return report.Report{}, fmt.Errorf("%s is not the JSON of a plan; make that with tf show -json PLANFILE", plan.Name)
	}
	return c.judgeJSON(plan)
}

func (c *Context) readDocument(name string) (check.Document, error) {
	data, err := os.ReadFile(c.Dir.Abs(name))
	if err != nil {
		return check.Document{}, err
	}
	return check.ReadDocument(name, data)
}

func (g GuardCheck) judgeSchema(call Call) (report.Report, error) {
	c, err := locate(call)
	if err != nil {
		return report.Report{}, err
	}
	plan, planErr := c.readDocument(g.Plan)
	schema, schemaErr := c.readDocument(g.Schema)
	if err := cmp.Or(planErr, schemaErr); err != nil {
		return report.Report{}, err
	}
	return check.Schema(schema, plan)
}

// judgeFresh makes the plan that "tf plan" would, out of sight.
func (g GuardCheck) judgeFresh(call Call) (report.Report, error) {
	inv, err := engine.ReadInvocation(append([]string{"plan"}, g.EngineArgs...), call.Env.Get)
	if err != nil {
		return report.Report{}, err
	}
	flags, _, err := engine.ParseFlags(inv.Args)
	if err != nil {
		return report.Report{}, err
	}
	flags = flags.Without("out", "json", "json-into", "detailed-exitcode", "generate-config-out")
	if !call.colours(call.Stderr) {
		flags = flags.WithOn("no-color")
	}
	c, err := load(call, "")
	if err != nil {
		return report.Report{}, err
	}

	return c.judgeInSession(flags, func(s *session) (check.Request, error) {
		s.encryptPlan()
		if err := cmp.Or(s.requirePatches(), s.requireLocalRun(), s.prepareVariables(forShow)); err != nil {
			return check.Request{}, err
		}
		_, err := s.makePlan(onFailure, s.flags)
		return check.Request{Refreshed: flags.RefreshesAll()}, err
	})
}

func (c *Context) judgeSaved(plan check.Document, flags engine.Flags) (report.Report, error) {
	return c.judgeInSession(flags, func(s *session) (check.Request, error) {
		stamp, err := s.takePlan(plan.Name, plan.Bytes)
		if err == nil && stamp == nil {
			err = s.requirePatches() // only rules that apply can tell whether the plan lacks them
		}
		return check.Request{Saved: true, Stamp: stamp}, err
	})
}

// judgeInSession has prepare put a plan in the session's private file, and judges it.
func (c *Context) judgeInSession(flags engine.Flags, prepare func(*session) (check.Request, error)) (report.Report, error) {
	sweep(c.Call)
	var result check.Result
	err := c.inSession(flags.With("input", "false"), nil, func(s *session) error {
		request, err := prepare(s)
		if err == nil {
			result, err = s.verifyPlan(request)
		}
		return err
	})
	return result.Report, err
}

// judgeJSON works without an engine. The JSON carries no stamp, so the checks that compare
// with one have nothing to do. The configuration only places findings and resolves
// settings here, so rules that cannot apply are left for the plan's job to report.
func (c *Context) judgeJSON(document check.Document) (report.Report, error) {
	var result check.Result
	plan, err := check.DecodePlan(document.Bytes)
	if err == nil {
		request := check.Request{Plan: plan, Versions: document.Versions, Provider: c.installedProviderRow()}
		result, err = c.newVerifier("").Plan(context.Background(), request)
	}
	if err != nil {
		return report.Report{}, fmt.Errorf("%s: %w", document.Name, err)
	}
	return result.Report, nil
}
