package tfconfig

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// State names the files of the local backend, as the engine is given them:
// relative to the working directory unless the user made them absolute.
type State struct {
	// Read is where state is read from. Write is where it is written and locked.
	Read, Write string
	// Backup is empty if backups are off.
	Backup string
}

// State returns the local backend's files under the values of the flags
// -state, -state-out and -backup. It reports false for any other backend.
func (d Dir) State(state, stateOut, backup string) (State, bool) {
	backend := d.Backend
	if backend.Type != "local" {
		return State{}, false
	}
	usual := cmp.Or(backend.Config.Path, "terraform.tfstate")
	if d.Workspace != "default" {
		usual = filepath.Join(cmp.Or(backend.Config.WorkspaceDir, "terraform.tfstate.d"), d.Workspace, "terraform.tfstate")
	}
	s := State{Read: cmp.Or(state, usual)}
	s.Write = cmp.Or(stateOut, s.Read)
	if backup != "-" {
		s.Backup = cmp.Or(backup, s.Write+".backup")
	}
	return s, true
}

// CheckTAPState fails if the only state is the one that TAP kept in .tap, in
// which case the engine would plan to create everything again.
func (d Dir) CheckTAPState(s State) error {
	kept := filepath.Join(".tap", s.Read)
	if !filepath.IsLocal(s.Read) || !hasContent(d.Abs(kept)) || hasContent(d.Abs(s.Read)) {
		return nil
	}
	return fmt.Errorf("the state is in %s, where TAP kept it, and %s has none; tf keeps state where the engine does. Move it first:\n  mv %s %s",
		kept, s.Read, kept, s.Read)
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}
