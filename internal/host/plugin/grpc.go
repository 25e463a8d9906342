package plugin

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
)

const (
	contentType   = "application/grpc"
	statusHeader  = "Grpc-Status"
	messageHeader = "Grpc-Message"
	prefixSize    = 5 // a flag for compression, and the length
)

// A Code is a gRPC status code.
type Code int

// The codes that a host gives or looks for.
const (
	codeOK Code = 0
	// FailedPrecondition makes the engine show the status's message.
	FailedPrecondition Code = 9
	// Unimplemented says that there is no such method.
	Unimplemented Code = 12
	// Unavailable makes the engine say "Plugin did not respond".
	Unavailable Code = 14
)

// A StatusError is a call that ended with a code other than OK.
type StatusError struct {
	Code    Code
	Message string
}

func (e *StatusError) Error() string { return e.Message }

// statusIn returns the error that a call's last headers stand for, if any.
func statusIn(header http.Header) error {
	code, err := strconv.Atoi(header.Get(statusHeader))
	if err != nil {
		return errors.New("the provider's answer has no status")
	}
	if Code(code) == codeOK {
		return nil
	}
	message, err := url.PathUnescape(header.Get(messageHeader))
	if err != nil {
		message = header.Get(messageHeader)
	}
	return &StatusError{Code(code), message}
}

// statusOf returns how a call ended. Its body must have been read to the end.
func statusOf(resp *http.Response) error {
	if resp.Header.Get(statusHeader) != "" {
		return statusIn(resp.Header) // a call that fails at once sends headers only
	}
	return statusIn(resp.Trailer)
}

func framed(message []byte) []byte {
	frame := make([]byte, 1, prefixSize+len(message))
	frame = binary.BigEndian.AppendUint32(frame, uint32(len(message)))
	return append(frame, message...)
}

// ReadMessage reads the next message of a call. After the last it returns io.EOF.
func ReadMessage(r io.Reader) ([]byte, error) {
	var prefix [prefixSize]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	if prefix[0] != 0 {
		return nil, errors.New("the message is compressed")
	}
	// The buffer grows as bytes come, so that a damaged length costs no memory.
	size := int64(binary.BigEndian.Uint32(prefix[1:]))
	message, err := io.ReadAll(io.LimitReader(r, size))
	if err == nil && int64(len(message)) < size {
		err = io.ErrUnexpectedEOF
	}
	return message, err
}

// A Reply is the answer to one call, as a server writes it.
type Reply struct{ w http.ResponseWriter }

// NewReply begins an answer, which [Reply.End] must end.
func NewReply(w http.ResponseWriter) Reply {
	w.Header().Set("Content-Type", contentType)
	return Reply{w}
}

// Write sends bytes that are already framed, and does not hold them back, as
// they may be an event of a stream.
func (r Reply) Write(frames []byte) (int, error) {
	n, err := r.w.Write(frames)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(r.w).Flush()
}

// Send sends one message.
func (r Reply) Send(message []byte) error {
	_, err := r.Write(framed(message))
	return err
}

// End sets the call's status. An error that is no [StatusError] means that the
// provider could not be reached.
func (r Reply) End(err error) {
	status, ok := errors.AsType[*StatusError](err)
	switch {
	case err == nil:
		status = &StatusError{Code: codeOK}
	case !ok:
		status = &StatusError{Unavailable, err.Error()}
	}
	r.w.WriteHeader(http.StatusOK)
	r.w.Header().Set(http.TrailerPrefix+statusHeader, fmt.Sprint(int(status.Code)))
	r.w.Header().Set(http.TrailerPrefix+messageHeader, url.PathEscape(status.Message))
}
