package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tapguard/tapguard/internal/engine"
	"github.com/tapguard/tapguard/internal/process"
)

// divertEvents points a step's -json-into at a private file, since each step
// would empty the user's. Call pass after the step: it adds what the step wrote to
// the user's file, with the edit that the step's -json output would get.
func (s *session) divertEvents(flags engine.Flags, edit process.Edit) (diverted engine.Flags, pass func() error) {
	if flags.Value("json-into") == "" {
		return flags, func() error { return nil }
	}
	private := s.private.Join("events")
	return flags.Without("json-into").With("json-into", private), func() error {
		text, err := os.ReadFile(private)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // the engine has refused its flags, and said so
		}
		if err != nil {
			return err
		}
		if s.events != nil {
			text = process.NewEditor(edit | process.JSON).Lines(text)
		}
		return errors.Join(s.addEvents(text), os.Remove(private))
	}
}

// addEvents writes to the file that -json-into names, which stays open until tf exits.
func (s *session) addEvents(text []byte) error {
	var err error
	if s.events == nil {
		s.events, err = os.OpenFile(s.Dir.Abs(s.flags.Value("json-into")), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	}
	if err == nil {
		_, err = s.events.Write(text)
	}
	if err != nil {
		return fmt.Errorf("writing the file of -json-into: %w", err)
	}
	return nil
}
