package host

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/versions"
)

func TestConstraintsAreJoined(t *testing.T) {
	for _, c := range []struct {
		version string
		asked   []string
		want    bool
	}{
		{"2.5.0", nil, true},
		{"2.5.0", []string{">= 2.0", "< 3.0"}, true},
		{"2.5.0", []string{">= 2.0", "!= 2.5.0"}, false},
		{"2.5.0-beta1", []string{"2.5.0-beta1", ">= 2.0"}, true},
		{"2.5.0-beta1", []string{">= 2.0", "= 2.5.0-beta1"}, true},
		{"2.5.0-beta1", []string{">= 2.0"}, false},
		{"2.5.0-beta1", []string{"2.5.0-beta1", ">= 3.0"}, false},
	} {
		if got, err := meets(c.version, c.asked); got != c.want || err != nil {
			t.Errorf("%s meets %q: got %v, error %v", c.version, c.asked, got, err)
		}
	}
}

const echoAddress = "example.com/test/echo"

// installedHost returns a host whose data directory has version 1.0.0 of one provider.
func installedHost(t *testing.T) *Host {
	t.Helper()
	dir := tfconfig.Dir{Path: t.TempDir()}
	pkg := dir.Data("providers", echoAddress, "1.0.0", platform)
	must(t, os.MkdirAll(pkg, 0o700))
	must(t, os.WriteFile(filepath.Join(pkg, executablePrefix+"echo_v1.0.0"), []byte("#!/bin/sh\n"), 0o700))
	checksum, err := checksumOf(pkg)
	must(t, err)
	lock := "provider \"" + echoAddress + "\" {\n  version = \"1.0.0\"\n  hashes = [\"" + checksum + "\"]\n}\n"
	must(t, os.WriteFile(dir.LockFile(), []byte(lock), 0o600))
	selection, err := versions.Select(dir, "", true)
	must(t, err)
	h, err := New(Options{Dir: dir, Selection: selection, Private: t.TempDir()})
	must(t, err)
	return h
}

// Whatever tf expects of the engine, the shadow must not show it a provider that tf keeps quiet about.
func TestShadowHidesARefusedProvider(t *testing.T) {
	for name, spoil := range map[string]func(*Host){
		"another version is asked for": func(h *Host) {
			h.Requirements = []tfconfig.Requirement{{Source: echoAddress, Versions: "> 1.0.0"}}
		},
		"another checksum is locked": func(h *Host) { h.Selection.Hashes[echoAddress] = []string{"h1:other"} },
		"another version is locked":  func(h *Host) { *h.Selection.Locked[echoAddress] = "2.0.0" },
		"the lock cannot be read":    func(h *Host) { h.Selection.Locked = nil },
	} {
		t.Run(name, func(t *testing.T) {
			h := installedHost(t)
			spoil(h)
			step, err := h.Start(t.Context(), Job{Providers: h.Providers(), Shadow: "shadow"})
			must(t, err)
			defer step.End()
			if reason := step.Unhosted[echoAddress]; step.Installed == nil || reason != nil && !errors.Is(reason, ErrEngineRefuses) {
				t.Fatalf("the shadow shows %v, and the reason is: %v", step.Installed, reason)
			}
			shown, err := filepath.Glob(filepath.Join(step.Installed.Dir, echoAddress, "*", "*", "*"))
			must(t, err)
			for _, program := range shown {
				if _, err := runErrand(program, nil, nil, nil, nil); err == nil || !strings.Contains(err.Error(), "expected the engine to refuse") {
					t.Errorf("%s is no starter that refuses: %v", program, err)
				}
			}
		})
	}
}
