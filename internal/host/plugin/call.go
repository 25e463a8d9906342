package plugin

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
)

// buffers keeps the garbage of a call small.
var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// Forward makes a call with the framed messages in body, and copies the frames
// of its answer to out. It decodes neither.
func (p *Process) Forward(ctx context.Context, method Method, body io.Reader, out io.Writer) error {
	resp, err := p.open(ctx, method, body)
	if err != nil {
		return err
	}
	defer resp.Body.Close() //nolint:errcheck // only read

	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	if _, err := io.CopyBuffer(out, resp.Body, buffer[:]); err != nil {
		return err
	}
	return statusOf(resp)
}

// Call sends one message and returns the one that answers it.
func (p *Process) Call(ctx context.Context, method Method, message []byte) ([]byte, error) {
	var answer bytes.Buffer
	if err := p.Forward(ctx, method, bytes.NewReader(framed(message)), &answer); err != nil {
		return nil, err
	}
	return ReadMessage(&answer)
}

func (p *Process) open(ctx context.Context, method Method, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+serverName+string(method), body)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {contentType}, "Te": {"trailers"}}
	return p.conn.RoundTrip(req)
}

// drainStdio logs what the provider prints, until it ends. A provider whose
// stream nobody reads blocks once its pipe is full.
func (p *Process) drainStdio(log *Log) {
	resp, err := p.open(context.Background(), Stdio, bytes.NewReader(framed(nil)))
	if err != nil {
		return
	}
	defer resp.Body.Close() //nolint:errcheck // only read
	for {
		data, err := ReadMessage(resp.Body)
		if err != nil {
			return
		}
		if fields, err := parse(data); err == nil {
			const channelField, dataField, stderrChannel = 1, 2, 2
			log.printed(p.name, fields.number(channelField) == stderrChannel, fields.bytes(dataField))
		}
	}
}
