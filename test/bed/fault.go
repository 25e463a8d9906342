package bed

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"
)

// Faults are the ways in which a [Proxy] can spoil an answer, by name.
var Faults = map[string]http.HandlerFunc{
	"missing":   answering(http.StatusNotFound),
	"refused":   answering(http.StatusForbidden),
	"busy":      answering(http.StatusServiceUnavailable),
	"throttled": answering(http.StatusTooManyRequests),
	"reset":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	"slow":      neverAnswer,
	"garbage":   func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Please sign in</html>") },
	"cut": func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		_, _ = io.WriteString(w, `{"kind":"SecretList","items":[`)
	},
}

func answering(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // A server notices that its client has left only after it has read the body.
	<-r.Context().Done()
}

// A Proxy stands before an API server or a registry, and spoils the answers to tf's
// own requests. The provider's get through, so a change that tf lets pass is made.
type Proxy struct {
	*httptest.Server

	mu       sync.Mutex
	fault    http.HandlerFunc
	text     string
	duration time.Duration
	began    time.Time
}

// StartProxy starts a proxy that speaks the target's scheme. Its certificate is not trusted.
func StartProxy(target string) (*Proxy, error) {
	to, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	forward := httputil.NewSingleHostReverseProxy(to)
	forward.Transport = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	forward.ErrorLog, forward.FlushInterval = quiet, -1

	p := &Proxy{}
	p.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := p.faultFor(r); fault != nil {
			fault(w, r)
		} else {
			forward.ServeHTTP(w, r)
		}
	}))
	p.Config.ErrorLog = quiet
	if to.Scheme == "https" {
		p.StartTLS()
	} else {
		p.Start()
	}
	return p, nil
}

// Spoil answers with fault each request whose first line, such as "GET /version", contains
// a text. It does so for a time that starts at the first of them. A nil fault ends that.
func (p *Proxy) Spoil(fault http.HandlerFunc, text string, duration time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault, p.text, p.duration, p.began = fault, text, duration, time.Time{}
}

// Struck reports whether any answer has been spoiled since the last call to Spoil.
func (p *Proxy) Struck() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.began.IsZero()
}

func (p *Proxy) faultFor(r *http.Request) http.HandlerFunc {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fault == nil || r.UserAgent() != "tapguard" || !strings.Contains(r.Method+" "+r.URL.RequestURI(), p.text) {
		return nil
	}
	if p.began.IsZero() {
		p.began = time.Now()
	}
	if time.Since(p.began) > p.duration {
		return nil
	}
	return p.fault
}
