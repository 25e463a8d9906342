package versions

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
)

const (
	key = "provider_versions"

	// longestName bounds the strings that are worth remembering: the key above,
	// and provider addresses.
	longestName = 512
)

// A Writer copies the engine's output and adds the key "provider_versions" at
// the end of the JSON object in it. Every other byte is passed on unread and at
// once, so memory does not grow with the document.
type Writer struct {
	out       io.Writer
	selection Selection
	used      map[string]bool

	midLine  bool // before the object: a warning or a prompt is being passed on
	depth    int
	done     bool
	inString bool
	escaped  bool
	name     []byte // the start of the current or last string
	keys     int    // of the top-level object
	present  bool   // the engine wrote the key itself
}

// NewWriter returns a Writer that writes to out.
func NewWriter(out io.Writer, selection Selection) *Writer {
	return &Writer{out: out, selection: selection, used: map[string]bool{}}
}

func (w *Writer) Write(p []byte) (int, error) {
	end := w.findEnd(p)
	if end < 0 || w.present {
		return w.out.Write(p)
	}
	value, err := json.Marshal(w.selection.resolve(func(address string) bool { return w.used[address] }))
	if err != nil {
		return 0, err
	}
	member := `,"` + key + `":`
	if w.keys == 0 {
		member = member[1:]
	}
	if _, err := w.out.Write(slices.Concat(p[:end], []byte(member), value, p[end:])); err != nil {
		return 0, err
	}
	return len(p), nil
}

// findEnd returns the offset in p of the object's closing brace, or -1.
func (w *Writer) findEnd(p []byte) int {
	for i := 0; i < len(p) && !w.done; i++ {
		switch c := p[i]; {
		case w.depth == 0:
			w.readPreamble(c)
		case w.inString:
			i += w.readString(p[i:]) - 1
		case c == '"':
			w.inString, w.name = true, w.name[:0]
		case c == ':' && w.depth == 1:
			w.keys++
			w.present = w.present || string(w.name) == key
		case c == '{' || c == '[':
			w.depth++
		case c == '}' || c == ']':
			w.depth--
			if w.depth == 0 {
				w.done = true
				return i
			}
		}
	}
	return -1
}

// readPreamble takes a byte of what precedes the object, which starts a line
// but for the colour codes that end a warning.
func (w *Writer) readPreamble(c byte) {
	switch {
	case c == '\x1b' || w.escaped:
		w.escaped = c != 'm'
	case c == '{' && !w.midLine:
		w.depth = 1
	default:
		w.midLine = c != '\n'
	}
}

// readString takes at least one byte of a string, and returns how many.
func (w *Writer) readString(p []byte) int {
	if w.escaped {
		w.escaped = false
		return 1
	}
	n := bytes.IndexAny(p, `"\`)
	if n < 0 {
		n = len(p)
	}
	w.name = append(w.name, p[:min(n, longestName-len(w.name))]...)
	switch {
	case n == len(p):
		return n
	case p[n] == '\\':
		w.escaped = true
	default:
		w.inString = false
		for _, address := range w.selection.Overridden {
			if address == string(w.name) {
				w.used[address] = true
			}
		}
	}
	return n + 1
}
