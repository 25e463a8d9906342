package text

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Quote writes text as a string literal in which nothing is a template.
func Quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// ObjectKey writes name as the key of an object.
func ObjectKey(name string) string {
	// Without quotes, a first key "for" would start a for expression.
	if IsIdentifier(name) && name != "for" {
		return name
	}
	return Quote(name)
}

// IsIdentifier reports whether name can stand without quotes.
func IsIdentifier(name string) bool {
	s := Scanner{Text: name}
	word := s.name()
	if word != name || name == "" {
		return false
	}
	isASCII := !strings.ContainsFunc(name, func(r rune) bool { return r > '~' })
	return isASCII || hclsyntax.ValidIdentifier(name) && !strings.HasPrefix(name, ByteOrderMark)
}

// Indentation returns the blanks that text starts with.
func Indentation(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, " \t"))]
}

// Heredocs returns the extents of the heredocs in text.
func Heredocs(text string) []Extent {
	heredocs, _ := scanLines(text)
	return heredocs
}

// scanLines returns the heredocs in text, and whether a line ends outside all brackets.
func scanLines(text string) (heredocs []Extent, breaksLine bool) {
	if !strings.Contains(text, "\n") {
		return nil, false
	}
	s := Scanner{Text: text}
	s.statement()
	breaksLine = s.more()
	for s.more() {
		s.statement()
	}
	return s.heredocs, breaksLine
}

// EndsInHeredoc reports whether the last of text is a heredoc's closing marker.
func EndsInHeredoc(text string) bool { return endsWithLast(text, Heredocs(text)) }

func endsWithLast(text string, heredocs []Extent) bool {
	return len(heredocs) > 0 && heredocs[len(heredocs)-1].End == len(text)
}

// Enclosed puts an expression in parentheses if it needs them to stand as a value:
// when it breaks a line outside brackets, as a tuple's element may, or when it
// ends in a heredoc and the line does not end there.
func Enclosed(text string, lineEnds bool) string {
	heredocs, breaksLine := scanLines(text)
	switch {
	case endsWithLast(text, heredocs) && (breaksLine || !lineEnds):
		return "(" + text + "\n)"
	case breaksLine:
		return "(" + text + ")"
	default:
		return text
	}
}

// Reindent changes the indentation of every line but the first, and ends the lines with eol.
// It leaves heredocs alone, because their indentation and line ends are part of their value.
func Reindent(text, from, to, eol string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var out strings.Builder
	writeCode := func(code string) {
		lines := strings.Split(strings.ReplaceAll(code, "\r\n", "\n"), "\n")
		out.WriteString(lines[0])
		for i := 1; i < len(lines); i++ {
			out.WriteString(eol)
			// An empty line stays empty. The last one goes on with what follows.
			if lines[i] != "" || i == len(lines)-1 {
				out.WriteString(to + strings.TrimPrefix(lines[i], from))
			}
		}
	}

	at := 0
	for _, heredoc := range Heredocs(text) {
		writeCode(text[at:heredoc.Start])
		out.WriteString(text[heredoc.Start:heredoc.End])
		at = heredoc.End
	}
	writeCode(text[at:])
	return out.String()
}

// Header writes what precedes the opening brace of a block.
func Header(kind string, labels []string) string {
	words := []string{kind}
	for _, label := range labels {
		words = append(words, Quote(label))
	}
	return strings.Join(words, " ") + " "
}
