package main

import (
	"bytes"
	"testing"
)

const recording = "testdata/recording"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatIsToldIsWhatTheRealProviderDid(t *testing.T) {
	said, err := replay(t.Context(), recording)
	must(t, err)
	found, err := compare(recording, said)
	must(t, err)
	t.Log(found)
	for _, mismatch := range found.mismatches {
		t.Error(mismatch)
	}

	for _, outcome := range []string{
		"release install", "release upgrade", "release reinstall", "release uninstall", "release orphan",
		"value add", "value change", "value remove", "value unknown",
		"object create", "object update", "object delete", "object keep", "restart", "hook",
		"field add", "field change", "field remove", "field generated", "field with hidden values",
		"sound apply", "failure that was refused", "object that was lost, as foretold",
	} {
		if found.counts[outcome] == 0 {
			t.Errorf("the recording has no %s", outcome)
		}
	}

	// The comparison must be able to fail.
	for _, lie := range [][2]string{
		{`"orphan"`, `"uninstall"`},
		{`"remove"`, `"change"`},
		{`"path": "a`, `"path": "z`},
		{`"keep"`, `"delete"`},
		{`"restarts": true`, `"restarts": false`},
		{`"hook": true`, `"hook": false`},
		{`containers[web]`, `containers[side]`},
		{`example.com/web:1.1.0`, `example.com/web:1.2.0`},
		{`"deploy-would-fail"`, `"other"`},
		{`"server-refuses"`, `"other"`},
		{`"data-loss"`, `"unknown-input"`},
		{`"block"`, `"warn"`},
		{`"unknown-input"`, `"object-conflict"`},
		{`"summary": "`, `"summary": "` + secret},
	} {
		found, err := compare(recording, told{report: bytes.ReplaceAll(said.report, []byte(lie[0]), []byte(lie[1]))})
		must(t, err)
		if len(found.mismatches) == 0 {
			t.Errorf("%s in place of %s goes unseen", lie[1], lie[0])
		}
	}
}
