package zarf

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/kube"
)

const bearer = "t0ps3cret"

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
		if r.Header.Get("Authorization") != "Bearer "+bearer {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"metadata":{"uid":"5d1c"}}`)
	})
	mux.Handle("GET /", secrets)
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	useKubeconfig(t, kubeconfig(fmt.Sprintf("{server: %q, insecure-skip-tls-verify: true}", server.URL+"/proxy"), user))
	c, err := ambient.OpenCluster("")
	succeed(t, err)
	return c
}

const withToken = "{token: " + bearer + "}"

const emptyList = `{"kind":"SecretList","metadata":{},"items":[]}`

func TestLiveServer(t *testing.T) {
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
		c, err := Env{Getenv: os.Getenv}.OpenCluster("")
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
		handler http.HandlerFunc
		want    string
		retried bool
	}{
		"unauthorised":     {answer(401, bearer), "answered 401 Unauthorized", false},
		"no such API":      {answer(404, bearer), "answered 404 Not Found", false},
		"broken":           {answer(500, bearer), "answered 500 Internal Server Error", true},
		"a login page":     {answer(200, "<html>"+bearer), notAsked, true},
		"another document": {answer(200, `{"items":[]}`), notAsked, true},
		"cut short":        {answer(200, `{"kind":"SecretList","items":[{"metadata"`), "dropped the connection", true},
		"endless":          {answer(200, `{"kind":"SecretList","metadata":{"continue":"on"}}`), notAsked, true},
		"silent":           {stall(""), "did not answer within 1s", true},
		"stalling":         {stall(`{"kind":"SecretList","items":[`), "did not answer within 1s", true},
	} {
		var requests atomic.Int64
		client := serve(t, withToken, func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			c.handler(w, r)
		})
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := client.Read(t.Context())
			if v.Reached || v.Problem != "the API server "+c.want || (requests.Load() > 1) != c.retried {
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
		case 3:
			fmt.Fprint(w, emptyList[:20])
		default:
			fmt.Fprint(w, emptyList)
		}
	})
	if v := c.Read(t.Context()); !v.Listed || v.UID != "5d1c" {
		t.Errorf("%+v", v)
	}
}

func TestSlowCredentialPlugin(t *testing.T) {
	credential := `{"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","status":{"token":"` + bearer + `"}}`
	for script, want := range map[string]string{
		"echo '" + credential + "'":          "",
		"echo " + bearer:                     `the login of kube context "c" failed: it gave no credentials that can be used`,
		"exit 7":                             `the login of kube context "c" failed: executable sh failed with exit code 7`,
		"sleep 2; echo '" + credential + "'": "",
	} {
		user := fmt.Sprintf("{exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: IfAvailable, command: sh, args: [-c, %q]}}", script)
		c := serve(t, user, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, emptyList) })
		if v := c.Read(t.Context()); v.Problem != want || v.Reached != (want == "") {
			t.Errorf("%s: %+v", script, v)
		}
	}
}

func TestBadKubeconfig(t *testing.T) {
	const server = "{server: https://127.0.0.1:1"
	for text, want := range map[string]string{
		"":                        "the kubeconfig names no server: there is no current context in ",
		"current-context: c":      `the kubeconfig names no server: it has no context "c"`,
		kubeconfig("{}", "{}"):    `the kubeconfig names no server for cluster "c" of context "c"`,
		"a: b\ntoken: [" + bearer: "config is not valid YAML, at line 2",
		bearer:                    "config is not a kubeconfig",
		"clusters: " + bearer:     "has a value of the wrong type at clusters",
		kubeconfig(server+", certificate-authority-data: '!'}", withToken):            "not base64",
		kubeconfig(server+", certificate-authority-data: eA==}", withToken):           "unable to load root certificates",
		kubeconfig(server+", certificate-authority: gone.crt}", withToken):            "gone.crt: no such file",
		kubeconfig(server+", proxy-url: 'ftp://me:"+bearer+"@127.0.0.1'}", withToken): "invalid 'proxy-url' (URL)",
		kubeconfig(server+"}", "{auth-provider: {name: gcp}}"):                        `no Auth Provider found for name "gcp"`,
	} {
		useKubeconfig(t, text)
		_, err := ambient.OpenCluster("")
		if said := fmt.Sprint(err); !strings.Contains(said, want) || strings.Contains(said, bearer) || errors.Is(err, ErrNoServer) != strings.Contains(want, "no server") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestServerIsShownWithoutCredentials(t *testing.T) {
	useKubeconfig(t, kubeconfig(`{server: "https://me:`+bearer+`@127.0.0.1:1/k8s?key=`+bearer+`"}`, "{}"))
	c, err := ambient.OpenCluster("")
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

const record = `{"name":"a","data":{"metadata":{"name":"a"},"variables":[{"sensitive":true,"default":"` + bearer + `"}],"components":[{"name":"c"}]},` +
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
		"wrong type":     {[]byte(`{"name":["` + bearer + `"]}`), "", "not a package record"},
		"too large":      {gzipped(strings.Repeat(" ", maxRecordSize) + record), "gzip", "limit of 16 MiB"},
		"too many parts": {[]byte(`{"deployedComponents":[` + strings.Repeat("{},", maxComponents) + `{}]}`), "", "limit of 10000"},
	} {
		r, err := decodeRecord(c.data, c.compression)
		kept, _ := json.Marshal(r)
		if !strings.Contains(fmt.Sprint(err), c.want) || (err == nil) != (c.want == "") || strings.Contains(fmt.Sprint(err, string(kept)), bearer) {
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
		p, err := decodePage(bytes.NewReader(body), listedRecord)
		if err == nil && json.NewDecoder(bytes.NewReader(body)).Decode(new(json.RawMessage)) != nil {
			t.Errorf("%d records from what is not whole JSON", len(p.items))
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
