package patcher

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// quote writes text as a string literal in which nothing is a template.
func quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// objectKey writes name as the key of an object.
func objectKey(name string) string {
	if isIdentifier(name) && name != "for" { // which would start a for expression
		return name
	}
	return quote(name)
}

func isIdentifier(name string) bool {
	s := scanner{text: name}
	if s.name() != name || name == "" {
		return false
	}
	isASCII := !strings.ContainsFunc(name, func(r rune) bool { return r > '~' })
	return isASCII || hclsyntax.ValidIdentifier(name) && !strings.HasPrefix(name, byteOrderMark)
}

// heredocsIn returns the extents of the heredocs in text, and whether a line ends
// outside all of its brackets.
func heredocsIn(text string) (heredocs [][2]int, loose bool) {
	if !strings.Contains(text, "\n") {
		return nil, false
	}
	s := scanner{text: text}
	for s.statement(); s.more(); s.statement() {
		loose = true
	}
	return s.heredocs, loose
}

// enclosed puts an expression in parentheses if it needs them to stand as a value:
// when it breaks a line outside brackets, as a tuple's element may, or when it
// ends in a heredoc and the line does not end there.
func enclosed(text string, lineEnds bool) string {
	heredocs, loose := heredocsIn(text)
	endsInHeredoc := len(heredocs) > 0 && heredocs[len(heredocs)-1][1] == len(text)
	switch {
	case endsInHeredoc && (loose || !lineEnds):
		return "(" + text + "\n)"
	case loose:
		return "(" + text + ")"
	default:
		return text
	}
}

func endsInHeredoc(n *node) bool {
	heredocs, _ := heredocsIn(n.text)
	return n.shape <= leafShape && len(heredocs) > 0 && heredocs[len(heredocs)-1][1] == len(n.text)
}

// reindent moves the lines of text after the first from one indentation to
// another, and gives them the line end eol. Heredocs keep every byte, since both
// are part of their value.
func reindent(text, from, to, eol string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	heredocs, _ := heredocsIn(text)
	var out strings.Builder
	at := 0
	for _, heredoc := range append(heredocs, [2]int{len(text), len(text)}) {
		lines := strings.Split(strings.ReplaceAll(text[at:heredoc[0]], "\r\n", "\n"), "\n")
		out.WriteString(lines[0])
		for i, line := range lines[1:] {
			out.WriteString(eol)
			if line != "" || i == len(lines)-2 {
				out.WriteString(to + strings.TrimPrefix(line, from))
			}
		}
		out.WriteString(text[heredoc[0]:heredoc[1]])
		at = heredoc[1]
	}
	return out.String()
}

// argument returns n as an expression that can stand between commas, on a line
// with the given indentation.
func (n *node) argument(indent string) string {
	return reindent(enclosed(n.native(), false), n.indent, indent, "\n")
}

// operand is like argument, and also binds tighter than any operator or index.
func (n *node) operand(indent string) string {
	text := n.argument(indent)
	if s := (scanner{text: text, at: 1}); strings.HasPrefix(text, "[") {
		if s.code(']'); !s.more() {
			return text // a list, which may be long, need not be parsed
		}
	}
	if n.json || text != n.text && n.is(leafShape) {
		n = expression(text)
	}
	n.open()
	switch n.expr.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.SplatExpr:
		return "(" + text + ")"
	default:
		return text
	}
}
