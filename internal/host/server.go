package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/check"
	"github.com/tapguard/tapguard/internal/host/plugin"
	"github.com/tapguard/tapguard/internal/shadow"
)

// Role is the role in which tf starts itself as the host's process.
const Role = "host"

// Main is the host's process. It serves one engine command, and returns its exit code.
func Main(stdin, stdout, stderr *os.File) int {
	// Signals to the group are for the engine, which needs its providers in order
	// to stop. They are caught and not ignored, which providers would inherit.
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE} {
		if !signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	if err := serve(stdin, stdout, stderr); err != nil {
		fmt.Fprintln(stderr, "tf: error: hosting the providers:", err)
		return 1
	}
	return 0
}

// A server is what the proxies of one step share.
type server struct {
	orders
	stdin *os.File
	log   *plugin.Log
	gate  *gate
	// links and judge are nil if the job has no shadow, or no briefing.
	links *shadow.Links
	judge *check.Judge
}

func serve(stdin, stdout, stderr *os.File) error {
	control, err := controlOn(stdout)
	if err != nil {
		return err
	}
	o, listeners, err := control.receiveOrders()
	if err != nil {
		return err
	}
	defer os.RemoveAll(o.Sockets) //nolint:errcheck // tf tries again
	s, err := newServer(o, stdin, stderr)
	if err != nil {
		return err
	}
	proxies := make([]*proxy, len(o.Providers))
	for i, p := range o.Providers {
		proxies[i] = s.newProxy(p)
	}

	var root int
	if control.receive(&root) == nil { // or else tf has started no engine
		s.gate.open(root)
		for i, p := range proxies {
			go p.serve(listeners[i])
		}
		_, _ = io.Copy(io.Discard, control.conn)
		s.gate.awaitEnd()
	}

	var wg sync.WaitGroup
	for _, p := range proxies {
		wg.Go(p.pool.close)
	}
	wg.Wait()
	s.log.WriteCrashes(stderr)
	_ = control.send(s.gate.admitted() != 0) // fails if tf has been killed
	return nil
}

func newServer(o orders, stdin, stderr *os.File) (*server, error) {
	s := &server{orders: o, stdin: stdin, log: plugin.NewLog(o.Env, stderr), gate: &gate{wrapped: o.Wrapped}}
	var linksErr, judgeErr error
	if o.Job.Shadow != "" {
		s.links, linksErr = shadow.OpenLinks(o.Job.Shadow)
	}
	if o.Job.Briefing != nil {
		s.judge, judgeErr = check.NewJudge(o.Job.Briefing, o.Env.Get)
	}
	return s, errors.Join(linksErr, judgeErr)
}

func (s *server) newProxy(p provider) *proxy {
	start := func(ctx context.Context) (*plugin.Process, error) {
		env := s.gate.environment(s.Env)
		if guard.IsProvider(p.Address) {
			env = env.With(s.Job.UDSSettings...)
		}
		return plugin.Start(ctx, plugin.Launch{Path: p.Path, Dir: s.Dir, Env: env, Stdin: s.stdin, SocketDir: s.Sockets, Log: s.log})
	}
	pool := newPool(start, s.Job.Repeats)
	// The provider starts while the engine does, unless its environment is not
	// known yet or it will not be needed.
	answered := s.Job.SchemasOnly && p.Profile.Answers != nil
	if !s.Wrapped && !answered {
		pool.warm()
	}
	return &proxy{server: s, provider: p, methods: p.Profile.Protocol.Methods(), pool: pool}
}

// serve answers on the provider's socket until the process exits.
func (p *proxy) serve(listener net.Listener) {
	server := &http.Server{
		Handler:   p,
		Protocols: new(http.Protocols),
		// No -parallelism may keep the call to stop waiting behind the others.
		HTTP2: &http.HTTP2Config{MaxConcurrentStreams: math.MaxInt32},
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, clientKey{}, p.newClient(conn.(*net.UnixConn)))
		},
	}
	server.Protocols.SetUnencryptedHTTP2(true)
	_ = server.Serve(listener) // on failure it closes the listener, so the engine says that it cannot connect
}
