package run

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

// trace says, for each line of a patched file that the engine has named, where
// it is in the user's own file and which rule wrote it.
func (s *session) trace(places []process.Place) {
	names := map[string]string{} // by absolute path, which the engine may spell another way
	for _, file := range s.Config.Patched {
		names[tfconfig.Dir{Path: s.Config.Dir}.Abs(file.Name)] = file.Name
	}
	for _, place := range places {
		name, patched := names[s.Dir.Abs(place.File)]
		if !patched {
			continue
		}
		line, rule := s.Config.Origin(name, place.Line)
		switch {
		case rule != nil:
			s.say(severityHint, fmt.Sprintf("%s line %d was written by the rule at %s:%d, near line %d of your file; see \"tf tap diff\"",
				place.File, place.Line, rule.Filename, rule.Start.Line, line))
		case line != place.Line:
			s.say(severityHint, fmt.Sprintf("%s line %d is line %d of your file, which rules have changed above it", place.File, place.Line, line))
		}
	}
}

// announce says, once for each plan, that the engine does not see the user's
// files as they are.
func (s *session) announce() {
	switch n := s.Config.Blocks; {
	case n == 1:
		s.say(severityNone, "rules changed 1 block")
	case n > 1:
		s.say(severityNone, fmt.Sprintf("rules changed %d blocks", n))
	}
}
