package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/shadow"
)

// longestSocketDir leaves room for a socket's name within the 104 bytes that
// macOS allows its path.
const longestSocketDir = 80

// A Job is what one engine command needs of the host.
type Job struct {
	// Providers are the ones to host, as far as they can be.
	Providers []string
	// Shadow is the home of the shadow that the engine runs in, if any.
	Shadow string
	// UDSSettings are added to the environment of the UDS provider alone.
	UDSSettings []string
	// Judged is set for the apply, whose step is given a briefing.
	Judged bool
	// ReadsOnly is set if the command writes no state, so that nothing is lost if it is cut short.
	ReadsOnly bool
	// SchemasOnly is set if the engine will ask for nothing else.
	SchemasOnly bool
	// Repeats is set if the engine starts each provider again and again, as "test"
	// does. It never closes a connection to the host, so it is given starters instead.
	// Such a job needs a Shadow.
	Repeats bool
}

// A Step serves one engine command, as a rule from a process of its own.
type Step struct {
	// Unhosted says of each of the job's other providers why it is left to the engine.
	Unhosted map[string]error
	// Installed is what the shadow must show in place of the data directory's providers.
	// It is nil unless there is a starter, or a provider that the engine must not run.
	Installed *shadow.Providers
	// HostsUDS is set if no UDS provider is among those, and the job's UDSSettings are in hand.
	HostsUDS bool

	// Briefing, if it is set before the engine starts, has each change to a package judged.
	Briefing []byte

	host      *Host
	job       Job
	providers []provider
	sockets   string

	// These are nil if nothing is served.
	control *control
	receipt func() (receipt, error) // waits for it, once
	wait    func()                  // for the server's end
}

// Anticipate starts a job's providers early, so that they are ready if it comes.
// [Host.Close] must follow. A failure is left for [Host.Start] to meet again.
func (h *Host) Anticipate(ctx context.Context, job Job) {
	h.Close()
	h.early, _ = h.Start(ctx, job)
}

// Close ends a job that was anticipated and never came.
func (h *Host) Close() {
	if h.early != nil {
		h.early.End()
		h.early = nil
	}
}

// Start starts serving a job, and does not wait for the process to be ready. [Step.End] must follow.
func (h *Host) Start(ctx context.Context, job Job) (*Step, error) {
	providers, unhosted := h.prepareAll(ctx, job)
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if early := h.early; early != nil && reflect.DeepEqual(early.job, job) && reflect.DeepEqual(early.providers, providers) {
		h.early = nil
		return early, nil
	}

	s := &Step{Unhosted: unhosted, host: h, job: job, providers: providers}
	s.HostsUDS = len(providers) > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(unhosted)), change.IsProvider)
	if err := s.start(); err != nil {
		s.End()
		return nil, failure(ctx, err)
	}
	return s, nil
}

func failure(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause // Ctrl-C has reached the process before it could catch it
	}
	return fmt.Errorf("hosting the providers (TAPGUARD_HOST=off leaves them to the engine): %w", err)
}

func (s *Step) start() error {
	if len(s.providers) > 0 {
		var err error
		s.sockets, err = s.host.socketDir()
		if err != nil {
			return err
		}
	}
	if s.job.Shadow != "" {
		if err := s.install(); err != nil {
			return err
		}
	}
	if len(s.providers) == 0 || s.job.Repeats {
		return nil
	}
	return s.startServing()
}

func (s *Step) startServing() (err error) {
	var listeners []*os.File
	defer func() {
		if err != nil {
			closeAll(listeners) // otherwise the receipt closes them
		}
	}()
	for i := range s.providers {
		listener, err := listen(s.socket(i))
		if err != nil {
			return err
		}
		listeners = append(listeners, listener)
	}

	h := s.host
	o := orders{Job: s.job, Providers: s.providers, Dir: h.Dir.Path, Env: h.Env, Wrapped: h.Wrapped, Sockets: s.sockets}
	if err := s.startServer(o); err != nil {
		return err
	}
	if err := s.control.sendOrders(o, listeners); err != nil {
		return err
	}
	s.receipt = sync.OnceValues(s.control.awaitReceipt)
	return nil
}

// startServer starts what will take the orders, at the far end of the step's control.
func (s *Step) startServer(o orders) error {
	near, far, err := newControl()
	if err != nil {
		return err
	}
	defer far.Close() //nolint:errcheck // the server has its own by then
	s.control = near
	if o.staysInTF() {
		return s.startGoroutine(far)
	}
	return s.startProcess(far)
}

// startProcess leaves it in tf's process group: providers may prompt on the
// terminal, and Ctrl-C reaches the programs that they run, as under the engine.
func (s *Step) startProcess(far *os.File) error {
	cmd, err := process.Helper(Role)
	if err != nil {
		return err
	}
	cmd.Env = s.host.Env // for the judge's credential plugins and proxies
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.host.Stdin, far, s.host.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	s.wait = func() { _ = cmd.Wait() } // it has said on stderr what went wrong
	return nil
}

func (s *Step) startGoroutine(far *os.File) error {
	control, err := controlOn(far)
	if err != nil {
		return err
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := serve(control, s.host.Stdin, s.host.Stderr); err != nil {
			sayFailed(s.host.Stderr, err)
		}
	})
	s.wait = serving.Wait
	return nil
}

// Settings waits until the step is ready, and returns the variables that hand its providers
// to the engine. There are none if no provider is served.
func (s *Step) Settings(ctx context.Context) ([]string, error) {
	if s.receipt == nil {
		return nil, nil
	}
	received, err := s.receipt()
	if err != nil {
		return nil, failure(ctx, err)
	}
	setting, err := s.reattachSetting(received.Lifeline)
	return []string{setting}, err
}

// socketDir makes a directory that only the user can enter.
func (h *Host) socketDir() (string, error) {
	const randomPart = len("/4294967295")
	if len(h.Private)+randomPart <= longestSocketDir {
		return os.MkdirTemp(h.Private, "")
	}
	return os.MkdirTemp("/tmp", "tapguard-host-")
}

func (s *Step) socket(i int) string { return filepath.Join(s.sockets, strconv.Itoa(i)) }

func listen(path string) (*os.File, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	file, err := listener.File()
	return file, errors.Join(err, listener.Close())
}

func (s *Step) reattachSetting(lifeline int) (string, error) {
	users, err := s.host.usersProviders()
	if err != nil {
		return "", err
	}
	entries := tfexec.ReattachInfo{}
	maps.Copy(entries, users)
	for i, p := range s.providers {
		entries[p.Address] = tfexec.ReattachConfig{
			Protocol:        "grpc",
			ProtocolVersion: int(p.Profile.Protocol),
			Addr:            tfexec.ReattachConfigAddr{Network: "unix", String: s.socket(i)},
			Pid:             lifeline,
			// Without this the engine takes the protocol for 5, and kills Pid when it
			// has finished with its first connection.
			Test: true,
		}
	}
	text, err := json.Marshal(entries)
	return reattachVariable + "=" + string(text), err
}

// Started names the process that tf has started for the command. Until then
// nobody is served.
func (s *Step) Started(pid int) {
	if s.receipt != nil {
		_ = s.control.send(beginning{pid, s.Briefing, s.host.seen.Warned}) // if the host has died, the engine says that it cannot connect
	}
}

// End returns once the engine, the providers and their sockets are gone.
func (s *Step) End() {
	if s.receipt != nil {
		_, _ = s.receipt() // it comes before the outcome, even if no engine was started
	}
	if s.control != nil {
		now, before := s.control.finish(), s.host.seen
		s.host.seen = outcome{Served: now.Served || before.Served, Warned: now.Warned || before.Warned}
	}
	if s.wait != nil {
		s.wait()
	}
	_ = os.RemoveAll(s.sockets) // the server has done so, unless it was killed
}
