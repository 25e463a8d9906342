package stories

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/test/bed"
)

// usage ends the story unless ok.
func (s *story) usage(ok bool, form string) {
	if !ok {
		s.Fatalf("usage: %s", form)
	}
}

func (s *story) write(name, text string) {
	s.Check(os.WriteFile(s.MkAbs(name), []byte(text), 0o600))
}

func (s *story) status(args []string) {
	s.usage(len(args) >= 2, "status CODE PROGRAM ARGS...")
	want, err := strconv.Atoi(args[0])
	s.Check(err)
	got := 0
	err = s.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	s.Check(err)
	if got != want {
		s.Fatalf("exit code %d, want %d", got, want)
	}
}

func (s *story) replace(args []string) {
	s.usage(len(args) == 3, "replace FILE OLD NEW")
	s.write(args[0], s.replaced(s.ReadFile(args[0]), args[1], strings.ReplaceAll(args[2], `\n`, "\n")))
}

func (s *story) replaced(text, from, to string) string {
	if !strings.Contains(text, from) {
		s.Fatalf("no %q to replace in:\n%s", from, text)
	}
	return strings.ReplaceAll(text, from, to)
}

func (s *story) need(programs []string) {
	s.Check(bed.Link(filepath.Join(s.home, "bin"), programs...))
}

// gocache lets the story's go build use the caches that built this test.
func (s *story) gocache([]string) {
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		s.Check(err)
		s.Setenv(name, strings.TrimSpace(string(value)))
	}
	s.Setenv("GOPROXY", "off")
}

var fencedBlock = regexp.MustCompile("(?ms)^```\\w+\n(.*?)^```$")

func (s *story) snippet(args []string) {
	s.usage(len(args) == 2, "snippet FILE REGEXP")
	pattern, err := regexp.Compile(args[1])
	s.Check(err)
	var found []string
	for _, block := range fencedBlock.FindAllStringSubmatch(s.ReadFile(args[0]), -1) {
		if pattern.MatchString(block[1]) {
			found = append(found, block[1])
		}
	}
	if len(found) != 1 {
		s.Fatalf("%d blocks match, want one", len(found))
	}
	fmt.Fprint(s.Stdout(), found[0])
}
