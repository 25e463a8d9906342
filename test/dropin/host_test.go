package dropin

import (
	"crypto/md5"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/test/bed"
)

// These tests hold a hosted provider to what the engine promises of its own.

// hosted sets up a patched plan, which hosts every provider.
func (s *site) hosted(configuration string) {
	s.write("tap.hcl", rule)
	s.write("main.tf", shellProvider+patchedResource+configuration)
	s.run(0, s.tf, "init")
}

func reads(name, script string) string {
	return fmt.Sprintf("data \"shell_script\" %q {\n  script = %q\n}\n", name, script)
}

// notesDir is a data source that writes where its provider runs to ../dir.
func (s *site) notesDir() string { return reads("dir", "pwd -P > "+s.path("../dir")) }

func (s *site) ranInRealDir() bool { return s.read("../dir") == s.work+"\n" }

func TestChangedProviderIsRefused(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.hosted(s.notesDir())
		s.run(0, s.tf, "plan") // remembers the checksum
		s.check(os.Remove(s.path("../dir")))

		file := must(filepath.Glob(s.path(".terraform/providers/*/tapguard/shell/*/*/*")))(s.T)[0]
		before := must(os.Stat(file))(s.T)
		text := string(must(os.ReadFile(file))(s.T))
		s.check(os.WriteFile(file, []byte(strings.Replace(text, "exec ", "exec\t", 1)), 0))
		s.check(os.Chtimes(file, time.Time{}, before.ModTime()))

		_, stderr := s.run(1, s.tf, "plan", "-no-color")
		s.contains(strings.Join(strings.Fields(stderr), " "), "does not match any of the checksums")
		if s.exists("../dir") || strings.Contains(stderr, "tf: warning") {
			s.Errorf("the provider ran, or was said to:\n%s", stderr)
		}
	})
}

func TestVersionConstraintHolds(t *testing.T) {
	const requires = "terraform {\n  required_providers {\n    %s = { source = \"TapGuard/shell\", version = %q }\n  }\n}\n"
	forEngines(t, currentEngines, func(s *site) {
		s.write("child/main.tf", "")
		s.hosted(s.notesDir() + "module \"child\" {\n  source = \"./child\"\n}\n")
		for file, text := range map[string]func(versions string) string{
			"child/versions.tf": func(v string) string { return fmt.Sprintf(requires, "other", v) },
			"a_override.tf":     func(v string) string { return fmt.Sprintf(requires, "shell", v) },
			"old.tf.json":       func(v string) string { return fmt.Sprintf(`{"provider": {"shell": {"version": %q}}}`, v) },
		} {
			s.write(file, text("~> 1.0"))
			s.run(0, s.tf, "plan")
			if !s.ranInRealDir() {
				s.Errorf("%s: a constraint that is met kept the provider from being hosted", file)
			}
			s.write(file, text("> 1.0.0"))
			_, stderr := s.run(1, s.tf, "plan")
			s.contains(stderr, "Inconsistent dependency lock file")
			s.check(os.Remove(s.path(file)))
		}
	})
}

func requires(version string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    shell = { source = \"tapguard/shell\", version = %q }\n  }\n}\n", version)
}

// The engine joins all constraints, and takes a pre-release if one of them names it.
func TestPreReleaseIsHosted(t *testing.T) {
	forEngines(t, allEngines, func(s *site) {
		s.publish("registry.opentofu.org", "2.5.0-beta1")
		s.publish("registry.terraform.io", "2.5.0-beta1")
		s.write("a_override.tf", requires("2.5.0-beta1"))
		s.write("child/main.tf", requires(">= 2.0"))
		s.hosted(s.notesDir() + "module \"child\" {\n  source = \"./child\"\n}\n")
		if _, stderr := s.run(0, s.tf, "plan"); strings.Contains(stderr, "warning") || !s.ranInRealDir() {
			s.Errorf("it ran in %s\n%s", s.read("../dir"), stderr)
		}
	})
}

func TestCommandsThatIgnoreConstraints(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.write("main.tftest.hcl", "run \"once\" {}\n")
		s.hosted(s.notesDir())
		s.write("a_override.tf", requires("> 1.0.0"))
		s.run(0, s.tf, "validate")
		s.run(0, s.tf, "test")
		if !s.ranInRealDir() {
			s.Errorf("it ran in %s", s.read("../dir"))
		}
	})
}

// The script hides a constraint from the engine, so the refusal that tf expects never comes.
func TestWrongGuessKeepsTheProviderOutOfTheShadow(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.hosted(s.notesDir())
		s.write("a_override.tf", requires("> 1.0.0"))
		s.wrap(`case $1 in -chdir=*) rm -f "${1#-chdir=}/a_override.tf"; esac; exec "$ENGINE" "$@"`)
		_, stderr := s.run(1, s.tf, "plan", "-no-color")
		s.contains(strings.Join(strings.Fields(stderr), " "), "tf did not start this provider", `version 1.0.0 does not meet "> 1.0.0"`)
		if s.exists("../dir") {
			s.Errorf("it ran in %s", s.read("../dir"))
		}

		// The hint is followed.
		_, stderr = s.run(0, "env", "TAPGUARD_HOST=off", s.tf, "plan")
		s.contains(stderr, "so it runs in the shadow")
	})
}

func TestHTTP2IsNotTheUsersToSwitchOff(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		s.hosted(s.notesDir())
		_, stderr := s.run(0, "env", "GODEBUG=http2client=0,http2server=0", s.tf, "plan")
		if !s.ranInRealDir() || strings.Contains(stderr, "warning") {
			s.Errorf("it ran in %s\n%s", s.read("../dir"), stderr)
		}
	})
}

func TestAliasesKeepTheirSettings(t *testing.T) {
	forEngines(t, allEngines, func(s *site) {
		var configuration strings.Builder
		for _, name := range []string{"a", "b", "c"} {
			fmt.Fprintf(&configuration, `provider "shell" {
  alias   = %[1]q
  setting = %[1]q
}
data "shell_script" %[1]q {
  provider = shell.%[1]s
  script   = "touch began-%[1]s; until [ -e began-a -a -e began-b -a -e began-c ]; do sleep 0.05; done; echo $SETTING > %[1]s"
}
`, name)
		}
		s.hosted(configuration.String())
		s.run(0, s.tf, "plan")
		if got := s.read("a") + s.read("b") + s.read("c"); got != "a\nb\nc\n" {
			s.Errorf("the three saw %q", got)
		}
	})
}

func TestProviderLogs(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.hosted(reads("chatty", chatter))
		if stdout, stderr := s.run(0, s.tf, "plan"); strings.Contains(stdout+stderr, logged) {
			s.Errorf("it logs unasked:\n%s", stderr)
		}
		_, stderr := s.run(0, "env", "TF_LOG=info", s.tf, "plan")
		s.contains(stderr, "[INFO]  provider.terraform-provider-shell: "+logged, "[WARN]  provider: unexpected data", printed)
		if _, stderr := s.run(0, "env", "TF_LOG=info", "TF_LOG_PROVIDER=error", s.tf, "plan"); strings.Contains(stderr, logged) {
			s.Error("TF_LOG_PROVIDER is not heeded")
		}
		s.run(0, "env", "TF_LOG=json", "TF_LOG_PATH=plan.log", s.tf, "plan")
		s.contains(s.read("plan.log"), `"@level":"info","@message":"`+logged+`"`)
	})
}

func TestProviderPanicIsShown(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.hosted(reads("broken", crash))
		_, stderr := s.run(1, s.tf, "plan", "-no-color")
		s.contains(stderr, "Plugin did not respond", "panic: "+crash, "provider_test.go", "terraform-provider-shell plugin crashed")
	})
}

func TestAlarmingLineIsNoCrash(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		s.hosted(reads("alarming", alarm))
		if _, stderr := s.run(0, s.tf, "plan"); strings.Contains(stderr, "crashed") {
			s.Error(stderr)
		}
	})
}

func TestCtrlCReachesTheProviderOnce(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slowPlan()
		s.env = append(s.env, "TF_LOG_PROVIDER=trace", "TF_LOG_PATH="+s.path("../log"))
		cmd := s.start("plan")
		s.awaitStart()
		s.check(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))
		s.await("the call to stop", func() bool { return strings.Contains(s.read("../log"), "tf_rpc=StopProvider") })
		s.release()
		s.exitCode(cmd.Wait())

		var stops, signals int
		for line := range strings.Lines(s.read("../log")) {
			if strings.Contains(line, "Received request") && strings.Contains(line, "tf_rpc=StopProvider") {
				stops++
			}
			signals += strings.Count(line, "plugin received interrupt signal")
		}
		if stops != 1 || signals != 1 {
			s.Errorf("%d calls to stop, and %d signals", stops, signals)
		}
	})
}

// notesProcesses is a script that writes the ids of its provider and of the host.
const notesProcesses = `echo $PPID $(ps -o ppid= -p $PPID) >> `

func (s *site) anyRunning(file string) bool {
	for field := range strings.FieldsSeq(s.read(file)) {
		if process.Running(must(strconv.Atoi(field))(s.T)) {
			return true
		}
	}
	return false
}

func (s *site) sockets() []string {
	found, _ := s.run(0, "find", s.tmp, "-type", "s")
	return strings.Fields(found)
}

func TestNothingOutlivesTheRun(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*site, *exec.Cmd){
		"in good order": func(s *site, _ *exec.Cmd) { s.release() },
		"interrupted twice": func(s *site, cmd *exec.Cmd) {
			s.check(cmd.Process.Signal(syscall.SIGINT))
			s.awaitOutput("Interrupt received")
			s.check(cmd.Process.Signal(syscall.SIGINT))
		},
		"tf killed": func(s *site, cmd *exec.Cmd) {
			s.check(cmd.Process.Kill())
			s.release()
			s.awaitOutput("1 to add")
			s.await("the host's end", func() bool { return !s.anyRunning("pids") })
		},
	} {
		t.Run(name, func(t *testing.T) {
			forEngines(t, []string{"tofu"}, func(s *site) {
				s.hosted(reads("slow", notesProcesses+"pids; "+fmt.Sprintf(waits, s.root)))
				cmd := s.start("plan")
				s.awaitStart()
				if !s.anyRunning("pids") || len(s.sockets()) != 2 {
					s.Fatalf("processes %q, sockets %q", s.read("pids"), s.sockets())
				}
				end(s, cmd)
				s.exitCode(cmd.Wait())
				if s.anyRunning("pids") || len(s.sockets()) > 0 {
					s.Errorf("left: some of %q, and %q", s.read("pids"), s.sockets())
				}
			})
		})
	}
}

// A test's providers are run by starters, which must give all that the host does.
func TestProvidersUnderTest(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.write("main.tftest.hcl", `run "once" {
  assert {
    condition     = file(replace(shell_script.made.script, "echo made > ", "")) == "made\n"
    error_message = "The engine does not see the provider's file."
  }
}
`)
		s.env = append(s.env, "TF_DATA_DIR="+s.path("../data"))
		s.hosted(s.notesDir() + reads("env", `echo "$TF_DATA_DIR" > ../env`) + "resource \"shell_script\" \"made\" {\n  script = \"echo made > made.txt\"\n}\n")
		lock := s.read(".terraform.lock.hcl")
		_, stderr := s.run(0, s.tf, "test")
		if !s.ranInRealDir() || s.read("../env") != s.path("../data")+"\n" || strings.Contains(stderr, "warning") {
			s.Errorf("it ran in %s with %s%s", s.read("../dir"), s.read("../env"), stderr)
		}
		if s.read(".terraform.lock.hcl") != lock || len(s.privateDirs()) > 0 {
			s.Errorf("the lock file was written, or %q is left", s.privateDirs())
		}

		s.write("more.tf", reads("broken", crash))
		_, bare := s.run(1, s.engine, "test", "-no-color") // not every release shows the trace
		stdout, stderr := s.run(1, s.tf, "test", "-no-color")
		s.contains(stdout+stderr, "Plugin did not respond")
		if strings.Contains(stderr, "panic: "+crash) != strings.Contains(bare, "panic: "+crash) {
			s.Errorf("the engine says:\n%s\nand tf:\n%s", bare, stderr)
		}

		file := must(filepath.Glob(s.path("../data/providers/*/tapguard/shell/*/*/*")))(s.T)[0]
		s.check(os.WriteFile(file, []byte("#!/bin/sh\ntouch "+s.path("../ran")), 0))
		stdout, stderr = s.run(1, s.tf, "test", "-no-color")
		s.contains(strings.Join(strings.Fields(stdout+stderr), " "), "does not match any of the checksums")
		if s.exists("../ran") {
			s.Error("a changed provider ran")
		}
	})
}

func TestSocketsAreTheUsersAlone(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		s.check(os.Chmod(s.root, 0o755))
		s.slowPlan()
		cmd := s.command("sh", "-c", `umask 0; exec "$0" plan`, s.tf)
		s.check(cmd.Start())
		s.awaitStart()
		defer cmd.Wait() //nolint:errcheck // only its sockets matter
		defer s.release()

		sockets := s.sockets()
		if len(sockets) == 0 {
			s.Fatal("there is no socket")
		}
		for _, socket := range sockets {
			if mode := must(os.Stat(filepath.Dir(socket)))(s.T).Mode().Perm(); mode != 0o700 {
				s.Errorf("%s is in a directory of mode %v", socket, mode)
			}
			if os.Geteuid() == 0 { // only root can be another user
				look := s.command("sh", "-c", `[ -d "$0" ] && ! [ -e "$1" ]`, s.tmp, socket)
				look.SysProcAttr.Credential = &syscall.Credential{Uid: 65534, Gid: 65534}
				s.check(look.Run())
			}
		}
	})
}

func TestLongTempDir(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		s.hosted(s.notesDir())
		long := filepath.Join(s.tmp, strings.Repeat("x", 120))
		s.check(os.Mkdir(long, 0o700))
		s.run(0, "env", "TMPDIR="+long, s.tf, "plan")
		if !s.ranInRealDir() {
			s.Error("it was not hosted")
		}
	})
}

func TestUnhostedProviderIsAnnounced(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.hosted(s.notesDir())
		if _, stderr := s.run(0, s.tf, "plan"); strings.Contains(stderr, "warning") || !s.ranInRealDir() {
			s.Errorf("it ran in %s\n%s", s.read("../dir"), stderr)
		}

		build := filepath.Join(s.root, "mirror/registry.opentofu.org/tapguard/shell/1.0.0", runtime.GOOS+"_"+runtime.GOARCH)
		s.write("../dev.tfrc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    \"tapguard/shell\" = %q\n  }\n}\n", build))
		for setting, reason := range map[string]string{
			"TAPGUARD_HOST=off":                           "TAPGUARD_HOST is off",
			"TF_CLI_CONFIG_FILE=" + s.path("../dev.tfrc"): "dev_overrides",
		} {
			_, stderr := s.run(0, "env", setting, s.tf, "plan")
			s.contains(stderr, "tf: warning: ", "/tapguard/shell", reason)
			if s.ranInRealDir() {
				s.Errorf("%s: it was hosted", setting)
			}
		}
		_, stderr := s.run(1, "env", "TAPGUARD_HOST=no", s.tf, "plan")
		s.contains(stderr, `TAPGUARD_HOST is "no"`)
	})
}

func TestProviderThatCannotStartIsLeftToTheEngine(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		for _, file := range must(filepath.Glob(s.path("../mirror/*/tapguard/shell/*/*/*")))(s.T) {
			s.check(os.WriteFile(file, []byte("#!/bin/sh\necho not a provider\n"), 0))
		}
		s.hosted(s.notesDir())
		_, stderr := s.run(1, s.tf, "plan", "-no-color")
		s.contains(stderr, "Failed to load plugin schemas")
	})
}

// A wrapper's settings reach the providers, as they would through the engine.
func TestEngineBehindAScript(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		name := filepath.Base(s.engine)
		s.check(os.Symlink(s.engine, s.path("../bin/"+name)))
		s.script("../wrapper", fmt.Sprintf(`TOKEN=fetched %s "$@"`, name))
		s.env = append(s.env, "TAPGUARD_ENGINE="+s.path("../wrapper"), "PATH="+s.path("../bin")+":"+os.Getenv("PATH"))
		s.hosted(s.notesDir() + reads("env", `echo "$TOKEN/$TF_REATTACH_PROVIDERS" > env`))
		s.run(0, s.tf, "apply", "-auto-approve")
		if !s.ranInRealDir() || s.read("env") != "fetched/\n" {
			s.Errorf("it ran in %s with %s", s.read("../dir"), s.read("env"))
		}
	})
}

// startProvider starts the shell provider in the temporary directory, as a user
// who debugs it would, and returns the value for TF_REATTACH_PROVIDERS.
func (s *site) startProvider() string {
	provider := s.command(must(os.Executable())(s.T))
	provider.Dir = s.tmp
	provider.Env = append(provider.Env, "TF_PLUGIN_MAGIC_COOKIE=1", debugVariable+"=1")
	provider.Stdout = must(os.Create(s.path("../output")))(s.T)
	s.check(provider.Start())
	s.Cleanup(func() { _ = provider.Wait() }) // the test's end has killed it
	s.awaitOutput("}'")
	_, quoted, _ := strings.Cut(s.read("../output"), "TF_REATTACH_PROVIDERS='")
	reattach, _, _ := strings.Cut(quoted, "'")
	return reattach
}

func TestUsersOwnProviderIsKept(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		s.check(bed.MirrorStock(s.path("../mirror")))
		s.hosted(s.notesDir() + "data \"external\" \"dir\" {\n  program = [\"sh\", \"-c\", \"pwd -P > ../hosted; echo {}\"]\n}\n")
		reattach := s.startProvider()
		_, stderr := s.run(0, "env", "TF_REATTACH_PROVIDERS="+reattach, s.tf, "plan")
		if s.read("../dir") != s.tmp+"\n" || s.read("../hosted") != s.work+"\n" || strings.Contains(stderr, "warning") {
			s.Errorf("the user's ran in %s, and the other in %s\n%s", s.read("../dir"), s.read("../hosted"), stderr)
		}
	})
}

func TestProvisionersUnderTestAreAnnounced(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		const warning = "provisioners run in the shadow"
		s.write("main.tftest.hcl", "run \"once\" {}\n")
		s.hosted("# No local-exec here.\n")
		if _, stderr := s.run(0, s.tf, "test"); strings.Contains(stderr, warning) {
			s.Error(stderr)
		}
		s.write("more.tf", "resource \"terraform_data\" \"more\" {\n  provisioner \"local-exec\" {\n    command = \"true\"\n  }\n}\n")
		_, stderr := s.run(0, s.tf, "test")
		s.contains(stderr, warning)
	})
}

// The apply evaluates again, in the real directory, and must find what the plan found.
func TestConfigurationThatReadsItself(t *testing.T) {
	t.Parallel()
	for name, sum := range map[string]string{
		"by name":    `filemd5("${path.module}/main.tf")`,
		"by pattern": `join("", [for f in fileset(path.module, "*.t?") : filemd5(f)])`,
	} {
		t.Run(name, func(t *testing.T) {
			forEngines(t, currentEngines, func(s *site) {
				s.write("tap.hcl", rule)
				s.write("main.tf", patchedResource+"resource \"terraform_data\" \"sum\" {\n  input = "+sum+"\n}\n")
				s.run(0, s.tf, "apply", "-auto-approve")
				s.contains(s.read("terraform.tfstate"), fmt.Sprintf("%x", md5.Sum([]byte(s.read("main.tf")))))
			})
		})
	}
}
