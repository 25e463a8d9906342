package engine

import (
	"fmt"
	"slices"
)

// A Step is one of the engine commands into which tf splits an apply.
type Step uint8

// The steps. Variables are given to Plan by their route, and to the other
// steps by what the engine's version accepts.
const (
	PlanStep Step = 1 << iota
	ApplyStep
)

type route struct {
	steps  Step     // none for a flag that tf acts on itself
	valued bool     // takes a value, which may be the next argument
	view   bool     // accepted anywhere on the line
	only   []string // the commands that take it, where tf would otherwise hide the engine's refusal
}

var routes = map[string]route{
	// What to plan.
	"destroy":             {steps: PlanStep, only: []string{"plan", "apply"}},
	"refresh":             {steps: PlanStep},
	"minimal-refresh":     {steps: PlanStep, only: []string{"plan", "apply", "destroy"}},
	"refresh-only":        {steps: PlanStep, only: []string{"plan", "apply", "refresh"}},
	"replace":             {steps: PlanStep, valued: true},
	"target":              {steps: PlanStep, valued: true},
	"target-file":         {steps: PlanStep, valued: true},
	"exclude":             {steps: PlanStep, valued: true},
	"exclude-file":        {steps: PlanStep, valued: true},
	"invoke":              {steps: PlanStep, valued: true},
	"var":                 {steps: PlanStep, valued: true},
	"var-file":            {steps: PlanStep, valued: true},
	"generate-config-out": {steps: PlanStep, valued: true, only: []string{"plan"}},

	// Where state is, and how to run.
	"state":          {steps: PlanStep | ApplyStep, valued: true},
	"state-out":      {steps: ApplyStep, valued: true},
	"backup":         {steps: ApplyStep, valued: true},
	"lock":           {steps: PlanStep | ApplyStep},
	"lock-timeout":   {steps: PlanStep | ApplyStep, valued: true},
	"parallelism":    {steps: PlanStep | ApplyStep, valued: true},
	"input":          {steps: PlanStep | ApplyStep},
	"allow-deferral": {steps: PlanStep | ApplyStep},
	"policies":       {steps: PlanStep | ApplyStep, valued: true},

	"suppress-forget-errors": {steps: ApplyStep, only: []string{"apply", "destroy"}},

	// How to print.
	"json-into":            {steps: PlanStep | ApplyStep, valued: true},
	"json":                 {steps: PlanStep | ApplyStep},
	"show-sensitive":       {steps: PlanStep | ApplyStep},
	"deprecation":          {steps: PlanStep | ApplyStep, valued: true, view: true},
	"no-color":             {steps: PlanStep | ApplyStep, view: true},
	"compact-warnings":     {steps: PlanStep | ApplyStep, view: true},
	"consolidate-warnings": {steps: PlanStep | ApplyStep, view: true},
	"consolidate-errors":   {steps: PlanStep | ApplyStep, view: true},
	"concise":              {steps: PlanStep | ApplyStep, view: true},

	// Carried out by tf.
	"auto-approve":      {only: []string{"apply", "destroy", "refresh", "import"}},
	"detailed-exitcode": {only: []string{"plan"}},
	"out":               {valued: true, only: []string{"plan"}},

	// Of commands that run in one step.
	"config":                {valued: true, only: []string{"import"}},
	"ignore-remote-version": {only: []string{"import"}},
}

// RoutesFlag reports whether tf routes the flag.
func RoutesFlag(name string) bool {
	_, ok := routes[name]
	return ok
}

// For returns the flags that belong to a step. A flag that tf does not know goes
// to both, so that the engine acts on it or refuses it before anything changes.
func (fs Flags) For(step Step) Flags {
	return fs.where(func(f Flag) bool {
		rule, known := routes[f.Name]
		return rule.steps&step != 0 || !known
	})
}

// RefreshesAll reports whether a plan with these flags refreshes every resource in it.
// Under -minimal-refresh, Terraform refreshes only those that it would create or update.
func (fs Flags) RefreshesAll() bool { return !fs.Off("refresh") && !fs.On("minimal-refresh") }

// Check refuses the flags that the engine would refuse for command, but that
// the steps which stand in for it would accept.
func (fs Flags) Check(command string) error {
	for _, f := range fs {
		if only := routes[f.Name].only; only != nil && !slices.Contains(only, command) {
			return fmt.Errorf("%s does not take -%s", command, f.Name)
		}
	}
	return nil
}
