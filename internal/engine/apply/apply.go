// Package apply has terraform-exec apply a saved plan. It is apart from package engine
// because terraform-exec imports net, which package early must not wait for.
package apply

import (
	"context"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tapguard/tapguard/internal/engine"
)

// A Launcher starts the apply of a saved plan through terraform-exec.
//
// terraform-exec writes the command line, with every flag that it has an option
// for. The other flags are added here, since it has no way to pass them on.
// Variables are among those, because it would reorder -var and -var-file, and so
// change which value wins. Its Show is not used: that starts the engine once more
// to ask for its version, and takes no variables, which an encrypted plan needs.
// Hosted providers are named in its ReattachInfo, but through [engine.Env.Lend] and not its
// option, since every step needs them and an engine in a provisioner must not get them.
type Launcher struct {
	Plan  string
	Flags engine.Flags
}

// forced are the flags that terraform-exec always gives, and the user has not.
var forced = []string{"-no-color", "-input=false"}

// Launch has terraform-exec start program as the engine, and waits for it.
func (l Launcher) Launch(ctx context.Context, program string, env map[string]string) error {
	tf, err := tfexec.NewTerraform(".", program)
	if err != nil {
		return err
	}
	if err := tf.SetEnv(env); err != nil {
		return err
	}
	options := []tfexec.ApplyOption{tfexec.DirOrPlan(l.Plan)}
	for _, flag := range l.Flags {
		if option := applyOption(flag); option != nil {
			options = append(options, option)
		}
	}
	return tf.Apply(ctx, options...)
}

// Arguments completes the command line that terraform-exec wrote, which is the
// command, then its flags, then the plan.
func (l Launcher) Arguments(written []string) []string {
	line := slices.Clone(written[:len(written)-1])
	line = slices.DeleteFunc(line, func(arg string) bool { return slices.Contains(forced, arg) })
	for _, flag := range l.Flags {
		if applyOption(flag) == nil {
			line = append(line, flag.String())
		}
	}
	return append(line, "--", l.Plan)
}

// applyOption returns terraform-exec's option for a flag, or nil if it has none.
func applyOption(flag engine.Flag) tfexec.ApplyOption {
	switch flag.Name {
	case "state":
		return tfexec.State(flag.Value) //nolint:staticcheck // the engines still take it, and so users give it
	case "state-out":
		return tfexec.StateOut(flag.Value)
	case "backup":
		return tfexec.Backup(flag.Value)
	case "lock":
		return tfexec.Lock(engine.Flags{flag}.On("lock"))
	case "lock-timeout":
		return tfexec.LockTimeout(flag.Value)
	case "parallelism":
		if n, err := strconv.Atoi(flag.Value); err == nil {
			return tfexec.Parallelism(n)
		}
	}
	return nil
}
