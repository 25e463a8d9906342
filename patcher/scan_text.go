package patcher

import (
	"encoding/json"
	"strings"
)

// jsonString moves past the rest of a string in JSON, and measures the template
// that it may hold.
func (s *scanner) jsonString() {
	start := s.at
	for ; s.more() && s.text[s.at] != '"'; s.at++ {
		if s.text[s.at] == '\\' {
			s.at++
		}
	}
	s.at = min(s.at+1, len(s.text))
	var template string
	if s.at-start < maxNesting-s.depth || json.Unmarshal([]byte(s.text[start-1:s.at]), &template) != nil {
		return
	}
	inner := scanner{text: template, depth: s.depth}
	for inner.more() {
		inner.templateText()
	}
	if inner.excess != "" {
		s.stop(inner.excess)
	}
}

// quoted moves past the rest of a string.
func (s *scanner) quoted() {
	if s.json {
		s.jsonString()
		return
	}
	outer := s.operators
	defer func() { s.operators = outer }()
	for s.more() {
		switch s.text[s.at] {
		case '"':
			s.at++
			return
		case '\\':
			s.at = min(s.at+2, len(s.text))
		default:
			s.unclosed = s.unclosed || s.text[s.at] == '\n'
			s.templateText()
		}
	}
	s.unclosed = true
}

// templateText moves past one byte, escape or ${…} or %{…} sequence of a template.
func (s *scanner) templateText() {
	switch c := s.text[s.at]; {
	case c != '$' && c != '%':
		s.at++
	case s.next("$${"), s.next("%%{"):
		s.at += 3
	case s.next("${"), s.next("%{"):
		s.at += 2
		if c == '%' {
			s.operator()
		}
		s.nested(func() { s.code('}') })
	default:
		s.at++
	}
}

// heredoc moves past a heredoc, if one starts here, up to its last line end.
func (s *scanner) heredoc() bool {
	start := s.at
	if !s.next("<<") {
		return false
	}
	if s.at += 2; s.next("-") {
		s.at++
	}
	marker := s.name()
	if marker == "" || !s.lineEnd() {
		s.at = start
		return false
	}
	known, outer := len(s.heredocs), s.operators
	for s.more() {
		if line := firstLine(s.text[s.at:]); strings.TrimSpace(line) == marker {
			s.at += len(line)
			s.heredocs, s.operators = append(s.heredocs[:known], [2]int{start, s.at}), outer
			return true
		}
		for s.more() && !s.lineEnd() {
			s.templateText()
		}
	}
	s.unclosed = true
	return true
}
