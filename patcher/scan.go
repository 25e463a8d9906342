package patcher

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A scanner skims HCL for its outline: where statements end, how deep they nest,
// and which bytes belong to heredocs. It builds nothing, and leaves it to the
// parser to judge what is valid.
type scanner struct {
	text string
	json bool
	at   int

	depth     int
	operators int // in the expressions that enclose the current position

	heredocs [][2]int // outermost only, from "<<" to the end of the closing marker
	unclosed bool     // the text ended inside a bracket, string, heredoc or comment
	excess   string   // the limit that stopped the scan, if one did
	excessAt int
}

func (s *scanner) more() bool { return s.at < len(s.text) }

func (s *scanner) next(prefix string) bool { return strings.HasPrefix(s.text[s.at:], prefix) }

// statement moves past the next line end that is outside all brackets.
func (s *scanner) statement() {
	s.operators = 0
	s.code('\n')
}

// code moves past the next closer that is outside nested constructs.
func (s *scanner) code(closer byte) {
	outer := s.operators
	defer func() { s.operators = outer }()
	for s.more() {
		c := s.text[s.at]
		if (c == '#' || c == '/') && s.comment() || c == '<' && s.heredoc() || s.name() != "" {
			continue
		}
		s.at++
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
			s.operator()
			s.nested(func() { s.code(']') })
		case ',', '=':
			if s.next("=") {
				s.operator()
			} else {
				s.operators = outer
			}
		case '!', '<', '>', '-', '+', '*', '/', '%', '?', '&', '|':
			s.operator()
		}
		if s.next("=") && strings.IndexByte("=!<>", c) >= 0 {
			s.at++
		}
	}
	s.unclosed = s.unclosed || closer != '\n'
}

func (s *scanner) nested(scan func()) {
	if s.depth++; s.depth > maxNesting {
		s.stop(fmt.Sprintf("more levels of nesting than the limit of %d", maxNesting))
	}
	scan()
	s.depth--
}

func (s *scanner) operator() {
	if s.json {
		return
	}
	if s.operators++; s.operators > maxOperators {
		s.stop(fmt.Sprintf("more operators in one expression than the limit of %d", maxOperators))
	}
}

func (s *scanner) stop(excess string) {
	if s.excess == "" {
		s.excess, s.excessAt = excess, s.at
	}
	s.at = len(s.text)
}

// name moves past an identifier and returns it, or "" if none starts here.
func (s *scanner) name() string {
	start := s.at
	for ; s.more(); s.at++ {
		c := s.text[s.at]
		letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= utf8.RuneSelf
		inner := c == '-' || '0' <= c && c <= '9'
		if !letter && (!inner || s.at == start) {
			break
		}
	}
	return s.text[start:s.at]
}

// comment moves past a comment, but not past the line end that closes one.
func (s *scanner) comment() bool {
	switch {
	case s.next("#"), s.next("//"):
		s.at += len(firstLine(s.text[s.at:]))
	case s.next("/*"):
		inside, _, closed := strings.Cut(s.text[s.at+2:], "*/")
		s.at = min(s.at+len(inside)+4, len(s.text))
		s.unclosed = s.unclosed || !closed
	default:
		return false
	}
	return true
}

// blanks moves past the spaces and comments on the current line.
func (s *scanner) blanks() {
	for s.more() {
		if c := s.text[s.at]; c == ' ' || c == '\t' || c == '\r' && !s.next("\r\n") {
			s.at++
		} else if !s.comment() {
			return
		}
	}
}

// lineEnd moves past a line end, if there is one here.
func (s *scanner) lineEnd() bool {
	switch {
	case s.next("\n"):
		s.at++
	case s.next("\r\n"):
		s.at += 2
	default:
		return false
	}
	return true
}

// firstLine returns text up to, and without, its first line end.
func firstLine(text string) string {
	line, _, ended := strings.Cut(text, "\n")
	if ended {
		return strings.TrimSuffix(line, "\r")
	}
	return line
}
