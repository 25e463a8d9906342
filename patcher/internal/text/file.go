package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

// ByteOrderMark is what some editors put at the start of a file.
const ByteOrderMark = "\uFEFF"

// A File is a rule file, a JSON patch or a configuration file.
type File struct {
	Name string
	Text []byte
}

// IsJSON reports whether the file is in JSON syntax.
func (f File) IsJSON() bool { return strings.HasSuffix(f.Name, ".json") }

// Stem returns the file's name without its directory and its endings.
func (f File) Stem() string {
	name := strings.TrimSuffix(path.Base(f.Name), ".json")
	return strings.TrimSuffix(name, path.Ext(name))
}

// Check reports text that is in UTF-16, has no line ends but carriage returns, or
// nests too deeply to be given to a recursive parser.
func (f File) Check() hcl.Diagnostics {
	if diags := f.checkEncoding(); diags != nil {
		return diags
	}
	s := Scanner{Text: string(f.Text), json: f.IsJSON()}
	for s.more() {
		s.statement()
	}
	if s.excess != "" {
		return Refusal("Nesting too deep", fmt.Sprintf("On line %d, %s has %s.", f.position(s.excessAt).Line, f.Name, s.excess))
	}
	return nil
}

func (f File) checkEncoding() hcl.Diagnostics {
	if bytes.Contains(f.Text[:min(len(f.Text), 4)], []byte{0}) {
		return f.ErrorAt(0, "Unsupported text encoding", "The file looks like UTF-16 or UTF-32. Save it as UTF-8.")
	}
	if !bytes.ContainsRune(f.Text, '\n') && bytes.ContainsRune(bytes.TrimSpace(f.Text), '\r') && !f.IsJSON() {
		return f.ErrorAt(0, "Unsupported line ends", "Lines end in a carriage return alone. Save the file with LF or CRLF line ends.")
	}
	return nil
}

// CheckRuleInput vets a rule file or a JSON patch. These are parsed whole and must
// be UTF-8, whereas the engines accept other bytes in a configuration's comments.
func (f File) CheckRuleInput() hcl.Diagnostics {
	if limit := SizeExcess(string(f.Text)); limit != "" {
		return Refusal("File too large", fmt.Sprintf("%s is larger than the limit of %s.", f.Name, limit))
	}
	if diags := f.Check(); diags != nil {
		return diags
	}
	return f.checkUTF8()
}

func (f File) checkUTF8() hcl.Diagnostics {
	for at := 0; at < len(f.Text); {
		r, size := utf8.DecodeRune(f.Text[at:])
		if r == utf8.RuneError && size == 1 {
			return f.ErrorAt(at, "Unsupported text encoding", "This line is not valid UTF-8. Save the file as UTF-8.")
		}
		at += size
	}
	return nil
}

// CheckJSON reports the first syntax error of a JSON file.
func (f File) CheckJSON() hcl.Diagnostics {
	if json.Valid(f.Text) {
		return nil
	}
	err := json.Unmarshal(f.Text, new(json.RawMessage))
	offset := 0
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = max(int(syntax.Offset)-1, 0)
	}
	return f.ErrorAt(offset, "Invalid JSON", "The file is not JSON: "+err.Error()+".")
}

func (f File) position(offset int) hcl.Pos {
	before := f.Text[:min(offset, len(f.Text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return hcl.Pos{Byte: len(before), Line: 1 + bytes.Count(before, []byte{'\n'}), Column: 1 + utf8.RuneCount(line)}
}

// Refusal makes an error without a position. Use it for text that is past a limit: an error
// with a position is printed with its whole line, which may be huge.
func Refusal(summary, detail string) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: detail}}
}

// ErrorAt makes an error that points at a byte of the file.
func (f File) ErrorAt(offset int, summary, detail string) hcl.Diagnostics {
	at := f.position(offset)
	diags := Refusal(summary, detail)
	diags[0].Subject = &hcl.Range{Filename: f.Name, Start: at, End: at}
	return diags
}
