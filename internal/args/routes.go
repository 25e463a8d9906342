package args

import (
	"fmt"
	"slices"
)

// A Step is one of the engine commands into which tf splits an apply.
type Step uint8

// The steps. Variables are given to Plan by their route, and to the other
// steps by what the engine's version accepts.
const (
	Plan Step = 1 << iota
	Apply
)

type route struct {
	steps  Step     // none for a flag that tf acts on itself
	valued bool     // takes a value, which may be the next argument
	view   bool     // accepted anywhere on the line
	only   []string // the commands that take it, where tf would otherwise hide the engine's refusal
}

var routes = map[string]route{
	// What to plan.
	"destroy":             {steps: Plan, only: []string{"plan", "apply"}},
	"refresh":             {steps: Plan},
	"refresh-only":        {steps: Plan, only: []string{"plan", "apply", "refresh"}},
	"replace":             {steps: Plan, valued: true},
	"target":              {steps: Plan, valued: true},
	"target-file":         {steps: Plan, valued: true},
	"exclude":             {steps: Plan, valued: true},
	"exclude-file":        {steps: Plan, valued: true},
	"invoke":              {steps: Plan, valued: true},
	"var":                 {steps: Plan, valued: true},
	"var-file":            {steps: Plan, valued: true},
	"generate-config-out": {steps: Plan, valued: true, only: []string{"plan"}},

	// Where state is, and how to run.
	"state":          {steps: Plan | Apply, valued: true},
	"state-out":      {steps: Apply, valued: true},
	"backup":         {steps: Apply, valued: true},
	"lock":           {steps: Plan | Apply},
	"lock-timeout":   {steps: Plan | Apply, valued: true},
	"parallelism":    {steps: Plan | Apply, valued: true},
	"input":          {steps: Plan | Apply},
	"allow-deferral": {steps: Plan | Apply},

	// How to print.
	"json":                 {steps: Plan | Apply},
	"show-sensitive":       {steps: Plan | Apply},
	"deprecation":          {steps: Plan | Apply, valued: true, view: true},
	"no-color":             {steps: Plan | Apply, view: true},
	"compact-warnings":     {steps: Plan | Apply, view: true},
	"consolidate-warnings": {steps: Plan | Apply, view: true},
	"consolidate-errors":   {steps: Plan | Apply, view: true},
	"concise":              {steps: Plan | Apply, view: true},

	// Carried out by tf.
	"auto-approve":      {only: []string{"apply", "destroy", "refresh", "import"}},
	"detailed-exitcode": {only: []string{"plan"}},
	"out":               {valued: true, only: []string{"plan"}},

	// Of commands that run in one step.
	"config":                {valued: true, only: []string{"import"}},
	"ignore-remote-version": {only: []string{"import"}},
}

// Known reports whether tf routes the flag.
func Known(name string) bool {
	_, ok := routes[name]
	return ok
}

// For returns the flags that belong to a step. Unknown flags go to the plan,
// where the engine acts on them or refuses them before anything changes.
func (fs Flags) For(step Step) Flags {
	return fs.where(func(f Flag) bool {
		rule, known := routes[f.Name]
		return rule.steps&step != 0 || !known && step == Plan
	})
}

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
