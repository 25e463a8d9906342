package dropin

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tapguard/tapguard/test/bed"
)

const prelude = `set -euo pipefail
t() {
  want=$1; shift
  echo "\$ $*"
  code=0; "$PROGRAM" "$@" || code=$?
  [ "$code" = "$want" ] || { echo "exit code $code, want $want: $*" >&2; exit 1; }
}
fails() {
  t 1 "$@" 2>"$HOME/complaint"
  grep -qi -e error -e expects "$HOME/complaint" || { echo "no error was printed: $*" >&2; exit 1; }
}
`

// An outcome is all that a user could tell two runs apart by.
type outcome struct {
	Stdout, Stderr []string
	Files          map[string]string
}

func TestDifferential(t *testing.T) {
	t.Parallel()
	for _, path := range must(filepath.Glob("testdata/*.txtar"))(t) {
		scenario := must(txtar.ParseFile(path))(t)
		engines := allEngines
		if only, ok := setting(scenario, "engines"); ok {
			engines = only
		}
		for _, engine := range engines {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar")+"/"+engine, func(t *testing.T) {
				t.Parallel()
				want := play(newSite(t, engine), scenario, "")
				// A guard block takes tf the long way round, through "show".
				ways := []string{rule + "guard {}\n"}
				if engine == "tofu" {
					ways = append(ways, rule)
				}
				for _, rules := range ways {
					if diff := cmp.Diff(want, play(newSite(t, engine), scenario, rules)); diff != "" {
						t.Errorf("with these rules:\n%s\n(-engine +tf):\n%s", rules, diff)
					}
				}
			})
		}
	}
}

func setting(scenario *txtar.Archive, name string) ([]string, bool) {
	m := regexp.MustCompile(`(?m)^# ` + name + `:(.*)$`).FindSubmatch(scenario.Comment)
	if m == nil {
		return nil, false
	}
	return strings.Fields(string(m[1])), true
}

// play runs the scenario with tf and the rules or, if there are none, with the engine.
func play(s *site, scenario *txtar.Archive, rules string) outcome {
	program, files := s.engine, strings.NewReplacer(`"unpatched"`, `"by rule"`)
	if rules != "" {
		program, files = s.tf, strings.NewReplacer()
		s.write("../rules.hcl", rules)
		s.env = append(s.env, "TAPGUARD_RULES="+s.path("../rules.hcl"))
	}
	for _, file := range scenario.Files {
		s.write(file.Name, files.Replace(string(file.Data)))
	}
	s.env = append(s.env, "PROGRAM="+program)
	if _, ok := setting(scenario, "providers"); ok {
		s.check(bed.MirrorStock(s.path("../mirror")))
	}
	if _, ok := setting(scenario, "backend"); ok {
		url := newBackend(s.T).URL
		s.env = append(s.env, "TF_HTTP_ADDRESS="+url, "TF_HTTP_LOCK_ADDRESS="+url, "TF_HTTP_UNLOCK_ADDRESS="+url)
	}

	cmd := s.command("bash", "-c", prelude+string(scenario.Comment))
	var stdout, stderr bytes.Buffer
	var err error
	if answers, ok := setting(scenario, "terminal"); ok {
		err = onTerminal(cmd, &stdout, answers)
	} else {
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		err = withoutPrivilege(cmd.Start)
		if err == nil {
			err = cmd.Wait()
		}
	}
	if err != nil {
		s.Fatalf("%s: %v\n%s\n%s", filepath.Base(program), err, tail(&stdout), tail(&stderr))
	}
	if twoQuestions.Match(stdout.Bytes()) {
		s.Fatalf("the scenario is asked twice in a row, which now and then hangs the engine:\n%s", &stdout)
	}
	if left := s.privateDirs(); len(left) > 0 {
		s.Errorf("left behind: %v", left)
	}
	if rules != "" {
		for _, file := range scenario.Files {
			if strings.Contains(string(file.Data), `"unpatched"`) && s.exists(file.Name) && s.read(file.Name) != string(file.Data) {
				s.Errorf("%s was written", file.Name)
			}
		}
	}
	return outcome{
		Stdout: s.lines(ownLineOnTerminal.ReplaceAllString(stdout.String(), "")),
		Stderr: s.lines(ownMessage.ReplaceAllString(stderr.String(), "")),
		Files:  s.snapshot(),
	}
}

func (s *site) lines(output string) []string {
	return strings.Split(slowLock.ReplaceAllString(s.normalise(output), ""), "\n")
}

var ownTerminal = &syscall.SysProcAttr{Setsid: true, Setctty: true}

// onTerminal runs cmd on a terminal of an unusual width, and answers its prompts.
func onTerminal(cmd *exec.Cmd, screen *bytes.Buffer, answers []string) error {
	terminal, err := pty.StartWithAttrs(cmd, &pty.Winsize{Rows: 50, Cols: 61}, ownTerminal)
	if err != nil {
		return err
	}
	defer terminal.Close() //nolint:errcheck // the command has ended
	prompt := regexp.MustCompile(`Enter a value:(?: |\x1b\[0m \x1b\[0m)$`)
	for chunk := make([]byte, 4096); ; {
		n, err := terminal.Read(chunk)
		screen.Write(chunk[:n])
		if err != nil {
			return cmd.Wait()
		}
		if prompt.Match(screen.Bytes()) {
			answer := "\x04"
			if len(answers) > 0 {
				answer, answers = strings.Replace(answers[0]+"\n", "^C\n", "\x03", 1), answers[1:]
			}
			if _, err := terminal.WriteString(answer); err != nil {
				return err
			}
		}
	}
}

var (
	// On a terminal, tf's stderr is among the rest.
	ownLineOnTerminal = regexp.MustCompile(`tf: [^\n]*\r\n(    tf [^\n]*\r\n)?`)
	// One of tf's messages, with the indented lines that continue it.
	ownMessage = regexp.MustCompile(`(?m)^tf: .*\n(  .*\n)*`)
	slowLock   = regexp.MustCompile(`(Acquiring|Releasing) state lock\. This may take a few moments\.\.\.\r?\n`)
	// The engines drop the second of two prompts if the reader of the first has
	// yet to clear its flag (UIInput.Input in both), and then wait for ever.
	twoQuestions = regexp.MustCompile(`Enter a value:.*\n?.*var\.\w+(\x1b\[0m)?\r?\n`)
	// What differs between two runs of the engine itself.
	volatile = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|"serial": ?\d+|after \d+s|"elapsed_seconds":\d+|"@timestamp":"[^"]*"|127\.0\.0\.1:\d+|dropin\d+`)
)

func (s *site) normalise(text string) string {
	return volatile.ReplaceAllString(strings.ReplaceAll(text, s.root, "ROOT"), "*")
}

// snapshot returns each file's mode and, where two runs can agree on it, its content.
func (s *site) snapshot() map[string]string {
	files := map[string]string{}
	s.check(filepath.WalkDir(s.work, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, mode := must(filepath.Rel(s.work, path))(s.T), must(entry.Info())(s.T).Mode()
		if entry.Name() == ".git" {
			return fs.SkipDir
		}
		content := ""
		switch ext := filepath.Ext(name); {
		case mode&fs.ModeSymlink != 0:
			content = must(os.Readlink(path))(s.T)
		case entry.Name() == "modules.json", ext == ".tfplan", ext == ".log", !mode.IsRegular():
		default:
			content = s.read(name)
			if strings.Contains(content, `"encrypted_data"`) {
				content = "encrypted"
			} else if ext == ".tf" || ext == ".tofu" || strings.HasSuffix(name, ".tf.json") {
				content = strings.ReplaceAll(content, `"unpatched"`, `"by rule"`)
			}
		}
		files[name] = fmt.Sprintf("%v\n%s", mode, s.normalise(content))
		return nil
	}))
	return files
}

func tail(b *bytes.Buffer) []byte { return b.Bytes()[max(0, b.Len()-1000):] }
