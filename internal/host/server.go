package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/net/http2"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/host/plugin"
	"github.com/tapguard/tapguard/internal/inflight"
	"github.com/tapguard/tapguard/internal/shadow"
)

// Role is the role in which tf starts itself as the host's process.
const Role = "host"

// Main is the host's process. It serves one engine command, and returns its exit code.
func Main(stdin, stdout, stderr *os.File) int {
	outlastSignals()
	control, err := controlOn(stdout)
	if err == nil {
		err = serve(control, stdin, stderr)
	}
	if err != nil {
		sayFailed(stderr, err)
		return 1
	}
	return 0
}

func sayFailed(stderr io.Writer, err error) {
	fmt.Fprintln(stderr, "tf: error: hosting the providers:", err)
}

// outlastSignals leaves signals to the group to the engine, which needs its providers
// in order to stop. They are caught and not ignored, which providers would inherit.
func outlastSignals() {
	for _, sig := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE} {
		if !signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
}

// A server is what the proxies of one step share.
type server struct {
	orders
	stdin  *os.File
	stderr io.Writer
	log    *plugin.Log
	gate   *gate
	// warned becomes [outcome.Warned].
	warned atomic.Bool
	// links and judge are nil if there is no shadow, or no briefing.
	links *shadow.Links
	judge *inflight.Judge
}

// serve takes its orders from control, and returns once the engine and the providers have ended.
func serve(control *control, stdin, stderr *os.File) error {
	defer control.conn.Close() //nolint:errcheck // all has been said
	o, listeners, err := control.receiveOrders()
	if err != nil {
		return err
	}
	defer os.RemoveAll(o.Sockets) //nolint:errcheck // tf tries again
	defer closeAll(listeners)
	// Passing calls on is many small steps, and waking another thread for each costs
	// more than the step. Only the judge has work to share out.
	if !o.Job.Judged {
		threads := runtime.GOMAXPROCS(1)
		defer runtime.GOMAXPROCS(threads)
	}
	s := &server{orders: o, stdin: stdin, stderr: stderr, log: plugin.NewLog(o.Env, stderr), gate: &gate{wrapped: o.Wrapped}}
	proxies := make([]*proxy, len(o.Providers))
	for i, p := range o.Providers {
		proxies[i] = s.newProxy(p)
	}

	err = s.serveEngine(control, proxies, listeners)
	var wg sync.WaitGroup
	for _, p := range proxies {
		wg.Go(p.pool.close)
	}
	wg.Wait()
	s.log.WriteCrashes(stderr)
	_ = control.send(outcome{Served: s.gate.admitted() != 0, Warned: s.warned.Load()}) // fails if tf has been killed
	return err
}

// serveEngine waits for the engine to start, and returns when it has ended.
func (s *server) serveEngine(control *control, proxies []*proxy, listeners []net.Listener) error {
	var begun beginning
	err := control.receive(&begun)
	if errors.Is(err, io.EOF) {
		return nil // tf has started no engine
	}
	if err == nil && s.Job.Shadow != "" {
		s.links, err = shadow.OpenLinks(s.Job.Shadow)
	}
	if err == nil && begun.Briefing != nil {
		s.judge, err = inflight.NewJudge(begun.Briefing, s.Env.Get)
	}
	if err != nil {
		return err
	}

	s.warned.Store(begun.Warned)
	s.gate.open(begun.Root)
	for i, p := range proxies {
		go p.serve(listeners[i])
	}
	_, _ = io.Copy(io.Discard, control.conn)
	s.gate.awaitEnd()
	return nil
}

func (s *server) newProxy(p provider) *proxy {
	start := func(ctx context.Context) (*plugin.Process, error) {
		s.takeSurroundings()
		env := s.engineEnv()
		if change.IsProvider(p.Address) {
			env = env.With(s.Job.UDSSettings...)
		}
		return plugin.Start(ctx, plugin.Launch{
			Path: p.Path, Dir: s.Dir, Env: env, Stdin: s.stdin,
			SocketDir: s.Sockets, Confined: p.Profile.Confined, Log: s.log,
		})
	}
	pool := newPool(start)
	// The provider starts while the engine does, unless its environment is not
	// known yet or it will not be needed.
	if !s.Wrapped && !p.isAnsweredIn(s.Job) {
		pool.shared()
	}
	return &proxy{server: s, provider: p, methods: p.Profile.Protocol.Methods(), pool: pool}
}

// serve answers on the provider's socket until that is closed. It sets no
// timeout and sends no ping, since a connection may be silent for hours.
func (p *proxy) serve(listener net.Listener) {
	defer listener.Close() //nolint:errcheck // the engine then says that it cannot connect
	// No -parallelism may keep the call to stop waiting behind the others.
	server := &http2.Server{MaxConcurrentStreams: math.MaxInt32}
	// The engine also connects just to see that it can, and hangs up. That is no error to print.
	quiet := &http.Server{ErrorLog: log.New(io.Discard, "", 0)}
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		client := p.newClient(conn.(*net.UnixConn))
		go server.ServeConn(conn, &http2.ServeConnOpts{BaseConfig: quiet, Handler: client})
	}
}
