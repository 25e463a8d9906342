package host

import (
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/tapguard/tapguard/internal/engine"
)

// orders are all that the host's process is told at its start.
type orders struct {
	Job       Job
	Providers []provider
	Dir       string // the real working directory
	Env       engine.Env
	Wrapped   bool
	Sockets   string // the directory that holds them
}

// staysInTF reports whether the step can do without a process of its own, whose start would hold up the provider's.
// Nothing of it has to outlive tf. Behind a wrapper the host takes the engine's umask, which tf must not.
func (o orders) staysInTF() bool { return o.Job.ReadsOnly && !o.Wrapped }

// A receipt says that the host's process has its listeners and its orders.
type receipt struct {
	Lifeline int // see [lifeline]
}

// A beginning says that the engine has been started.
type beginning struct {
	Root     int // the process that tf started
	Briefing []byte
	// Warned is [outcome.Warned] of the earlier steps.
	Warned bool
}

// An outcome is what the host's process has seen and done.
type outcome struct {
	Served bool // the engine used a provider
	Warned bool // the user has been told what providers do not get from the engine's wrapper
}

// A control is one end of the connection between tf and the host's process,
// whose stdout it is. In order, it carries:
//
//   - from tf, each listener, and then the orders;
//   - to tf, the receipt;
//   - from tf, the beginning;
//   - from tf, the end of the stream, when the engine has ended or tf has;
//   - to tf, the outcome.
type control struct {
	conn *net.UnixConn
	enc  *gob.Encoder
	dec  *gob.Decoder
	// passed are the listeners that are on their way. macOS may discard a socket that is closed before it has arrived.
	passed []*os.File
}

// newControl returns tf's end, and the file for the other.
func newControl() (*control, *os.File, error) {
	syscall.ForkLock.RLock() // no other child may inherit an end
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	near := os.NewFile(uintptr(pair[0]), "control")
	defer near.Close() //nolint:errcheck // controlOn has a duplicate
	c, err := controlOn(near)
	return c, os.NewFile(uintptr(pair[1]), "control"), err
}

func controlOn(file *os.File) (*control, error) {
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return &control{conn: conn.(*net.UnixConn), enc: gob.NewEncoder(conn), dec: gob.NewDecoder(conn)}, nil
}

func (c *control) send(value any) error { return c.enc.Encode(value) }

func (c *control) receive(value any) error { return c.dec.Decode(value) }

// sendOrders passes each listener with a byte that says whether another follows.
// As ExtraFiles they would cover a descriptor that the user meant for a provider.
// It keeps the listeners, and [control.awaitReceipt] closes them.
func (c *control) sendOrders(o orders, listeners []*os.File) error {
	c.passed = listeners
	for i, listener := range listeners {
		more := byte(min(len(listeners)-1-i, 1))
		if _, _, err := c.conn.WriteMsgUnix([]byte{more}, syscall.UnixRights(int(listener.Fd())), nil); err != nil {
			return err
		}
	}
	return c.send(o)
}

// awaitReceipt returns once the other end has its orders, or has died.
func (c *control) awaitReceipt() (receipt, error) {
	defer closeAll(c.passed)
	var r receipt
	err := c.receive(&r)
	return r, err
}

func closeAll[T io.Closer](sockets []T) {
	for _, socket := range sockets {
		_ = socket.Close() // nothing has been written to it
	}
}

func (c *control) receiveOrders() (orders, []net.Listener, error) {
	var o orders
	var listeners []net.Listener
	for more := true; more; {
		var listener net.Listener
		var err error
		listener, more, err = c.receiveListener()
		if err != nil {
			return o, nil, err
		}
		listeners = append(listeners, listener)
	}
	if err := c.receive(&o); err != nil {
		return o, nil, err
	}
	_ = c.send(receipt{lifeline()}) // fails if tf has been killed
	return o, listeners, nil
}

func (c *control) receiveListener() (listener net.Listener, more bool, err error) {
	flag, rights := make([]byte, 1), make([]byte, syscall.CmsgSpace(4))
	_, size, _, _, err := c.conn.ReadMsgUnix(flag, rights)
	if err != nil {
		return nil, false, err
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) != 1 {
		return nil, false, errors.Join(errors.New("no socket came"), err)
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, false, err
	}
	file := os.NewFile(uintptr(descriptors[0]), "listener")
	defer file.Close() //nolint:errcheck // FileListener makes a duplicate
	listener, err = net.FileListener(file)
	return listener, flag[0] != 0, err
}

// finish ends tf's side. The outcome is empty if the process has died.
func (c *control) finish() outcome {
	defer c.conn.Close() //nolint:errcheck // all has been said
	_ = c.conn.CloseWrite()
	var o outcome
	_ = c.receive(&o)
	return o
}
