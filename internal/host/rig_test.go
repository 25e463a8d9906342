package host

import (
	"context"
	"io"
	"net"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tapguard/tapguard/internal/host/plugin"
)

// These tests put a proxy between the two halves of go-plugin, which is the
// library that both engines and all providers speak through.

const cookieVariable = "TF_PLUGIN_MAGIC_COOKIE"

// TestMain doubles as a provider, which answers each call with the text that it was configured with.
func TestMain(m *testing.M) {
	if os.Getenv(cookieVariable) == "" {
		os.Exit(m.Run())
	}
	goplugin.Serve(&goplugin.ServeConfig{
		HandshakeConfig: goplugin.HandshakeConfig{ProtocolVersion: 6, MagicCookieKey: cookieVariable, MagicCookieValue: os.Getenv(cookieVariable)},
		Plugins:         goplugin.PluginSet{"provider": echo{}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.UnknownServiceHandler(answerWithSetting))...)
		},
	})
}

var setting atomic.Pointer[wrapperspb.StringValue]

func answerWithSetting(_ any, stream grpc.ServerStream) error {
	request := new(wrapperspb.StringValue)
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	if method, _ := grpc.MethodFromServerStream(stream); path.Base(method) == "ConfigureProvider" {
		setting.Store(request)
	}
	return stream.SendMsg(wrapperspb.String(setting.Load().GetValue()))
}

// echo is that provider, as go-plugin wants it described.
type echo struct {
	goplugin.NetRPCUnsupportedPlugin
}

func (echo) GRPCServer(*goplugin.GRPCBroker, *grpc.Server) error { return nil }

func (echo) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func socketDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "host") //nolint:usetesting // t.TempDir is too long for a socket's path
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// A rig is a proxy that takes the test's own process for the engine.
type rig struct {
	*testing.T
	server  *server
	address net.Addr
}

func newRig(t *testing.T) *rig {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	sockets := socketDir(t)
	listener, err := net.Listen("unix", filepath.Join(sockets, "0"))
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	s := &server{orders: orders{Dir: t.TempDir(), Sockets: sockets}, stderr: io.Discard, log: plugin.NewLog(nil, io.Discard), gate: &gate{}}
	s.gate.open(os.Getpid())
	p := s.newProxy(provider{Address: echoAddress, Path: self, Profile: profile{Protocol: 6, Confined: true}})
	t.Cleanup(p.pool.close)
	go p.serve(listener)
	return &rig{t, s, listener.Addr()}
}

// attach connects as an engine does for each provider that it would have started.
func (r *rig) attach(options ...grpc.DialOption) *grpc.ClientConn {
	r.Helper()
	client, err := goplugin.NewClient(&goplugin.ClientConfig{
		Plugins:          goplugin.PluginSet{"provider": echo{}},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		Logger:           hclog.NewNullLogger(),
		GRPCDialOptions:  options,
		Reattach:         &goplugin.ReattachConfig{Protocol: goplugin.ProtocolGRPC, ProtocolVersion: 6, Addr: r.address, Pid: os.Getpid(), Test: true},
	}).Client()
	must(r.T, err)
	conn := client.(*goplugin.GRPCClient).Conn
	r.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (r *rig) call(conn *grpc.ClientConn, method, text string) (string, error) {
	answer := new(wrapperspb.StringValue)
	err := conn.Invoke(r.Context(), "/tfplugin6.Provider/"+method, wrapperspb.String(text), answer)
	return answer.GetValue(), err
}

func (r *rig) configure(conn *grpc.ClientConn, setting string) {
	r.Helper()
	_, err := r.call(conn, "ConfigureProvider", setting)
	must(r.T, err)
}

// expect fails unless the call reaches a provider that has the setting.
func (r *rig) expect(conn *grpc.ClientConn, method, setting string) {
	r.Helper()
	if got, err := r.call(conn, method, ""); got != setting || err != nil {
		r.Errorf("%s reached a provider with the setting %q, want %q; error: %v", method, got, setting, err)
	}
}
