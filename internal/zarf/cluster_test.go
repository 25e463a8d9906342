package zarf

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/kube"
)

const token = "t0ps3cret"

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// useKubeconfig makes text the ambient kubeconfig, outside any pod, and returns its path.
func useKubeconfig(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	succeed(t, os.WriteFile(path, []byte(text), 0o600))
	t.Setenv("KUBECONFIG", path)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	return path
}

func kubeconfig(cluster, user string) string {
	return fmt.Sprintf("current-context: c\ncontexts: [{name: c, context: {cluster: c, user: u}}]\nclusters: [{name: c, cluster: %s}]\nusers: [{name: u, user: %s}]\n", cluster, user)
}

// serve opens a client on an API server that has a UID, and leaves the rest to secrets.
func serve(t *testing.T, user string, secrets http.HandlerFunc) *Client {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /proxy/api/v1/namespaces/kube-system", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"metadata":{"uid":"5d1c"}}`)
	})
	mux.Handle("GET /", secrets)
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	useKubeconfig(t, kubeconfig(fmt.Sprintf("{server: %q, insecure-skip-tls-verify: true}", server.URL+"/proxy"), user))
	c, err := OpenCluster()
	succeed(t, err)
	return c
}

const withToken = "{token: " + token + "}"

const emptyList = `{"kind":"SecretList","metadata":{},"items":[]}`

func TestRealServer(t *testing.T) {
	ctx := t.Context()
	server, err := bed.StartCluster(ctx)
	succeed(t, err)
	defer server.Close()
	succeed(t, server.AddRecord(ctx, "alias-my-podinfo-team-a"))
	for i := range pageSize + 1 {
		succeed(t, server.Apply(ctx, kube.RecordSecret(fmt.Sprint("filler", i), "")))
	}
	_, err = server.Do(ctx, http.MethodPost, "/api/v1/"+secretsPath, []byte(`{"metadata":{"name":"zarf-package-bare"},"stringData":{"data":"{\"name\":\"bare\"}"}}`))
	succeed(t, err)
	open := func(user bed.User) *Client {
		succeed(t, server.AddContext(useKubeconfig(t, "current-context: here"), "here", user))
		c, err := OpenCluster()
		succeed(t, err)
		return c
	}

	c := open(bed.Admin)
	v := c.Read(ctx)
	if v.UID != server.UID || !v.Listed || v.Restricted || len(v.Records) != pageSize+2 {
		t.Fatalf("UID %q, listed %t, problem %q, %d records", v.UID, v.Listed, v.Problem, len(v.Records))
	}
	if first, last := v.Records[0], v.Records[pageSize+1]; first.Unreadable == "" || last.Flaw() != "" || last.ID().String() != "team-a:my-podinfo" {
		t.Errorf("a bad record hides a good one: %+v, %+v", first, last)
	}
	c.Fetch(ctx, &v, []string{"zarf-package-bare", "zarf-package-bare", "zarf-package-gone", "zarf-package-filler0"}, nil)
	if len(v.Records) != pageSize+3 || v.Records[pageSize+2].Name != "bare" {
		t.Errorf("the record without a label was not added once: %d records", len(v.Records))
	}

	c = open(bed.Limited)
	v = c.Read(ctx)
	if want := "no permission to list the Secrets of namespace zarf or to get namespace kube-system"; !v.Restricted || v.Problem != want {
		t.Errorf("without rights: %+v", v)
	}
	if c.Fetch(ctx, &v, nil, []string{"zarf-package-bare"}); !v.Reached {
		t.Errorf("a record that is only wanted stops the read: %+v", v)
	}
	if c.Fetch(ctx, &v, []string{"zarf-package-bare"}, nil); v.Reached {
		t.Errorf("a forbidden record passes for an absent one: %+v", v)
	}
}

func TestFaults(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
	}
	stall := func(begin string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if begin != "" {
				fmt.Fprint(w, begin)
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		}
	}
	const notAsked = "gave an answer that is not what was asked for"
	for name, c := range map[string]struct {
		handler  http.HandlerFunc
		want     string
		requests int64
	}{
		"unauthorised":     {answer(401, token), "answered 401 Unauthorized", 1},
		"no such API":      {answer(404, token), "answered 404 Not Found", 1},
		"broken":           {answer(500, token), "answered 500 Internal Server Error", 4},
		"a login page":     {answer(200, "<html>"+token), notAsked, 1},
		"another document": {answer(200, `{"items":[]}`), notAsked, 1},
		"cut short":        {answer(200, `{"kind":"SecretList","items":[{"metadata"`), "dropped the connection", 1},
		"endless":          {answer(200, `{"kind":"SecretList","metadata":{"continue":"on"}}`), notAsked, maxPages},
		"silent":           {stall(""), "did not answer within 1s", 1},
		"stalling":         {stall(`{"kind":"SecretList","items":[`), "did not answer within 1s", 1},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int64
			client := serve(t, withToken, func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				c.handler(w, r)
			})
			if strings.Contains(c.want, "within") {
				client.patience = time.Second
			}
			v := client.Read(t.Context())
			if v.Reached || v.Problem != "the API server "+c.want || requests.Load() != c.requests {
				t.Errorf("reached %t after %d requests: %s", v.Reached, requests.Load(), v.Problem)
			}
		})
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	var requests atomic.Int64
	c := serve(t, withToken, func(w http.ResponseWriter, _ *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			panic(http.ErrAbortHandler)
		default:
			fmt.Fprint(w, emptyList)
		}
	})
	if v := c.Read(t.Context()); !v.Listed || v.UID != "5d1c" {
		t.Errorf("%+v", v)
	}
}

func TestCredentialPlugin(t *testing.T) {
	credential := `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"` + token + `"}}`
	for script, want := range map[string]string{
		"echo '" + credential + "'": "",
		"echo " + token:             "the API server could not be asked: a credential plugin or the TLS handshake failed",
		"exec sleep 3 2>&-":         "the API server did not answer within 1s",
	} {
		user := fmt.Sprintf("{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: IfAvailable, command: sh, args: [-c, %q]}}", script)
		c := serve(t, user, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, emptyList) })
		if strings.Contains(want, "within") {
			c.patience = time.Second
		}
		if v := c.Read(t.Context()); v.Problem != want || v.Reached != (want == "") {
			t.Errorf("%s: %+v", script, v)
		}
	}
}

func TestBadKubeconfig(t *testing.T) {
	for text, want := range map[string]string{
		"":                   "there is no kubeconfig with a current context",
		"token: [" + token:   "the kubeconfig cannot be read or parsed",
		"current-context: c": `kube context "c" lacks its cluster`,
		kubeconfig("{server: https://127.0.0.1:1, certificate-authority-data: eA==}", withToken): `kube context "c" lacks its cluster, or has`,
	} {
		useKubeconfig(t, text)
		if _, err := OpenCluster(); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), token) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestServerIsShownWithoutCredentials(t *testing.T) {
	useKubeconfig(t, kubeconfig(`{server: "https://me:`+token+`@127.0.0.1:1/k8s?key=`+token+`"}`, "{}"))
	c, err := OpenCluster()
	succeed(t, err)
	if c.Server != "https://127.0.0.1:1" {
		t.Errorf("server %s", c.Server)
	}
}

func gzipped(data string) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, data)
	_ = w.Close()
	return b.Bytes()
}

const record = `{"name":"a","data":{"metadata":{"name":"a"},"variables":[{"default":"` + token + `"}],"components":[{"name":"c"}]},` +
	`"deployedComponents":[{"name":"c","installedCharts":[{"namespace":"n","chartName":"r"}]}]}`

func TestDecodeRecord(t *testing.T) {
	for name, c := range map[string]struct {
		data              []byte
		compression, want string
	}{
		"plain":          {[]byte(record), "", ""},
		"gzip":           {gzipped(record), "gzip", ""},
		"unmarked gzip":  {gzipped(record), "", "not a package record"},
		"truncated gzip": {gzipped(record)[:60], "gzip", "damaged"},
		"other format":   {[]byte(record), "zstd", "other than gzip"},
		"empty":          {nil, "", `no key "data"`},
		"wrong type":     {[]byte(`{"name":["` + token + `"]}`), "", "not a package record"},
		"too large":      {gzipped(strings.Repeat(" ", maxRecordSize) + record), "gzip", "limit of 16 MiB"},
		"too many parts": {[]byte(`{"deployedComponents":[` + strings.Repeat("{},", maxComponents) + `{}]}`), "", "limit of 10000"},
	} {
		r, err := decodeRecord(c.data, c.compression)
		kept, _ := json.Marshal(r)
		if !strings.Contains(fmt.Sprint(err), c.want) || (err == nil) != (c.want == "") || strings.Contains(fmt.Sprint(err, string(kept)), token) {
			t.Errorf("%s: %v, keeping %s", name, err, kept)
		}
		if got := fmt.Sprint(r.Optional(), r.Releases()); err == nil && got != "[c] [n/r]" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func FuzzDecodePage(f *testing.F) {
	list, err := os.ReadFile(bed.Data("recorded", "alias-chartonly", "02-apply-first.secrets.json"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(list)
	f.Add([]byte(emptyList))
	f.Fuzz(func(t *testing.T, body []byte) {
		p, err := decodePage(bytes.NewReader(body))
		if err == nil && json.NewDecoder(bytes.NewReader(body)).Decode(new(json.RawMessage)) != nil {
			t.Errorf("%d records from what is not whole JSON", len(p.records))
		}
	})
}

func FuzzDecodeRecord(f *testing.F) {
	f.Add([]byte(record), "")
	f.Add(gzipped(record), "gzip")
	f.Fuzz(func(t *testing.T, data []byte, compression string) {
		r, err := decodeRecord(data, compression)
		r.Secret = "zarf-package-a"
		if r.Flaw() == "" && (err != nil || r.Name != "a" || r.Data.Metadata.Name != "a" || r.NamespaceOverride != "") {
			t.Errorf("%+v passes for the record of a: %v", r, err)
		}
	})
}
