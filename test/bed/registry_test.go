package bed

import (
	"net/http"
	"testing"
)

func TestRegistryAsksForItsPassword(t *testing.T) {
	registry, err := StartRegistry(t.Context(), "right")
	if err != nil {
		t.Fatal(err)
	}
	defer registry.Close()

	for password, want := range map[string]int{"right": http.StatusOK, "wrong": http.StatusUnauthorized} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodHead, "http://"+registry.Host+"/v2/pk/podinfo/manifests/1.0.0", nil)
		if err != nil {
			t.Fatal(err)
		}
		req.SetBasicAuth(RegistryUser, password)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		_ = resp.Body.Close()
		if resp.StatusCode != want {
			t.Errorf("the %s password got status %d, want %d", password, resp.StatusCode, want)
		}
	}
	if got := registry.Requests(); len(got) != 1 {
		t.Errorf("logged %q, want the one authenticated request", got)
	}
}
