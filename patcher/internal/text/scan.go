package text

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A Scanner skims HCL for its outline: where statements end, how deep they nest,
// and which bytes belong to heredocs. It builds nothing, and leaves it to the
// parser to judge what is valid.
type Scanner struct {
	Text string
	At   int

	json      bool
	depth     int
	operators int // in the expressions that enclose the current position

	heredocs []Extent // outermost only, from "<<" to the end of the closing marker
	unclosed bool     // the text ended inside a bracket, string, heredoc or comment
	excess   string   // the limit that stopped the scan, if one did
	excessAt int
}

// An Extent is the bytes of a text from Start up to End.
type Extent struct{ Start, End int }

func (s *Scanner) more() bool { return s.At < len(s.Text) }

// Sees reports whether prefix is at the current position.
func (s *Scanner) Sees(prefix string) bool { return strings.HasPrefix(s.Text[s.At:], prefix) }

// statement moves past the next line end that is outside all brackets.
func (s *Scanner) statement() {
	s.operators = 0
	s.code('\n')
}

// code moves past the next closer that is outside nested constructs.
func (s *Scanner) code(closer byte) {
	outer := s.operators
	defer func() { s.operators = outer }()
	for s.more() {
		skipped := s.skipWord()
		if skipped {
			continue
		}
		c := s.Text[s.At]
		s.At++
		switch c {
		case closer:
			return
		case '"':
			s.nested(s.quoted)
		case '{':
			s.nested(func() { s.code('}') })
		case '(':
			s.nested(func() { s.code(')') })
		case '[':
			s.countOperator()
			s.nested(func() { s.code(']') })
		case ',', '=':
			if s.Sees("=") {
				s.countOperator()
			} else {
				s.operators = outer // a new expression starts
			}
		case '!', '<', '>', '-', '+', '*', '/', '%', '?', '&', '|':
			s.countOperator()
		}
		if s.Sees("=") && strings.IndexByte("=!<>", c) >= 0 {
			s.At++ // the second half of a comparison
		}
	}
	if closer != '\n' {
		s.unclosed = true
	}
}

// skipWord moves past a comment, heredoc or identifier, and reports whether there was one.
func (s *Scanner) skipWord() bool {
	switch s.Text[s.At] {
	case '#', '/':
		return s.skipComment()
	case '<':
		return s.skipHeredoc()
	default:
		return s.name() != ""
	}
}

func (s *Scanner) nested(scan func()) {
	s.depth++
	if s.depth > MaxNesting {
		s.stop(fmt.Sprintf("more levels of nesting than the limit of %d", MaxNesting))
	}
	scan()
	s.depth--
}

func (s *Scanner) countOperator() {
	if s.json {
		return
	}
	s.operators++
	if s.operators > maxOperators {
		s.stop(fmt.Sprintf("more operators in one expression than the limit of %d", maxOperators))
	}
}

func (s *Scanner) stop(excess string) {
	if s.excess == "" {
		s.excess = excess
		s.excessAt = s.At
	}
	s.At = len(s.Text)
}

// name moves past an identifier and returns it, or "" if none starts here.
func (s *Scanner) name() string {
	start := s.At
	for ; s.more(); s.At++ {
		c := s.Text[s.At]
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= utf8.RuneSelf
		inner := c == '-' || '0' <= c && c <= '9'
		if !letter && (!inner || s.At == start) {
			break
		}
	}
	return s.Text[start:s.At]
}

// skipComment moves past a comment, but not past the line end that closes one.
func (s *Scanner) skipComment() bool {
	switch {
	case s.Sees("#"), s.Sees("//"):
		s.At += len(firstLine(s.Text[s.At:]))
	case s.Sees("/*"):
		inside, _, closed := strings.Cut(s.Text[s.At+len("/*"):], "*/")
		s.At = min(s.At+len(inside)+len("/**/"), len(s.Text))
		s.unclosed = s.unclosed || !closed
	default:
		return false
	}
	return true
}

// SkipBlanks moves past the spaces and comments on the current line.
func (s *Scanner) SkipBlanks() {
	for s.more() {
		c := s.Text[s.At]
		if c == ' ' || c == '\t' || c == '\r' && !s.Sees("\r\n") {
			s.At++
			continue
		}
		skipped := s.skipComment()
		if !skipped {
			return
		}
	}
}

func (s *Scanner) atLineEnd() bool { return s.Sees("\n") || s.Sees("\r\n") }

// skipLineEnd moves past a line end, if there is one here.
func (s *Scanner) skipLineEnd() {
	switch {
	case s.Sees("\n"):
		s.At++
	case s.Sees("\r\n"):
		s.At += 2
	}
}

// SkipRestOfLine moves to the next line if only blanks and comments are in the way.
func (s *Scanner) SkipRestOfLine() {
	start := s.At
	s.SkipBlanks()
	if s.atLineEnd() {
		s.skipLineEnd()
	} else {
		s.At = start
	}
}

// SkipEmptyLines moves past every whole line of blanks and comments.
func (s *Scanner) SkipEmptyLines() {
	for before := -1; s.At != before; {
		before = s.At
		s.SkipRestOfLine()
	}
}

// IsBracketed reports whether text is one opening bracket, what is inside it, and
// the closer that matches it.
func IsBracketed(text, opener string, closer byte) bool {
	if !strings.HasPrefix(text, opener) {
		return false
	}
	s := Scanner{Text: text, At: len(opener)}
	s.code(closer)
	return !s.more() && !s.unclosed
}

// firstLine returns text up to, and without, its first line end.
func firstLine(text string) string {
	line, _, ended := strings.Cut(text, "\n")
	if ended {
		return strings.TrimSuffix(line, "\r")
	}
	return line
}
