package text

import (
	"encoding/json"
	"strings"
)

// jsonString moves past the rest of a string in JSON, and measures the template
// that it may hold.
func (s *Scanner) jsonString() {
	start := s.At
	for ; s.more() && s.Text[s.At] != '"'; s.At++ {
		if s.Text[s.At] == '\\' {
			s.At++
		}
	}
	s.At = min(s.At+1, len(s.Text))
	if s.At-start < MaxNesting-s.depth {
		return // too short to pass a limit
	}

	var template string
	if err := json.Unmarshal([]byte(s.Text[start-1:s.At]), &template); err != nil {
		return
	}
	inner := Scanner{Text: template, depth: s.depth}
	for inner.more() {
		inner.templateText()
	}
	if inner.excess != "" {
		s.stop(inner.excess)
	}
}

// quoted moves past the rest of a string.
func (s *Scanner) quoted() {
	if s.json {
		s.jsonString()
		return
	}
	outer := s.operators
	defer func() { s.operators = outer }()
	for s.more() {
		switch s.Text[s.At] {
		case '"':
			s.At++
			return
		case '\\':
			s.At = min(s.At+2, len(s.Text))
		case '\n':
			s.unclosed = true
			s.At++
		default:
			s.templateText()
		}
	}
	s.unclosed = true
}

// templateText moves past one byte, escape or ${…} or %{…} sequence of a template.
func (s *Scanner) templateText() {
	switch c := s.Text[s.At]; {
	case c != '$' && c != '%':
		s.At++
	case s.Sees("$${"), s.Sees("%%{"):
		s.At += 3
	case s.Sees("${"), s.Sees("%{"):
		s.At += 2
		if c == '%' {
			s.countOperator()
		}
		s.nested(func() { s.code('}') })
	default:
		s.At++
	}
}

// skipHeredoc moves past a heredoc, if one starts here, up to its last line end.
func (s *Scanner) skipHeredoc() bool {
	start := s.At
	switch {
	case s.Sees("<<-"):
		s.At += 3
	case s.Sees("<<"):
		s.At += 2
	default:
		return false
	}
	marker := s.name()
	if marker == "" || !s.atLineEnd() {
		s.At = start
		return false
	}
	s.skipLineEnd()

	earlier, outer := len(s.heredocs), s.operators
	for s.more() {
		if line := firstLine(s.Text[s.At:]); strings.TrimSpace(line) == marker {
			s.At += len(line)
			s.heredocs = append(s.heredocs[:earlier], Extent{start, s.At})
			s.operators = outer
			return true
		}
		for s.more() && !s.atLineEnd() {
			s.templateText()
		}
		s.skipLineEnd()
	}
	s.unclosed = true
	return true
}
