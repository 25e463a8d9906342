package bed

import (
	"net"
	"strings"
	"testing"
)

func TestPoolWipesClustersAndStopsThem(t *testing.T) {
	var pool Pool
	defer pool.Close()
	first, err := pool.Get(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := first.AddRecord(t.Context(), "alias-my-chartonly-1.0.0"); err != nil {
		t.Fatal(err)
	}
	const want = "secret zarf-package-my-chartonly name=my-chartonly v=1.0.0 gen=1 ns= chart:Succeeded[chartonly/chartonly]\n"
	if got, err := first.Summary(t.Context()); err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}

	pool.Put(first)
	second, err := pool.Get(t.Context())
	if err != nil || second != first {
		t.Fatalf("the idle cluster was not lent again: %v", err)
	}
	if got, err := second.Summary(t.Context()); err != nil || got != "" {
		t.Errorf("after the wipe: %q, %v", got, err)
	}

	pool.Close()
	if conn, err := net.Dial("tcp", strings.TrimPrefix(first.Server, "https://")); err == nil {
		_ = conn.Close()
		t.Error("the API server still listens")
	}
}
