// Package kube asks an API server about objects: which kinds it serves, which objects it
// holds, and what it would make of an object that Helm applied. It changes nothing.
//
// Every request goes through [Client.send], which bounds how many are under way and marks each
// write as a dry run. A request that fails is reported in its own result, and never as an empty one.
package kube

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tapguard/tapguard/internal/zarf"
)

// parallel is how many requests are under way at once. Without HTTP/2, client-go keeps 25 connections open.
const parallel = 24

// bytesPerSlot makes a large request count as several. The API server needs seconds for
// a large CRD, and would answer none of them in time if it were given all at once.
const bytesPerSlot = 64 << 10

// errUnexpected is for a success with the wrong body, such as a proxy's login page.
var errUnexpected = errors.New("the API server gave an answer that is not what was asked for")

// A Server sends requests to one API server. [zarf.Client] is one.
type Server interface {
	// Do tries a request until it gets a definite answer. The error's text is fit to be shown.
	Do(context.Context, zarf.Request) (zarf.Response, error)
}

// A Client asks one API server. Its methods may be called at the same time.
//
// Once a request has got no answer, all later ones fail with it. So make a new Client for each verdict.
type Client struct {
	server Server
	slots  *semaphore.Weighted
	outage atomic.Pointer[error]
}

// New returns a client. It contacts nothing.
func New(server Server) *Client {
	return &Client{server: server, slots: semaphore.NewWeighted(parallel)}
}

// send is the only way to the server.
func (c *Client) send(ctx context.Context, r zarf.Request) (zarf.Response, error) {
	if r.Method != http.MethodGet {
		query := url.Values{}
		maps.Copy(query, r.Query)
		query.Set("dryRun", metav1.DryRunAll)
		r.Query = query
	}
	r.Definite = isDefinite

	slots := int64(min(1+len(r.Body)/bytesPerSlot, parallel/2))
	_ = c.slots.Acquire(context.WithoutCancel(ctx), slots) // it fails only if its context ends
	defer c.slots.Release(slots)
	if outage := c.outage.Load(); outage != nil {
		return zarf.Response{}, *outage
	}
	response, err := c.server.Do(ctx, r)
	if err != nil && ctx.Err() == nil {
		c.outage.CompareAndSwap(nil, &err)
	}
	return response, err
}

// isDefinite tells the API server's own refusal from an outage, where both have status 500.
func isDefinite(response zarf.Response) bool {
	status, isStatus := statusOf(response)
	if !isStatus || response.Status != http.StatusInternalServerError {
		return false
	}
	return status.Reason != metav1.StatusReasonServerTimeout && !storageFailed.MatchString(status.Message)
}

// statusOf decodes the API server's account of a failure. A proxy's error page is none.
func statusOf(response zarf.Response) (status metav1.Status, isStatus bool) {
	err := json.Unmarshal(response.Body, &status)
	if status.Details == nil {
		status.Details = &metav1.StatusDetails{}
	}
	return status, err == nil && status.Kind == "Status"
}

// inOrder calls ask for the questions side by side, and returns the answers in the questions' order.
func inOrder[Q, A any](questions []Q, ask func(Q) A) []A {
	answers := make([]A, len(questions))
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, question := range questions {
		group.Go(func() error {
			answers[i] = ask(question)
			return nil
		})
	}
	_ = group.Wait() // each failure is kept in its answer
	return answers
}
