package engine

import (
	"context"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tapguard/tapguard/internal/process"
)

// ApplyPlan launches the apply of a saved plan through terraform-exec. The
// engine takes the plan from there and its flags from the hand-off, because
// terraform-exec has no way to say several of them and forces -no-color.
func ApplyPlan(plan string) process.Launcher {
	return func(ctx context.Context, program string, env map[string]string) error {
		tf, err := tfexec.NewTerraform(".", program)
		if err != nil {
			return err
		}
		if err := tf.SetEnv(env); err != nil {
			return err
		}
		return tf.Apply(ctx, tfexec.DirOrPlan(plan))
	}
}
