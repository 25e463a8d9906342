package run

import (
	"fmt"

	"github.com/tapguard/tapguard/internal/process"
	"github.com/tapguard/tapguard/internal/tfconfig"
)

// trace says, for each line of a patched file that the engine has named, where
// it is in the user's own file and which rule wrote it.
func (s *session) trace(places []process.Place) {
	if len(places) == 0 {
		return
	}
	names := map[string]string{} // by absolute path, which the engine may spell another way
	for _, module := range s.Config.Modules {
		for _, file := range module.Files {
			names[tfconfig.Dir{Path: s.Config.Dir}.Abs(file.Name)] = file.Name
		}
	}
	for _, place := range places {
		name, known := names[s.Dir.Abs(place.File)]
		if !known || !s.patched() {
			continue
		}
		if origin := originOf(s.Config, name, place.Line); origin != "" {
			s.say(severityHint, fmt.Sprintf("%s line %d %s", place.File, place.Line, origin))
		}
	}
}

// originOf ends a sentence on where a line came from. It is "" for one that is the same on disk.
func originOf(cfg *tfconfig.Config, name string, line int) string {
	ownLine, rule := cfg.Origin(name, line)
	own, exists := cfg.OnDisk(name)
	isCopy := own.Name != name
	yours := "your file"
	if isCopy {
		yours = own.Name
	}
	switch {
	case rule != nil && !exists:
		return fmt.Sprintf(`was written by the rule at %s:%d; see "tf tap diff"`, rule.Filename, rule.Start.Line)
	case rule != nil:
		return fmt.Sprintf(`was written by the rule at %s:%d, near line %d of %s; see "tf tap diff"`, rule.Filename, rule.Start.Line, ownLine, yours)
	case isCopy:
		return fmt.Sprintf("is line %d of %s, which rules have copied for this call", ownLine, yours)
	case ownLine != line:
		return fmt.Sprintf("is line %d of your file, which rules have changed above it", ownLine)
	default:
		return ""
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
