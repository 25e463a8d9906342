package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/zarf"
	"github.com/tapguard/tapguard/test/bed"
)

var configMaps = fact.Resource{APIVersion: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true}

type serverFunc func(zarf.Request) (zarf.Response, error)

func (f serverFunc) Do(_ context.Context, r zarf.Request) (zarf.Response, error) { return f(r) }

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, kubeconfig string, patience time.Duration) *Client {
	t.Helper()
	env := map[string]string{"KUBECONFIG": kubeconfig}
	server, err := zarf.Env{Getenv: func(name string) string { return env[name] }, Patience: patience}.OpenCluster("")
	succeed(t, err)
	return New(server)
}

// serve returns a client of a server that gives every request to handler.
func serve(t *testing.T, patience time.Duration, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	const text = `{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}`
	succeed(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, text, server.URL), 0o600))
	return open(t, kubeconfig, patience)
}

func manyObjects(n int) (refs []fact.Ref, runs []fact.DryRun) {
	for i := range n {
		ref := fact.Ref{Resource: configMaps, Namespace: "shop", Name: fmt.Sprint("map-", i)}
		object := manifest.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": ref.Name}}
		refs = append(refs, ref)
		runs = append(runs, fact.DryRun{Ref: ref, Object: object, ServerSide: true})
	}
	return refs, runs
}

// The clock is synctest's, so the time is a count of round trips.
func TestManyObjectsOnADistantServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var underWay atomic.Int32
		c := New(serverFunc(func(r zarf.Request) (zarf.Response, error) {
			if underWay.Add(1) > parallel {
				t.Error("too many requests are under way")
			}
			defer underWay.Add(-1)
			time.Sleep(50 * time.Millisecond)
			return zarf.Response{Status: http.StatusOK, Body: fmt.Appendf(nil, `{"metadata":{"name":%q}}`, filepath.Base(r.Path))}, nil
		}))
		refs, runs := manyObjects(400)

		start := time.Now()
		var found []fact.Found
		var reading sync.WaitGroup
		reading.Go(func() { found = c.Find(t.Context(), refs) })
		answers := c.DryRun(t.Context(), runs)
		reading.Wait()

		if took := time.Since(start); took > 2*time.Second {
			t.Errorf("it took %s", took)
		}
		for i, ref := range refs {
			if found[i].Objects[0].Key().Name != ref.Name || answers[i].Result.Key().Name != ref.Name {
				t.Fatalf("the answers for %s are %v and %v", ref.Name, found[i], answers[i])
			}
		}
	})
}

// A webhook may have three times the patience of 10 s to time out. That is no outage of the API server.
func TestSlowWebhookIsWaitedFor(t *testing.T) {
	const patience = 400 * time.Millisecond
	c := serve(t, patience, func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(3*patience + patience/20)
		http.Error(w, `{"kind": "Status", "message": "failed calling webhook \"slow\": context deadline exceeded"}`, http.StatusInternalServerError)
	})
	_, runs := manyObjects(1)
	if answer := c.DryRun(t.Context(), runs)[0]; answer.Kind != fact.WebhookDown {
		t.Errorf("got %+v", answer)
	}
}

func TestAnOutageIsWaitedOutOnce(t *testing.T) {
	var sent atomic.Int32
	c := New(serverFunc(func(zarf.Request) (zarf.Response, error) {
		sent.Add(1)
		return zarf.Response{}, errors.New("the API server refused the connection")
	}))
	refs, runs := manyObjects(400)
	found, answers := c.Find(t.Context(), refs), c.DryRun(t.Context(), runs)
	for i := range refs {
		if found[i].Problem == "" || answers[i].Kind != fact.Unanswered || answers[i].Message != found[i].Problem {
			t.Fatalf("got %+v and %+v", found[i], answers[i])
		}
	}
	if sent.Load() > parallel {
		t.Errorf("%d requests were sent", sent.Load())
	}
}

func TestNoFaultPassesForAnAnswer(t *testing.T) {
	faults := map[string]http.HandlerFunc{
		"empty object": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") },
		"null":         func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "null") },
		"logged out":   func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
	}
	maps.Copy(faults, bed.Faults)
	refs, runs := manyObjects(1)
	ctx := t.Context()
	reads := map[string]func(*Client) (problem string){
		"API":   func(c *Client) string { return c.API(ctx).Problem },
		"state": func(c *Client) string { return c.ZarfState(ctx).Problem },
		"get":   func(c *Client) string { return c.Find(ctx, refs)[0].Problem },
		"list":  func(c *Client) string { return c.Find(ctx, []fact.Ref{{Resource: configMaps}})[0].Problem },
		"dry run": func(c *Client) string {
			if answer := c.DryRun(ctx, runs)[0]; answer.Kind == fact.Unanswered || answer.Kind == fact.NotAuthorized {
				return answer.Message
			}
			return ""
		},
	}
	for name, fault := range faults {
		for what, read := range reads {
			t.Run(name+"/"+what, func(t *testing.T) {
				t.Parallel()
				c := serve(t, 20*time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					fault(w, r)
				})
				if problem := read(c); problem == "" || strings.Contains(problem, "sign in") {
					t.Errorf("the problem is %q", problem)
				}
			})
		}
	}
}

// A real server gives none of these on demand.
func TestOnlyAnOutageIsTriedAgain(t *testing.T) {
	for _, test := range []struct {
		code    int
		message string
		want    fact.AnswerKind // Accepted, if it is tried again
	}{
		{500, `failed to create typed patch object (shop/a; /v1, Kind=ConfigMap): .datum: field not declared in schema`, fact.Malformed},
		{500, `Internal error occurred: something new`, fact.Unanswered},
		{400, `admission webhook "audit.example.com" does not support dry run`, fact.WebhookDown},
		{500, `etcdserver: leader changed`, fact.Accepted},
		{503, `the server is shutting down`, fact.Accepted},
		{429, `too many requests`, fact.Accepted},
	} {
		var tries atomic.Int32
		c := serve(t, 10*time.Second, func(w http.ResponseWriter, _ *http.Request) {
			if tries.Add(1) > 1 {
				_, _ = io.WriteString(w, `{"metadata":{"name":"a"}}`)
				return
			}
			w.WriteHeader(test.code)
			fmt.Fprintf(w, `{"kind":"Status","message":%q}`, test.message)
		})
		_, runs := manyObjects(1)
		if got := c.DryRun(t.Context(), runs)[0]; got.Kind != test.want {
			t.Errorf("%s: got %+v", test.message, got)
		}
	}
}

// Only a message's first line is shown.
func TestTheFirstOfSeveralErrorsIsOnTheFirstLine(t *testing.T) {
	const duplicate = `.spec.containers[name="c"].env: duplicate entries for key [name="A"]`
	c := serve(t, time.Second, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprintf(w, `{"kind":"Status","message":%q}`, "failed to create typed patch object (shop/a; /v1, Kind=Pod): errors:\n  "+duplicate+"\n  .datum: field not declared in schema")
	})
	_, runs := manyObjects(1)
	got := c.DryRun(t.Context(), runs)[0]
	if line, _, _ := strings.Cut(got.Message, "\n"); !strings.HasSuffix(line, duplicate) || len(got.Fields) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestANameLeadsToNoOtherObject(t *testing.T) {
	c := New(serverFunc(func(r zarf.Request) (zarf.Response, error) {
		t.Errorf("%s was requested", r.Path)
		return zarf.Response{}, nil
	}))
	for _, ref := range []fact.Ref{
		{Resource: configMaps, Namespace: "shop", Name: "../secrets/a"},
		{Resource: configMaps, Namespace: "..", Name: "a"},
		{Resource: configMaps, Namespace: "shop", Name: "%2e"},
	} {
		found := c.Find(t.Context(), []fact.Ref{ref})[0]
		answer := c.DryRun(t.Context(), []fact.DryRun{{Ref: ref, ServerSide: true}})[0]
		if len(found.Objects) > 0 || answer.Kind != fact.Invalid {
			t.Errorf("%+v: got %+v and %+v", ref, found, answer)
		}
	}
}

func TestAListWithoutEnd(t *testing.T) {
	page := `{"metadata":{"continue":"more"},"items":[{}` + strings.Repeat(",{}", pageSize-1) + `]}`
	c := New(serverFunc(func(zarf.Request) (zarf.Response, error) {
		return zarf.Response{Status: http.StatusOK, Body: []byte(page)}, nil
	}))
	found := c.Find(t.Context(), []fact.Ref{{Resource: configMaps}})[0]
	if len(found.Objects) != maxListed || found.Problem != "there are more configmaps than the limit of 10000" {
		t.Errorf("got %d objects, and the problem %q", len(found.Objects), found.Problem)
	}
}
