package tfconfig

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestSafeguard(t *testing.T) {
	for name, c := range map[string]struct {
		interrupted bool
		final, want string
	}{
		"left empty":      {true, "", `{"serial":2}`},
		"left cut short":  {true, `{"serial":3,"resources":[`, `{"serial":2}`},
		"left whole":      {true, `{"serial":3}`, `{"serial":3}`},
		"not interrupted": {false, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				path := filepath.Join(t.TempDir(), "terraform.tfstate")
				ctx, interrupt := context.WithCancel(t.Context())
				defer interrupt()
				finish := Safeguard(ctx, path)
				if c.interrupted {
					interrupt()
				}
				for _, version := range []string{`{"serial":1}`, `{"serial":2}`, c.final} {
					time.Sleep(time.Second)
					if err := os.WriteFile(path, []byte(version), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				restored, err := finish()
				if got, _ := os.ReadFile(path); string(got) != c.want || restored != (c.final != c.want) || err != nil {
					t.Errorf("got %s, %v, %v", got, restored, err)
				}
			})
		})
	}
}
