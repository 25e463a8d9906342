package host

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
)

// macOS may discard a listener that is closed while it is on its way.
func TestListenersStayOpenUntilTheyAreReceived(t *testing.T) {
	near, farFile, err := newControl()
	must(t, err)
	far, err := controlOn(farFile)
	must(t, err)
	path := filepath.Join(socketDir(t), "0")
	listener, err := listen(path)
	must(t, err)

	must(t, near.sendOrders(orders{}, []*os.File{listener}))
	if _, err := listener.Stat(); err != nil {
		t.Fatalf("nobody else has the listener yet: %v", err)
	}
	_, received, err := far.receiveOrders()
	must(t, err)
	defer received[0].Close() //nolint:errcheck // the test has ended
	_, err = near.awaitReceipt()
	must(t, err)
	if _, err := listener.Stat(); !errors.Is(err, os.ErrClosed) {
		t.Errorf("tf still has the listener: %v", err)
	}

	conn, err := net.Dial("unix", path)
	must(t, err)
	must(t, conn.Close())
}
