package zarf

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapguard/tapguard/internal/fact"
)

// helmSecret returns a revision as the API server lists it. stored is what Helm has packed.
func helmSecret(namespace, name string, version int, status string, stored []byte) string {
	release, _ := json.Marshal([]byte(base64.StdEncoding.EncodeToString(stored)))
	return fmt.Sprintf(`{"metadata":{"namespace":%q,"labels":{"name":%q,"version":"%d","status":%q}},"data":{"release":%s}}`, namespace, name, version, status, release)
}

func withValue(value string) []byte { return gzipped(`{"name":"r","config":{"a":` + value + `}}`) }

func secretList(items ...string) string {
	return `{"kind":"SecretList","items":[` + strings.Join(items, ",") + `]}`
}

func TestReleases(t *testing.T) {
	t.Setenv("HELM_DRIVER", "configmap") // Zarf pays it no heed
	list := secretList(
		helmSecret("n", "plain", 1, "deployed", []byte(`{"name":"r","config":{"a":9007199254740993}}`)),
		helmSecret("n", "retried", 10, "failed", withValue("10")),
		helmSecret("n", "retried", 9, "deployed", withValue("9")),
		helmSecret("n", "failed", 1, "failed", withValue("1")),
		helmSecret("n", "kept", 2, "uninstalled", withValue("2")),
		helmSecret("n", "cut", 1, "deployed", withValue(`"` + bearer + `"`)[:30]),
		helmSecret("n", "early", 1, "deployed", gzipped(`{"name":"r"}},"config":{"a":1}}`)),
		helmSecret("n", "other", 1, "deployed", gzipped("null")),
		helmSecret("n", "large", 1, "deployed", gzipped(strings.Repeat(" ", maxReleaseSize+1))),
	)
	client := serve(t, withToken, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Query().Get("labelSelector"), "status!=superseded") {
			t.Error("the whole history is asked for")
		}
		if strings.Contains(r.URL.Path, "/closed/") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		fmt.Fprint(w, list)
	})
	client.patience = clusterPatience
	for name, want := range map[string]string{
		"n/plain":    "1 deployed map[a:9007199254740993] ",
		"n/retried":  "10 failed map[a:9] ",
		"n/failed":   "1 failed map[a:1] ",
		"n/kept":     "2 uninstalled map[] ",
		"n/absent":   "0  map[] ",
		"closed/a,b": "0  map[] ",
		"n/cut":      "0  map[] the Secret of its revision 1 is damaged, or holds no Helm release",
		"n/early":    "0  map[] the Secret of its revision 1 is damaged, or holds no Helm release",
		"n/other":    "0  map[] the Secret of its revision 1 is damaged, or holds no Helm release",
		"n/large":    "0  map[] the Secret of its revision 1 unpacks to more than the limit of 32 MiB",
		"closed/any": "0  map[] no permission to list the Secrets of its namespace",
	} {
		var release fact.Release
		release.Namespace, release.Name, _ = strings.Cut(name, "/")
		l := client.Releases(t.Context(), []fact.Release{release})[release]
		if got := fmt.Sprintf("%d %s %v %s", l.Revision, l.Status, l.Values, l.Problem); got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}

func TestReleasesInManyNamespaces(t *testing.T) {
	var wanted []fact.Release
	var secrets []string
	for i := range 3 * parallel {
		wanted = append(wanted, fact.Release{Namespace: fmt.Sprint("n", i), Name: "r"})
		secrets = append(secrets, helmSecret(wanted[i].Namespace, "r", i+1, "deployed", withValue("1")))
	}
	for everywhere, want := range map[bool]int{true: 1, false: 1 + len(wanted)} {
		var requests atomic.Int64
		client := serve(t, withToken, func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			if !everywhere && !strings.Contains(r.URL.Path, "/namespaces/") {
				w.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprint(w, secretList(secrets...))
		})
		client.patience = clusterPatience
		live := client.Releases(t.Context(), wanted)
		for i, release := range wanted {
			if live[release].Revision != i+1 {
				t.Errorf("%s: %+v", release, live[release])
			}
		}
		if int(requests.Load()) != want {
			t.Errorf("with a list of all namespaces %t: %d requests, want %d", everywhere, requests.Load(), want)
		}
	}
}
