package zarf

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapguard/tapguard/test/bed"
)

const password = "hunter2"

var plainHTTP = Pull{Architecture: "amd64", AllowHTTP: true}

// startRegistry starts the bed's registry, with a Docker configuration that is the test's own.
func startRegistry(t *testing.T, password string) *bed.Registry {
	t.Helper()
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	r, err := bed.StartRegistry(t.Context(), password)
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

func TestPullsTheDefinitionAlone(t *testing.T) {
	r := startRegistry(t, "")
	l := ambient.Locate("oci://"+r.Host+"/pk/podinfo:2.0.0", plainHTTP)
	before := len(r.Requests())
	if o := new(SourceReader).ReadAll(t.Context(), []Location{l, l, l}, nil)[l]; o.Err != nil || o.Package.Metadata.Version != "2.0.0" {
		t.Fatalf("%+v", o)
	}
	if requests := r.Requests()[before:]; len(requests) != 4 { // the probe, the index, the manifest, zarf.yaml
		t.Errorf("requests: %q", requests)
	}
}

func TestReferences(t *testing.T) {
	r := startRegistry(t, "")
	const manifest = "@sha256:74750dd819a53df2bcea534cdf94d73161a1647caab48a643fe1cb9a433989f2" // of podinfo 1.0.0
	for _, c := range []struct {
		reference string
		pull      Pull
		want      string
	}{
		{"/pk/podinfo" + manifest, plainHTTP, "podinfo 1.0.0"},
		{"/pk/podinfo:2.0.0" + manifest, plainHTTP, "podinfo 1.0.0"},
		{"/pk/podinfo", plainHTTP, "the reference has neither a tag nor a digest"},
		{"/pk/Podinfo:1.0.0", plainHTTP, "it is not a valid OCI reference"},
		{"/pk/podinfo:9", plainHTTP, "the registry has no such package or tag"},
		{"/pk/podinfo:1.0.0", Pull{Architecture: "arm64", AllowHTTP: true}, "the registry has no build of it for arm64"},
		{"/pk/podinfo:1.0.0", Pull{Architecture: "amd64"}, "the registry does not speak HTTPS, and insecure_force_http is off"},
	} {
		if got := outcomeOf(t.Context(), new(SourceReader), ambient.Locate("oci://"+r.Host+c.reference, c.pull)); got != c.want {
			t.Errorf("%s: %s, want %s", c.reference, got, c.want)
		}
	}
	r.Close()
	if got := outcomeOf(t.Context(), new(SourceReader), ambient.Locate("oci://"+r.Host+"/pk/podinfo:1.0.0", plainHTTP)); got != "the registry refused the connection" {
		t.Error(got)
	}
}

func TestAMovedTagIsSeen(t *testing.T) {
	registry, r := startRegistry(t, ""), new(SourceReader)
	l := ambient.Locate("oci://"+registry.Host+"/pk/podinfo:1.0.0", plainHTTP)
	first := outcomeOf(t.Context(), r, l)
	must(t, registry.Publish(t.Context(), "other:1.0.0", "podinfo:1.0.0"))
	if second := outcomeOf(t.Context(), r, l); first != "podinfo 1.0.0" || second != "other 1.0.0" {
		t.Errorf("%s, then %s", first, second)
	}
}

func TestShorthands(t *testing.T) {
	for short, want := range map[string]string{
		"docker.io/a/b:1":            "registry-1.docker.io/a/b:1",
		"defenseunicorns/uds/core:1": "ghcr.io/defenseunicorns/packages/uds/core:1",
		"🦄/dos-games:1":              "ghcr.io/defenseunicorns/packages/dos-games:1",
	} {
		if ref, err := parseReference(short); err != nil || ref.String() != want {
			t.Errorf("%s: %s, %v", short, ref, err)
		}
	}
}

func TestSlowDockerCredentials(t *testing.T) {
	r := startRegistry(t, password)
	dir := os.Getenv("DOCKER_CONFIG")
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	for name, script := range map[string]string{
		"good":   fmt.Sprintf(`echo '{"Username":%q,"Secret":%q}'`, bed.RegistryUser, password),
		"slow":   fmt.Sprintf(`sleep 2; echo '{"Username":%q,"Secret":%q}'`, bed.RegistryUser, password),
		"broken": "echo " + password + "; exit 1",
	} {
		must(t, os.WriteFile(filepath.Join(dir, "docker-credential-"+name), []byte("#!/bin/sh\n"+script), 0o700))
	}
	auths := func(password string) string {
		return fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, r.Host, base64.StdEncoding.EncodeToString([]byte(bed.RegistryUser+":"+password)))
	}
	for config, want := range map[string]string{
		auths(password):           "podinfo 1.0.0",
		`{"credsStore":"good"}`:   "podinfo 1.0.0",
		`{"credsStore":"slow"}`:   "podinfo 1.0.0",
		`{}`:                      "the registry answered 401 Unauthorized; log in",
		auths(password + "x"):     "the registry answered 401 Unauthorized; log in",
		`{"credsStore":"broken"}`: "the Docker configuration or its credential helper failed",
		`{"auths":` + password:    "the Docker configuration cannot be read",
	} {
		must(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o600))
		got := outcomeOf(t.Context(), new(SourceReader), ambient.Locate("oci://"+r.Host+"/pk/podinfo:1.0.0", plainHTTP))
		if !strings.HasPrefix(got, want) || strings.Contains(got, password) {
			t.Errorf("%s: %s, want %s", config, got, want)
		}
	}
}

// A tampering changes a registry's answer on its way.
type tampering func(*http.Response)

// behindTLS puts an HTTPS proxy before a registry, which passes each answer through tamper.
func behindTLS(t *testing.T, r *bed.Registry, tamper tampering) Location {
	t.Helper()
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.Host})
	proxy.ModifyResponse = func(resp *http.Response) error {
		tamper(resp)
		return nil
	}
	server := httptest.NewUnstartedServer(proxy)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ErrorLog = server.Config.ErrorLog
	server.StartTLS()
	t.Cleanup(server.Close)
	return ambient.Locate("oci://"+server.Listener.Addr().String()+"/pk/podinfo:1.0.0", Pull{Architecture: "amd64", SkipTLSVerify: true})
}

func TestTLS(t *testing.T) {
	l := behindTLS(t, startRegistry(t, ""), func(*http.Response) {})
	for pull, want := range map[Pull]string{
		l.Pull: "podinfo 1.0.0",
		{Architecture: "amd64", SkipTLSVerify: true, AllowHTTP: true}: "podinfo 1.0.0",
		{Architecture: "amd64"}: "the registry has a TLS certificate that is not trusted",
		plainHTTP:               "the registry has a TLS certificate that is not trusted",
	} {
		if got := outcomeOf(t.Context(), new(SourceReader), Location{Reference: l.Reference, Pull: pull}); got != want {
			t.Errorf("%+v: %s, want %s", pull, got, want)
		}
	}
}

func TestRegistryFaults(t *testing.T) {
	r := startRegistry(t, "")
	failing := func(status int, times int64) tampering {
		var failed atomic.Int64
		return func(resp *http.Response) {
			if failed.Add(1) <= times {
				resp.StatusCode = status
			}
		}
	}
	rewriting := func(path, from, to string) tampering {
		return func(resp *http.Response) {
			if strings.Contains(resp.Request.URL.Path, path) {
				body, _ := io.ReadAll(resp.Body)
				body = bytes.ReplaceAll(body, []byte(from), []byte(to))
				resp.Body = io.NopCloser(bytes.NewReader(body))
				resp.Header.Set("Content-Length", fmt.Sprint(len(body)))
			}
		}
	}
	// Without a digest in the header, nothing contradicts a changed index.
	unsealed := func(from, to string) tampering {
		return func(resp *http.Response) {
			resp.Header.Del("Docker-Content-Digest")
			rewriting("/1.0.0", from, to)(resp)
		}
	}
	const wrongDigest = "the registry served content that does not match its digest"
	for name, c := range map[string]struct {
		tamper tampering
		want   string
	}{
		"403":              {failing(403, 9), "the registry answered 403 Forbidden; log in"},
		"429":              {failing(429, 999), "the registry answered 429 Too Many Requests"},
		"500":              {failing(500, 999), "the registry answered 500 Internal Server Error"},
		"429 in passing":   {failing(429, 1), "podinfo 1.0.0"},
		"503 in passing":   {failing(503, 5), "podinfo 1.0.0"},
		"changed layer":    {rewriting("/blobs/", "podinfo", "podinfa"), wrongDigest},
		"longer layer":     {rewriting("/blobs/", "podinfo", "podinfo2"), wrongDigest},
		"changed manifest": {rewriting("/manifests/sha256", "podinfo", "podinfa"), wrongDigest},
		"changed index":    {rewriting("/1.0.0", "multi", "multa"), wrongDigest},
		"an image":         {unsealed("multi", "linux"), "the registry has no build of it"},
		"not JSON":         {unsealed("{", "<"), "the registry gave an answer that is not an OCI artifact"},
		"huge index":       {rewriting("/1.0.0", "[", "["+strings.Repeat(" ", maxManifestSize)), "its manifest is larger than the limit of 4 MiB"},
		"huge bare index":  {unsealed("[", "["+strings.Repeat(" ", maxManifestSize)), "its manifest is larger than the limit of 4 MiB"},
	} {
		l := behindTLS(t, r, c.tamper)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := outcomeOf(t.Context(), new(SourceReader), l); !strings.HasPrefix(got, c.want) {
				t.Errorf("%s, want %s", got, c.want)
			}
		})
	}
}

func TestSlowAStalledRegistryIsWaitedForOnce(t *testing.T) {
	var requests atomic.Int64
	l := behindTLS(t, startRegistry(t, ""), func(resp *http.Response) {
		requests.Add(1)
		<-resp.Request.Context().Done()
	})
	r := newRegistries()
	_, first := r.read(t.Context(), l)
	before := requests.Load()
	_, second := r.read(t.Context(), l)
	if want := "the registry did not answer in time"; fmt.Sprint(first) != want || fmt.Sprint(second) != want || requests.Load() != before {
		t.Errorf("%v after %d requests, then %v after %d", first, before, second, requests.Load())
	}
}
