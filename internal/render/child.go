package render

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/fxamacker/cbor/v2"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/process"
)

var errKilled = errors.New("the process that renders was killed")

// A child is the parent's end of one process that renders.
type child struct {
	cmd      *exec.Cmd
	requests *cbor.Encoder
	replies  *cbor.Decoder
	chart    digest // of the archive that it has loaded
}

func startChild() (*child, error) {
	cmd, err := process.Helper(role)
	if err != nil {
		return nil, err
	}
	// A session of its own keeps it from the terminal and from Ctrl-C, which is tf's to handle.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// One thread renders. The other watches the limits, and collects garbage.
	cmd.Env = append(cmd.Env, "GOMAXPROCS=2")
	if zone, set := os.LookupEnv("TZ"); set {
		cmd.Env = append(cmd.Env, "TZ="+zone) // a template formats a date in local time
	}

	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &child{cmd: cmd, requests: cbor.NewEncoder(in), replies: decoding.NewDecoder(out)}, nil
}

// render has the child do one job, and returns its [reply.Rendering]. After an error the child has ended.
func (c *child) render(ctx context.Context, ask request, lookup fact.Lookup) ([]byte, error) {
	keep := context.AfterFunc(ctx, func() { _ = c.cmd.Process.Kill() })
	rendering, err := c.converse(ask, lookup)
	if !keep() {
		c.end()
		return nil, context.Cause(ctx)
	}
	if err != nil {
		c.end()
		return nil, c.explain(err, ask.Limits)
	}
	return rendering, nil
}

// converse sends the job, and answers lookups until the rendering comes.
func (c *child) converse(ask request, lookup fact.Lookup) ([]byte, error) {
	if ask.Chart == c.chart {
		ask.Job.Chart = nil
	}
	c.chart = ask.Chart

	for {
		if err := c.requests.Encode(ask); err != nil {
			return nil, err
		}
		var got reply
		if err := c.replies.Decode(&got); err != nil {
			return nil, err
		}
		if got.Lookup == nil {
			return got.Rendering, nil
		}
		ask = request{Found: lookup(*got.Lookup)}
	}
}

func (c *child) end() {
	_ = c.cmd.Process.Kill() // fails only if it has ended
	_ = c.cmd.Wait()         // explain reads how it ended
}

// explain says why the conversation with a child broke off. The child has ended.
func (c *child) explain(err error, l limits) error {
	switch code := c.cmd.ProcessState.ExitCode(); {
	case code == exitTime:
		return fmt.Errorf("rendering takes longer than the limit of %v", l.Time)
	case code == exitMemory:
		return fmt.Errorf("rendering needs more memory than the limit of %d MiB", l.Memory>>20)
	case code > 0:
		// Go gives up at once on a single allocation that the system refuses.
		return fmt.Errorf("rendering crashed, or asked for far more memory than the limit of %d MiB", l.Memory>>20)
	}
	return fmt.Errorf("%w: %w", errKilled, err)
}
