package run

import "path/filepath"

// Import verifies the identity of the record that is to be imported, and then lets the engine import it.
func Import(call Call) error { return manage(call, (*session).importResource) }

func (s *session) importResource() error {
	showState := func() ([]byte, error) {
		if err := s.prepareVariables(forSavedPlan); err != nil {
			return nil, err
		}
		return s.showState()
	}
	result, err := s.verifier.Import(s.supervisor.Context(), s.operands[0], s.operands[1], showState)
	if err := s.unlessInterrupted(err); err != nil {
		return err
	}
	if err := s.report(result.Report); err != nil {
		return err
	}
	s.announce()
	flags := s.flags
	if s.patched() {
		// An absolute path would lead out of the shadow, and with none path.module would name it.
		relative, err := filepath.Rel(s.Dir.Path, s.Config.Dir)
		if err != nil {
			return err
		}
		flags = flags.With("config", relative)
	}
	return s.writeState(flags.Line("import", s.operands...))
}
