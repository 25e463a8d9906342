package bed

import (
	"fmt"
	"io"
	"net/http"
	"strings"
)

// ServeNoObjects answers as a cluster that has no object yet, and would take any. It is for quick tests, which start no API server.
// It reports false for a request about something else.
func ServeNoObjects(w http.ResponseWriter, r *http.Request) bool {
	const kinds = `{"kind": "APIGroupDiscoveryList", "items": [{"metadata": {"name": %q}, "versions": [{"version": "v1", "resources": [
		{"resource": %q, "responseKind": {"kind": %q}, "scope": "Namespaced"}]}]}]}`
	switch path := r.URL.Path; {
	case path == "/version":
		fmt.Fprint(w, `{"gitVersion": "v1.34.0"}`)
	case path == "/api":
		fmt.Fprintf(w, kinds, "", "configmaps", "ConfigMap")
	case path == "/apis":
		fmt.Fprintf(w, kinds, "apps", "deployments", "Deployment")
	case r.Method != http.MethodGet:
		_, _ = io.Copy(w, r.Body)
	case strings.Contains(path, "/configmaps/") || strings.Contains(path, "/deployments/") || strings.HasSuffix(path, "/zarf-state"):
		http.Error(w, `{"kind": "Status", "reason": "NotFound"}`, http.StatusNotFound)
	default:
		return false
	}
	return true
}
