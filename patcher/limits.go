package patcher

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

// HCL's parsers recurse without a bound and spend hundreds of bytes on each token,
// so text is measured before it reaches them.
const (
	mebibyte = 1 << 20

	maxNesting      = 500            // brackets, quotes and templates inside each other
	maxOperators    = 10_000         // in one expression, where each is a level of the syntax tree
	maxParsedSize   = 4 * mebibyte   // of a rule file, a JSON patch or a block that rules read
	maxParsedTokens = 1_000_000      // in one of those
	maxBlockGrowth  = 1 * mebibyte   // what rules may add to one block
	maxTotalGrowth  = 128 * mebibyte // and to the whole configuration
	maxPatchSteps   = 5000           // operations in one JSON patch
)

const byteOrderMark = "\uFEFF"

// Check reports text that is in UTF-16, has no line ends but carriage returns, or
// nests too deeply to be given to a recursive parser. It does not look for syntax
// errors. [Parse] and [Rules.Apply] make the same check themselves.
func (f File) Check() hcl.Diagnostics {
	if diags := f.checkEncoding(); diags != nil {
		return diags
	}
	s := scanner{text: string(f.Text), json: f.isJSON()}
	for s.more() {
		s.statement()
	}
	return f.checkLimit(&s)
}

func (f File) checkEncoding() hcl.Diagnostics {
	const summary = "Unsupported text encoding"
	if nul := bytes.IndexByte(f.Text[:min(len(f.Text), 4)], 0); nul >= 0 {
		return f.errorAt(0, summary, "The file looks like UTF-16 or UTF-32. Save it as UTF-8.")
	}
	if !bytes.ContainsRune(f.Text, '\n') && bytes.ContainsRune(bytes.TrimSpace(f.Text), '\r') && !f.isJSON() {
		return f.errorAt(0, "Unsupported line ends", "Lines end in a carriage return alone. Save the file with LF or CRLF line ends.")
	}
	return nil
}

// checkUTF8 is for the files that only this package reads. Configuration is not
// held to it, since the engines accept other bytes in comments.
func (f File) checkUTF8() hcl.Diagnostics {
	for at := 0; at < len(f.Text); {
		r, size := utf8.DecodeRune(f.Text[at:])
		if r == utf8.RuneError && size == 1 {
			return f.errorAt(at, "Unsupported text encoding", "This line is not valid UTF-8. Save the file as UTF-8.")
		}
		at += size
	}
	return nil
}

// checkRuleInput vets a rule file or a JSON patch.
func (f File) checkRuleInput() hcl.Diagnostics {
	if limit := sizeExcess(string(f.Text)); limit != "" {
		return f.errorAt(-1, "File too large", fmt.Sprintf("%s is larger than the limit of %s.", f.Name, limit))
	}
	if diags := f.Check(); diags != nil {
		return diags
	}
	return f.checkUTF8()
}

// sizeExcess names the limit that makes text too large to parse, if one does.
func sizeExcess(text string) string {
	if len(text) > maxParsedSize {
		return fmt.Sprintf("%d MiB", maxParsedSize/mebibyte)
	}
	tokens := 0
	for s := (scanner{text: text}); len(text) > maxParsedTokens && s.more(); tokens++ {
		if s.at += len(indentation(text[s.at:])); s.name() == "" {
			s.at++
		}
	}
	if tokens > maxParsedTokens {
		return fmt.Sprintf("%d words and symbols", maxParsedTokens)
	}
	return ""
}

func (f File) checkLimit(s *scanner) hcl.Diagnostics {
	if s.excess == "" {
		return nil
	}
	return f.errorAt(-1, "Nesting too deep", fmt.Sprintf("On line %d, %s has %s.", f.position(s.excessAt).Line, f.Name, s.excess))
}

func (f File) isJSON() bool { return strings.HasSuffix(f.Name, ".json") }

func (f File) position(offset int) hcl.Pos {
	before := f.Text[:min(offset, len(f.Text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return hcl.Pos{Byte: len(before), Line: 1 + bytes.Count(before, []byte{'\n'}), Column: 1 + utf8.RuneCount(line)}
}

// errorAt makes an error that points at a byte of the file. A negative offset
// points nowhere, which keeps a line of unbounded length from being quoted.
func (f File) errorAt(offset int, summary, detail string) hcl.Diagnostics {
	diag := &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail}
	if offset >= 0 {
		at := f.position(offset)
		diag.Subject = &hcl.Range{Filename: f.Name, Start: at, End: at}
	}
	return hcl.Diagnostics{diag}
}
