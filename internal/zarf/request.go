package zarf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// admissionPatience is how many times the patience a request gets on top, if it passes admission. The first try
// then outlasts the 30 s for which the API server may wait for a webhook, so the server can say which one is down.
const admissionPatience = 3

// A Request is one request to the API server.
type Request struct {
	Method string
	Path   string // escaped, such as "/apis/apps/v1/deployments"
	Query  url.Values
	Accept string // JSON, if it is empty

	ContentType string
	Body        []byte

	// Definite reports whether an answer will be the same at the next try, though its status
	// is one that an outage has too. It may be nil.
	Definite func(Response) bool
}

// A Response is an answer that trying again would not change. It need not be a success.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Problem words the answer's status. It repeats nothing of the body.
func (r Response) Problem() string { return statusError(r.Status).Error() }

// Do sends a request until it gets a definite answer, or the client's patience is spent. The error's text is fit to be shown.
func (c *Client) Do(ctx context.Context, r Request) (Response, error) {
	var extra time.Duration
	if r.Method != http.MethodGet {
		extra = admissionPatience * c.patience
	}
	response, err := persistLonger(ctx, c.patience, extra, func(ctx context.Context) (Response, error) {
		response, err := c.exchange(ctx, r)
		if err != nil {
			utilnet.CloseIdleConnectionsFor(c.http.Transport) // the fault may lie in the connection
			return Response{}, err
		}
		status := statusError(response.Status)
		if mayPass(status) && (r.Definite == nil || !r.Definite(response)) {
			return Response{}, status
		}
		if response.Status == http.StatusOK && !bytes.HasPrefix(response.Body, []byte("{")) {
			return Response{}, errors.New("the answer is no JSON object") // such as a proxy's login page
		}
		return response, nil
	})
	if err != nil {
		patient := *c
		patient.patience += extra
		return Response{}, errors.New(patient.describe(err))
	}
	return response, nil
}

// exchange makes one try.
func (c *Client) exchange(ctx context.Context, r Request) (Response, error) {
	target := c.base.JoinPath(r.Path)
	target.RawQuery = r.Query.Encode()
	req, err := http.NewRequestWithContext(ctx, r.Method, target.String(), bytes.NewReader(r.Body))
	if err != nil {
		return Response{}, err
	}
	req.Header.Set("Accept", cmp.Or(r.Accept, "application/json"))
	if r.ContentType != "" {
		req.Header.Set("Content-Type", r.ContentType)
	}

	resp, err := c.send(req)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = resp.Body.Close() }()

	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	return Response{Status: resp.StatusCode, Header: resp.Header, Body: body}, err
}
