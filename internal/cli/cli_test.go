package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// None of these gets as far as an engine, and the environment offers none.
func TestDispatch(t *testing.T) {
	for line, want := range map[string]struct {
		code           int
		stdout, stderr string
	}{
		"tap -help":                {0, "  diff ", ""},
		"guard check -help":        {0, "  -format=FORMAT", ""},
		"tap -no-color version":    {0, "tapguard ", ""},
		"guard":                    {1, "", "guard needs a command"},
		"tap nothing":              {1, "", `tap has no command "nothing"`},
		"tap diff -nothing":        {1, "", `see "tf tap diff -help"`},
		"guard pin extra":          {1, "", `unexpected argument "extra"`},
		"guard check a -format=x":  {1, "", `there is no format "x"`},
		"guard check a b":          {1, "", `unexpected argument "b"`},
		"-future apply":            {1, "", "does not know the global option -future"},
		"-future value apply":      {1, "", "does not know the global option -future"},
		"-future fmt":              {1, "", "no engine found"},
		"-chdir=nowhere tap diff":  {1, "", "handling -chdir"},
		"-chdir nowhere guard pin": {1, "", "handling -chdir"},
		"--chdir=nowhere apply":    {1, "", "handling -chdir"},
	} {
		stdout, stderr := tempFile(t), tempFile(t)
		code := Main(append([]string{"tf"}, strings.Fields(line)...), nil, nil, stdout, stderr)
		if code != want.code {
			t.Errorf("%s: exit code %d, want %d", line, code, want.code)
		}
		for file, part := range map[*os.File]string{stdout: want.stdout, stderr: want.stderr} {
			text, err := os.ReadFile(file.Name())
			if err != nil || !strings.Contains(string(text), part) || part == "" && len(text) > 0 {
				t.Errorf("%s: printed %q, want %q", line, text, part)
			}
		}
	}
}

func tempFile(t *testing.T) *os.File {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}
