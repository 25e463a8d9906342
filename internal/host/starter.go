package host

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/host/plugin"
	"github.com/tapguard/tapguard/internal/shadow"
)

// An errand is what a starter is to do.
type errand struct {
	// Refusal, if set, is why it must not run the provider.
	Refusal string

	Path    string // of the provider's executable
	Dir     string // the real working directory
	Shadow  string // the shadow's home
	Sockets string // a directory that only the user can enter
}

// errandPath is outside the starter's package, whose checksum it would change.
func errandPath(starter string) string { return filepath.Dir(starter) + ".errand" }

// IsStarter reports whether tf was started by the name of a provider.
func IsStarter(program string) bool {
	return strings.HasPrefix(filepath.Base(program), executablePrefix)
}

// StarterMain is a starter: it runs a provider in the real directory, for an engine
// that takes the starter for the provider. It returns the provider's exit code.
func StarterMain(program string, env engine.Env, stdin, stdout, stderr *os.File) int {
	outlastSignals()
	code, err := runErrand(program, env, stdin, stdout, stderr)
	if err != nil {
		// The engine quotes the line that it gets in place of a handshake.
		fmt.Fprintf(stdout, "tf did not start this provider: %v. With %s=off, tf leaves it to the engine.\n", err, switchVariable)
		return 1
	}
	return code
}

func runErrand(program string, env engine.Env, stdin, stdout, stderr *os.File) (int, error) {
	encoded, err := os.ReadFile(errandPath(program))
	if err != nil {
		return 0, err
	}
	var e errand
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&e); err != nil {
		return 0, err
	}
	if e.Refusal != "" {
		return 0, fmt.Errorf("it expected the engine to refuse it, as %s", e.Refusal)
	}
	links, err := shadow.OpenLinks(e.Shadow)
	if err != nil {
		return 0, err
	}
	return plugin.Tunnel{
		Path: e.Path, Dir: e.Dir, Env: env.Unlent(),
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
		Socket: filepath.Join(e.Sockets, strconv.Itoa(os.Getpid())),
		// Once it has an answer, the engine may read a file that the call wrote.
		BeforeAnswer: links.Update,
	}.Run()
}
