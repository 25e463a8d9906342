package dropin

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// waits is a script that says it has started, and ends when it is told to.
const waits = `trap '' INT; touch %[1]s/started; while [ ! -e %[1]s/release ] && [ -d %[1]s ]; do sleep 0.05; done`

// slow sets up an apply that stops in the middle of its second resource.
func (s *site) slow(extra string) {
	s.write("tap.hcl", rule)
	s.write("main.tf", shellProvider+patchedResource+extra+fmt.Sprintf(`resource "shell_script" "slow" {
  depends_on = [terraform_data.patched]
  script     = "`+waits+`"
}
`, s.root))
	s.run(0, s.tf, "init")
}

// slowPlan sets up a plan that stops in the middle, having written a file.
func (s *site) slowPlan() {
	s.write("tap.hcl", rule)
	s.write("main.tf", shellProvider+patchedResource+fmt.Sprintf(`data "shell_script" "slow" {
  script = "echo made > made.txt; `+waits+`"
}
`, s.root))
	s.run(0, s.tf, "init")
}

// start runs tf with its output in ../output.
func (s *site) start(args ...string) *exec.Cmd { return s.startProgram(s.tf, args...) }

func (s *site) startProgram(program string, args ...string) *exec.Cmd {
	cmd := s.command(program, args...)
	output := must(os.Create(s.path("../output")))(s.T)
	defer output.Close() //nolint:errcheck // tf has its own
	cmd.Stdout, cmd.Stderr = output, output
	s.check(cmd.Start())
	return cmd
}

func (s *site) await(what string, done func() bool) {
	s.Helper()
	s.awaitFor(time.Minute, what, done)
}

func (s *site) awaitFor(limit time.Duration, what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(limit); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			output, _ := os.ReadFile(s.path("../output"))
			s.Fatalf("gave up waiting for %s\n%s", what, output)
		}
	}
}

func (s *site) awaitStart() { s.await("the slow step", func() bool { return s.exists("../started") }) }

func (s *site) awaitOutput(text string) {
	s.await(text, func() bool { return strings.Contains(s.read("../output"), text) })
}

func (s *site) release() { s.write("../release", "") }

// intact checks that state has the resources, that the lock is free, and that
// the next run leaves nothing of tf's.
func (s *site) intact(resources ...string) {
	s.Helper()
	if list, _ := s.run(0, s.engine, "state", "list"); list != strings.Join(resources, "\n")+"\n" {
		s.Errorf("state holds %q, want %q", list, resources)
	}
	if s.exists(".terraform.tfstate.lock.info") {
		s.Error("the lock's information is left")
	}
	s.run(0, s.tf, "plan")
	if left := s.privateDirs(); len(left) > 0 {
		s.Errorf("left behind: %v", left)
	}
}

var bothResources = []string{"shell_script.slow", "terraform_data.patched"}

func TestOneSignalReachesTheEngineOnce(t *testing.T) {
	t.Parallel()
	for name, send := range map[string]func(pid int) error{
		"interrupt to the group":   func(pid int) error { return syscall.Kill(-pid, syscall.SIGINT) },
		"interrupt to the process": func(pid int) error { return syscall.Kill(pid, syscall.SIGINT) },
		"terminate the process":    func(pid int) error { return syscall.Kill(pid, syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			forEngines(t, currentEngines, func(s *site) {
				s.slow("")
				cmd := s.start("apply", "-auto-approve")
				s.awaitStart()
				s.check(send(cmd.Process.Pid))
				s.awaitOutput("Interrupt received")
				time.Sleep(300 * time.Millisecond) // time for a second delivery to show
				s.release()
				if code := s.exitCode(cmd.Wait()); code != 1 || strings.Contains(s.read("../output"), "Two interrupts") {
					s.Errorf("exit code %d\n%s", code, s.read("../output"))
				}
				s.intact(bothResources...)
			})
		})
	}
}

// The second interrupt is the user's way to give up the resource in progress.
func TestSecondInterruptReachesTheEngine(t *testing.T) {
	t.Parallel()
	for name, signs := range map[string][2]int{"group": {-1, -1}, "process": {1, 1}, "group then process": {-1, 1}} {
		t.Run(name, func(t *testing.T) {
			forEngines(t, currentEngines, func(s *site) {
				s.slow("")
				cmd := s.start("apply", "-auto-approve")
				s.awaitStart()
				s.check(syscall.Kill(signs[0]*cmd.Process.Pid, syscall.SIGINT))
				s.await("the engine to save state", func() bool { return strings.Contains(s.read("terraform.tfstate"), "by rule") })
				time.Sleep(300 * time.Millisecond) // as fast as a person types
				s.check(syscall.Kill(signs[1]*cmd.Process.Pid, syscall.SIGINT))
				s.awaitOutput("Two interrupts")
				if code := s.exitCode(cmd.Wait()); code != 1 {
					s.Errorf("exit code %d", code)
				}
				s.intact("terraform_data.patched")
			})
		})
	}
}

func TestCtrlCOnATerminal(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slow("")
		for _, approve := range []bool{false, true} {
			cmd := s.command(s.tf, "apply")
			terminal := must(pty.StartWithAttrs(cmd, nil, ownTerminal))(s.T)
			output := must(os.Create(s.path("../output")))(s.T)
			go io.Copy(output, terminal) //nolint:errcheck // ends with the terminal
			s.awaitOutput("Enter a value")
			if approve {
				must(terminal.WriteString("yes\n"))(s.T)
				s.awaitStart()
			}
			must(terminal.WriteString("\x03"))(s.T)
			if approve {
				s.awaitOutput("Interrupt received")
				time.Sleep(300 * time.Millisecond) // time for a second delivery to show
				s.release()
			}
			if code := s.exitCode(cmd.Wait()); code != 1 || s.exists("terraform.tfstate") != approve {
				s.Fatalf("exit code %d\n%s", code, s.read("../output"))
			}
		}
		s.intact(bothResources...)
	})
}

func TestInterruptedPlanIsNotApplied(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slowPlan()
		cmd := s.start("apply", "-auto-approve")
		s.awaitStart()
		s.check(cmd.Process.Signal(syscall.SIGINT))
		s.awaitOutput("Interrupt received")
		s.release()
		if code := s.exitCode(cmd.Wait()); code != 1 || strings.Contains(s.read("../output"), "Creating...") || !s.exists("made.txt") || len(s.privateDirs()) > 0 {
			s.Errorf("exit code %d\n%s", code, s.read("../output"))
		}
	})
}

func TestApplyOutlivesTF(t *testing.T) {
	forEngines(t, allEngines, func(s *site) {
		s.slow("")
		cmd := s.start("apply", "-auto-approve")
		s.awaitStart()
		s.check(cmd.Process.Kill())
		s.exitCode(cmd.Wait())
		s.release()
		s.awaitOutput("Apply complete!")
		if len(s.privateDirs()) != 1 {
			s.Fatal("the killed run should have left its plan")
		}
		// The engine holds this lock until it exits.
		private := must(os.Open(s.privateDirs()[0]))(s.T)
		s.check(errors.Join(syscall.Flock(int(private.Fd()), syscall.LOCK_EX), private.Close()))
		s.intact(bothResources...)
	})
}

func TestKilledPlanIsSalvaged(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slowPlan()
		cmd := s.start("apply", "-auto-approve")
		s.awaitStart()
		s.check(cmd.Process.Kill())
		s.exitCode(cmd.Wait())
		if s.run(0, s.tf, "validate"); len(s.privateDirs()) != 1 {
			s.Fatal("the shadow was taken from an engine that still runs in it")
		}
		s.release()
		s.await("the sweep", func() bool {
			s.run(0, s.tf, "validate")
			return len(s.privateDirs()) == 0
		})
		if !s.exists("made.txt") || s.exists("terraform.tfstate") || s.exists(".terraform.tfstate.lock.info") {
			s.Errorf("the directory holds %v", must(os.ReadDir(s.work))(s.T))
		}
	})
}

func TestClosedStdoutLosesNothing(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slow("")
		for _, duringApply := range []bool{false, true} {
			cmd := s.command(s.tf, "apply", "-auto-approve")
			pipe := must(cmd.StdoutPipe())(s.T)
			cmd.Stderr = cmd.Stdout
			s.check(cmd.Start())
			want := 128 + int(syscall.SIGPIPE)
			if duringApply {
				s.awaitStart()
				want = 0
			}
			s.check(pipe.Close())
			if duringApply {
				s.release()
			}
			if code := s.exitCode(cmd.Wait()); code != want || s.exists("terraform.tfstate") != duringApply {
				s.Fatalf("exit code %d, want %d", code, want)
			}
		}
		s.intact(bothResources...)
	})
}

// A limit on the size of files stands in for a full disk, at each point at
// which tf or the engine's plan needs room.
func TestFullDiskChangesNothing(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.write("tap.hcl", rule)
		s.write("main.tf", patchedResource)
		s.run(0, s.tf, "apply", "-auto-approve")
		s.run(0, s.tf, "plan", "-destroy", "-out=saved")
		before := s.read("terraform.tfstate")
		for _, limited := range []string{`ulimit -f 0; "$0" destroy -auto-approve`, `ulimit -f 1; "$0" destroy -auto-approve`, `ulimit -f 1; "$0" apply saved`} {
			_, stderr := s.run(1, "sh", "-c", limited, s.tf)
			if !strings.Contains(stderr, "large") && !strings.Contains(stderr, "disk is full") {
				s.Errorf("no cause in:\n%s", stderr)
			}
			if s.read("terraform.tfstate") != before {
				s.Fatalf("%s changed the state", limited)
			}
		}
		s.intact("terraform_data.patched")
	})
}

func TestTwoRunsAtOnce(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slow("")
		first := s.start("apply", "-auto-approve")
		s.awaitStart()
		_, stderr := s.run(1, s.tf, "apply", "-auto-approve")
		s.contains(stderr, "Error acquiring the state lock", "OperationTypeApply")

		var output bytes.Buffer
		second := s.command(s.tf, "apply", "-auto-approve", "-lock-timeout=2m")
		second.Stdout, second.Stderr = &output, &output
		s.check(second.Start())
		s.await("the second run", func() bool { return len(s.privateDirs()) == 2 })
		s.release()
		s.check(first.Wait())
		s.check(second.Wait())
		s.contains(output.String(), "0 added, 0 changed, 0 destroyed")
		s.intact(bothResources...)
	})
}

func TestShadowHoldsTheRealLock(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.slowPlan()
		cmd := s.start("plan")
		s.awaitStart()
		if mode := must(os.Stat(s.privateDirs()[0]))(s.T).Mode().Perm(); mode != 0o700 {
			s.Errorf("the private directory has mode %v", mode)
		}
		_, stderr := s.run(1, s.engine, "plan")
		s.contains(stderr, "Error acquiring the state lock", "OperationTypePlan")
		s.release()
		s.check(cmd.Wait())
	})
}

func TestApprovalOfAStalePlanFails(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		s.write("tap.hcl", rule)
		s.write("main.tf", patchedResource)
		cmd := s.command(s.tf, "apply")
		stdin := must(cmd.StdinPipe())(s.T)
		cmd.Stdout = must(os.Create(s.path("../output")))(s.T)
		cmd.Stderr = cmd.Stdout
		s.check(cmd.Start())
		s.awaitOutput("Enter a value")
		s.run(0, s.tf, "apply", "-auto-approve")
		applied := s.read("terraform.tfstate")
		must(io.WriteString(stdin, "yes\n"))(s.T)
		if code := s.exitCode(cmd.Wait()); code != 1 || s.read("terraform.tfstate") != applied {
			s.Errorf("exit code %d", code)
		}
		s.contains(s.read("../output"), "Saved plan is stale")
	})
}

func TestInterruptReleasesARemoteLock(t *testing.T) {
	forEngines(t, currentEngines, func(s *site) {
		remote := newBackend(s.T)
		s.env = append(s.env, "TF_HTTP_ADDRESS="+remote.URL, "TF_HTTP_LOCK_ADDRESS="+remote.URL, "TF_HTTP_UNLOCK_ADDRESS="+remote.URL)
		s.slow("terraform {\n  backend \"http\" {}\n}\n")
		cmd := s.start("apply", "-auto-approve")
		s.awaitStart()
		if _, locked := remote.contents(); !locked {
			s.Error("the apply holds no lock")
		}
		s.check(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))
		s.awaitOutput("Interrupt received")
		s.release()
		s.exitCode(cmd.Wait())
		state, locked := remote.contents()
		if s.contains(state, "by rule", "shell_script"); locked {
			s.Error("the lock is still held")
		}
	})
}

func TestStateThatTAPKept(t *testing.T) {
	forEngines(t, []string{"tofu"}, func(s *site) {
		s.write("tap.hcl", rule)
		s.write("main.tf", patchedResource)
		s.run(0, s.tf, "apply", "-auto-approve", "-state=.tap/terraform.tfstate")
		_, stderr := s.run(1, s.tf, "apply", "-auto-approve")
		_, advice, _ := strings.Cut(stderr, "\n")
		s.run(0, "sh", "-c", advice)
		s.run(0, s.tf, "plan", "-detailed-exitcode")
		if s.exists(filepath.Join(".tap", "terraform.tfstate")) {
			s.Error("the advice did not move the state")
		}
	})
}
