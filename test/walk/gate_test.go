package walk

import (
	"bytes"
	"cmp"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// A fault spoils one estate's apply, after some of its writes have got through.
type fault struct {
	// A fault that cuts lets no more writes through. That leaves the cluster as a killed
	// apply does, and spares the other walks. Any other fault refuses one object.
	cuts  bool
	after int
}

// A gate stands before the API server, and makes applies fail. Reads and dry runs always get through.
type gate struct {
	*httptest.Server

	mu     sync.Mutex
	faults map[string]*fault // by estate
	struck map[string]string // how each estate's apply was spoiled
}

// startGate serves the cluster of one kubeconfig, and writes another that leads to the gate.
func startGate(from, to string) (*gate, error) {
	config, err := clientcmd.BuildConfigFromFlags("", from)
	if err != nil {
		return nil, err
	}
	target, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog, forward.FlushInterval = log.New(io.Discard, "", 0), -1
	forward.Transport, err = rest.TransportFor(config)
	if err != nil {
		return nil, err
	}

	g := &gate{}
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil || g.refuses(r, body) {
			http.Error(w, "the walk refuses this write", http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
	}))
	return g, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"gate": {Server: g.URL}},
		Contexts:       map[string]*api.Context{"gate": {Cluster: "gate"}},
		CurrentContext: "gate",
	}, to)
}

// arm sets the faults of the next apply.
func (g *gate) arm(faults map[string]*fault) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.faults, g.struck = faults, map[string]string{}
}

// strike says how an estate's last apply was spoiled, or is empty.
func (g *gate) strike(estate string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.struck[estate]
}

func (g *gate) refuses(r *http.Request, body []byte) bool {
	if r.Method == http.MethodGet || r.URL.Query().Has("dryRun") {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	estate := cmp.Or(estateName.FindString(r.URL.Path), string(estateName.Find(body)))
	f := g.faults[estate]
	isBookkeeping := strings.Contains(r.URL.Path, "/secrets") // Zarf's records and Helm's releases

	switch {
	case f != nil && f.cuts && f.after == 0:
		g.struck[estate] = "was cut off"
	case !isBookkeeping && bytes.Contains(body, []byte(badGreeting)):
		g.struck[estate] = "failed on a bad value"
	case f == nil || isBookkeeping && !f.cuts:
		return false
	case f.after > 0:
		f.after--
		return false
	default:
		g.struck[estate] = "failed on an object"
		delete(g.faults, estate)
	}
	return true
}
