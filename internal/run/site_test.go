package run

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/test/bed"
)

// scriptedEngine notes each step in $SITE/steps, and answers from the files there.
const scriptedEngine = `#!/bin/sh
cd "${1#-chdir=}" && shift
[ "$1" = version ] && exec echo OpenTofu v1.11.5
echo "${TF_WORKSPACE:+[$TF_WORKSPACE] }$*" >>"$SITE/steps"
case $1 in
plan)
  cat main.tf >"$SITE/planned.tf"
  for arg; do
    case $arg in -out=*) cp "$SITE/plan.zip" "${arg#-out=}" ;; esac
  done
  eval "$AFTER_PLAN"
  exit "${PLAN_STATUS:-2}" ;;
show)
  cat "$SITE/plan.json" ;;
apply)
  eval "$DURING_APPLY"
  echo "Apply complete! Resources: 1 added, 0 changed, 0 destroyed." ;;
esac
`

// A site runs commands in this process. Its engine is a script that replays a
// recorded plan, which creates the package podinfo. Its cluster replays recorded Secrets.
type site struct {
	*testing.T
	root    string
	env     engine.Env
	records []json.RawMessage // in the cluster
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{T: t, root: t.TempDir()}
	s.check(os.Mkdir(s.path("work"), 0o700))
	s.check(os.Symlink(bed.Data("packages"), s.path("packages")))
	s.write("work/main.tf", s.recorded("main.tf"))
	s.write("work/tap.hcl", "guard {}\n")
	s.write("plan.json", s.recorded("plan.json"))

	var plan bytes.Buffer
	s.check(zip.NewWriter(&plan).Close())
	s.write("plan.zip", plan.String())

	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.write("kubeconfig", fmt.Sprintf(`{"current-context": "c",
		"contexts": [{"name": "c", "context": {"cluster": "c"}}],
		"clusters": [{"name": "c", "cluster": {"server": %q}}]}`, server.URL))

	s.env = engine.Env(bed.Env(s.root)).With("SITE="+s.root, "TAPGUARD_ENGINE="+enginePath)
	return s
}

var enginePath string

// TestMain writes the script before any test starts a process, since a file
// that another process holds open for writing cannot be run.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "engine")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the tests have ended
	enginePath = filepath.Join(dir, "engine")
	if err := os.WriteFile(enginePath, []byte(scriptedEngine), 0o700); err != nil {
		panic(err)
	}
	m.Run()
}

func (s *site) serve(w http.ResponseWriter, r *http.Request) {
	if bed.ServeNoObjects(w, r) {
		return
	}
	switch {
	case r.URL.Path == "/api/v1/namespaces/kube-system":
		fmt.Fprint(w, `{"metadata": {"uid": "5d1c"}}`)
	case strings.HasSuffix(r.URL.Path, "/secrets"):
		var items []json.RawMessage
		if r.URL.Path == "/api/v1/namespaces/zarf/secrets" {
			items = s.records
		}
		text, _ := json.Marshal(items)
		fmt.Fprintf(w, `{"kind": "SecretList", "items": %s}`, text)
	default:
		http.NotFound(w, r)
	}
}

// deployAlias puts the record of podinfo, deployed under another name, into the cluster.
func (s *site) deployAlias() {
	record, err := os.ReadFile(bed.Data("records", "alias-my-podinfo-1.0.0.json"))
	s.check(err)
	s.records = append(s.records, record)
}

// An outcome is what came of a command.
type outcome struct {
	code           Exit
	stdout, stderr string
	steps          []string // the engine's commands, with "PRIVATE" for the run's private directory
}

var privateDir = regexp.MustCompile(`[^\s=]*/tapguard-run-\d+`)

func (s *site) run(command func(Call) error, line, stdin string) outcome {
	s.Helper()
	args := append([]string{"-chdir=" + s.path("work")}, strings.Fields(line)...)
	invocation, err := engine.ReadInvocation(args, s.env.Get)
	s.check(err)
	call := Call{
		Argv: append([]string{"tf"}, args...), Invocation: invocation, Env: s.env, NoColour: true,
		Stdin: s.open("stdin", stdin), Stdout: s.open("stdout", ""), Stderr: s.open("stderr", ""),
	}
	s.write("steps", "")

	err = command(call)
	code, reported := errors.AsType[Exit](err)
	if err != nil && !reported {
		call.SayError(err)
		code = Failed
	}
	steps := privateDir.ReplaceAllString(s.read("steps"), "PRIVATE")
	return outcome{code, s.read("stdout"), s.read("stderr"), strings.FieldsFunc(steps, func(r rune) bool { return r == '\n' })}
}

// expect checks the exit code, and the first word of each step.
func (s *site) expect(got outcome, code Exit, steps string) {
	s.Helper()
	var names []string
	for _, step := range got.steps {
		names = append(names, strings.Fields(step)[0])
	}
	if got.code != code || strings.Join(names, " ") != steps {
		s.Fatalf("exit code %d after %q, want %d after %q\n%s%s", got.code, names, code, steps, got.stdout, got.stderr)
	}
}

func (s *site) contains(text, want string) {
	s.Helper()
	if !strings.Contains(text, want) {
		s.Errorf("no %q in:\n%s", want, text)
	}
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.root, name) }

func (s *site) write(name, text string) { s.check(os.WriteFile(s.path(name), []byte(text), 0o600)) }

func (s *site) read(name string) string {
	text, err := os.ReadFile(s.path(name))
	s.check(err)
	return string(text)
}

func (s *site) recorded(kind string) string {
	text, err := os.ReadFile(bed.Data("recorded", "alias-fresh-create", "01-create."+kind))
	s.check(err)
	return string(text)
}

func (s *site) open(name, text string) *os.File {
	s.write(name, text)
	f, err := os.OpenFile(s.path(name), os.O_RDWR|os.O_APPEND, 0)
	s.check(err)
	s.Cleanup(func() { _ = f.Close() })
	return f
}
