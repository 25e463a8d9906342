package host

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/host/plugin"
	"github.com/tapguard/tapguard/internal/process"
)

var errUnimplemented = &plugin.StatusError{Code: plugin.Unimplemented, Message: "unknown method"}

// errUnconfigured is what the engine is told if it has lost a connection and made
// another. Nothing says which configuration the lost one had, and a provider
// without its settings could act on the wrong cluster or account.
var errUnconfigured = &plugin.StatusError{
	Code: plugin.FailedPrecondition,
	Message: "tf refused this call, because the engine has not configured the provider on this connection. " +
		"Run the command again. If this happens again, set " + switchVariable + "=off",
}

// errReconfigured is what an engine is told that uses one connection for two
// configurations. The calls of both would reach the settings that came last.
var errReconfigured = &plugin.StatusError{
	Code: plugin.FailedPrecondition,
	Message: "tf refused this call, because the engine has already given the provider other settings on this connection. " +
		"Set " + switchVariable + "=off for this engine",
}

// A proxy answers the engine's calls to one provider.
type proxy struct {
	server   *server
	provider provider
	methods  plugin.Methods
	pool     *pool
}

// A client is one connection, which the engine takes for one process of the provider.
type client struct {
	*proxy
	admitted func() bool
	// configuration is nil until the engine has sent one.
	configuration atomic.Pointer[configuration]
	askedSchema   atomic.Bool
	// running is cancelled when the engine asks the provider to stop.
	running context.Context
	stop    context.CancelFunc
}

type configuration struct {
	request []byte
	worker  *worker
}

// newClient does little, since the engine also connects just to see that it can.
func (p *proxy) newClient(conn *net.UnixConn) *client {
	c := &client{proxy: p}
	c.running, c.stop = context.WithCancel(context.Background())
	peer, err := process.Peer(conn)
	c.admitted = sync.OnceValue(func() bool { return err == nil && p.server.gate.admit(peer) })
	return c
}

func (c *client) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := plugin.NewReply(w)
	err := c.answer(r.Context(), plugin.Method(r.URL.Path), r.Body, reply)
	// The engine waits for the status, and may then read a file that the call wrote.
	if c.server.links != nil {
		c.server.links.Update()
	}
	reply.End(err)
}

func (c *client) answer(ctx context.Context, method plugin.Method, body io.Reader, reply plugin.Reply) error {
	switch {
	case method == plugin.Broker:
		return errUnimplemented // the engine opens it on every connection, and does without it
	case method == plugin.Stdio:
		// gRPC drops a connection that has had no call under way for 30 minutes.
		// A provider's own Stdio stream never ends, which prevents that.
		<-ctx.Done()
		return nil
	case !c.admitted():
		return errStranger
	case method.NeedsConfiguration() && c.worker() == nil:
		return errUnconfigured
	}
	if known, ok := c.provider.Profile.Answers[method]; ok {
		if known.Unimplemented {
			return errUnimplemented
		}
		return reply.Send(known.Message)
	}

	switch {
	case method == c.methods.Configure:
		return c.unary(ctx, body, reply, c.configure)
	case method == c.methods.Apply && c.server.judge != nil:
		return c.unary(ctx, body, reply, c.apply)
	case method == c.methods.Stop:
		c.stop()
	}
	return c.withProcess(ctx, method, func(p *plugin.Process) error { return p.Forward(ctx, method, body, reply) })
}

// unary answers a call of one message with what handle makes of it.
func (c *client) unary(ctx context.Context, body io.Reader, reply plugin.Reply, handle func(context.Context, []byte) ([]byte, error)) error {
	request, err := plugin.ReadMessage(body)
	if err != nil {
		return err
	}
	answer, err := handle(ctx, request)
	if err != nil {
		return err
	}
	return reply.Send(answer)
}

func (c *client) configure(ctx context.Context, request []byte) ([]byte, error) {
	if change.IsProvider(c.provider.Address) {
		if d := diverge(ctx, c.server.Dir, c.server.Env, c.server.engineEnv()); d != nil {
			return plugin.ConfigureRefusal(d.summary(), d.detail()), nil
		}
	}
	earlier := c.configuration.Load()
	if earlier == nil {
		c.configuration.Store(&configuration{request, c.pool.claim()})
	} else if !bytes.Equal(earlier.request, request) {
		return nil, errReconfigured
	}
	return c.call(ctx, c.methods.Configure, request)
}

func (c *client) stopping() bool { return c.running.Err() != nil }

func (c *client) worker() *worker {
	if own := c.configuration.Load(); own != nil {
		return own.worker
	}
	return nil
}

func (c *client) call(ctx context.Context, method plugin.Method, request []byte) ([]byte, error) {
	var answer []byte
	err := c.withProcess(ctx, method, func(p *plugin.Process) (err error) {
		answer, err = p.Call(ctx, method, request)
		return err
	})
	return answer, err
}

// withProcess calls use with the process that is to take the connection's next call.
func (c *client) withProcess(ctx context.Context, method plugin.Method, use func(*plugin.Process) error) error {
	w := c.worker()
	if w == nil {
		w = c.pool.shared()
	}
	p, err := w.process()
	if err != nil {
		return &plugin.StatusError{Code: plugin.FailedPrecondition, Message: err.Error()}
	}

	switch {
	case method == c.methods.Schema:
		c.askedSchema.Store(true)
		defer w.asked.Do(func() {})
	case c.askedSchema.Load():
		// Some providers work only once they have been asked for their schema, and
		// this connection may have asked another process. A failure shows in use.
		w.asked.Do(func() { _, _ = p.Call(ctx, c.methods.Schema, nil) })
	}
	return use(p)
}
