package host

import (
	"context"
	"net"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"
)

// The engines leave gRPC's idle timeout at 30 minutes, and a package can wait longer than that for a database.
func TestIdleConnectionKeepsItsProvider(t *testing.T) {
	const idleTimeout = 50 * time.Millisecond
	r := newRig(t)
	conn := r.attach(grpc.WithIdleTimeout(idleTimeout))
	r.configure(conn, "production")

	ctx, cancel := context.WithTimeout(t.Context(), 10*idleTimeout)
	defer cancel()
	if conn.WaitForStateChange(ctx, connectivity.Ready) {
		t.Errorf("the connection became %v", conn.GetState())
	}
	r.expect(conn, "ApplyResourceChange", "production")
}

func TestNewConnectionIsNotTakenForALostOne(t *testing.T) {
	r := newRig(t)
	dialled := make(chan net.Conn, 2)
	conn := r.attach(grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
		socket, err := net.Dial("unix", r.address.String())
		dialled <- socket
		return socket, err
	}))
	r.configure(conn, "production")
	must(t, (<-dialled).Close())
	conn.WaitForStateChange(t.Context(), connectivity.Ready)

	for _, method := range []string{"ReadResource", "PlanResourceChange", "ApplyResourceChange", "ImportResourceState", "ReadDataSource", "InvokeAction"} {
		if _, err := r.call(conn, method, ""); status.Convert(err).Message() != errUnconfigured.Message {
			t.Errorf("%s: got %v", method, err)
		}
	}
}

func TestCallsThatNeedNoConfiguration(t *testing.T) {
	r := newRig(t)
	conn := r.attach()
	for _, method := range []string{"GetProviderSchema", "ValidateResourceConfig", "UpgradeResourceState", "CallFunction", "StopProvider"} {
		r.expect(conn, method, "")
	}
}

func TestEachConnectionKeepsItsOwnSettings(t *testing.T) {
	r := newRig(t)
	east, west, neither := r.attach(), r.attach(), r.attach()
	r.configure(east, "east")
	r.configure(west, "west")
	r.expect(east, "ReadResource", "east")
	r.expect(west, "ReadResource", "west")
	r.expect(neither, "CallFunction", "")
}

func TestConnectionTakesOneConfiguration(t *testing.T) {
	r := newRig(t)
	conn := r.attach()
	r.configure(conn, "east")
	r.configure(conn, "east")
	if _, err := r.call(conn, "ConfigureProvider", "west"); status.Convert(err).Message() != errReconfigured.Message {
		t.Errorf("got %v", err)
	}
	r.expect(conn, "ReadResource", "east")
}

func TestAnotherProcessIsNotServed(t *testing.T) {
	r := newRig(t)
	r.server.gate.open(1)
	if _, err := r.call(r.attach(), "GetProviderSchema", ""); status.Convert(err).Message() != errStranger.Message {
		t.Errorf("got %v", err)
	}
}
