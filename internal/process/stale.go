package process

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
	errorLine  = regexp.MustCompile(`^(?:│ |\{"@level":"error","@message":")?Error: (Saved plan is stale)?`)
)

// A staleFilter holds back the engine's complaint that a saved plan is stale.
// Only a stream's first error counts: a later one can be a provisioner's output.
type staleFilter struct {
	decided   bool
	blank     []byte // a line that may be the one that opens an error
	complaint []byte
}

// pass returns what to print now that line has come.
func (f *staleFilter) pass(line []byte) []byte {
	if f.complaint != nil {
		f.complaint = append(f.complaint, line...)
		return nil
	}
	if f.decided {
		return line
	}

	before := f.blank
	f.blank = nil
	plain := bytes.TrimSpace(colourCode.ReplaceAll(line, nil))
	if len(plain) == 0 || string(plain) == "╷" {
		f.blank = bytes.Clone(line)
		return before
	}
	match := errorLine.FindSubmatch(plain)
	f.decided = match != nil
	if f.decided && match[1] != nil {
		f.complaint = slices.Concat(before, line)
		return nil
	}
	return append(before, line...)
}
