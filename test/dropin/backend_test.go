package dropin

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// A backend serves the engines' "http" state protocol, with locking.
type backend struct {
	*httptest.Server
	mu          sync.Mutex
	state, lock []byte
}

func newBackend(t *testing.T) *backend {
	b := new(backend)
	b.Server = httptest.NewServer(b)
	t.Cleanup(b.Close)
	return b
}

func (b *backend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case r.Method == http.MethodGet && b.state == nil:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodGet:
		_, _ = w.Write(b.state)
	case r.Method == http.MethodPost:
		b.state = body
	case r.Method == "LOCK" && b.lock != nil:
		w.WriteHeader(http.StatusLocked)
		_, _ = w.Write(b.lock)
	case r.Method == "LOCK":
		b.lock = body
	case r.Method == "UNLOCK":
		b.lock = nil
	}
}

func (b *backend) contents() (state string, locked bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.state), b.lock != nil
}
