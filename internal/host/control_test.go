package host

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// tf closes its listeners when sendOrders returns, and macOS may discard one that is still on its way.
func TestOrdersAreNotSentUntilTheyAreReceived(t *testing.T) {
	near, farFile, err := newControl()
	must(t, err)
	far, err := controlOn(farFile)
	must(t, err)
	path := filepath.Join(socketDir(t), "0")
	listener, err := listen(path)
	must(t, err)

	sent := make(chan error, 1)
	go func() {
		_, err := near.sendOrders(orders{}, []*os.File{listener})
		sent <- err
	}()
	select {
	case <-sent:
		t.Fatal("nobody has the listener yet")
	case <-time.After(50 * time.Millisecond):
	}
	_, received, err := far.receiveOrders()
	must(t, err)
	defer received[0].Close() //nolint:errcheck // the test has ended
	must(t, <-sent)

	must(t, listener.Close())
	conn, err := net.Dial("unix", path)
	must(t, err)
	must(t, conn.Close())
}
