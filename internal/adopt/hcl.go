package adopt

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/mitchellh/go-wordwrap"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/report"
)

const (
	lineWidth   = 100
	indentation = "  "
)

// An expression is HCL that stands in a value where a literal would. A value is otherwise
// what JSON decodes to, or an int64.
type expression struct {
	code   string
	secret bool
}

// A call is a function with one value as its argument.
type call struct {
	function string
	argument any
}

// A writer builds an HCL file. It indents, because the formatter leaves the lines of a heredoc where they are.
type writer struct {
	text   strings.Builder
	indent string
	gap    bool // an empty line is due, unless the block ends first
	fresh  bool // nothing is in the block yet
}

func (w *writer) line(text string) {
	if w.gap && !w.fresh && w.text.Len() > 0 {
		w.text.WriteString("\n")
	}
	w.gap = false
	w.fresh = false
	w.text.WriteString(w.indent + text + "\n")
}

// paragraph sets what follows apart from what came before.
func (w *writer) paragraph() { w.gap = true }

func (w *writer) comment(text string) {
	width := uint(lineWidth - len(w.indent+"# "))
	for line := range strings.Lines(wordwrap.WrapString(report.Printable(text), width)) {
		w.line("# " + strings.TrimSpace(line))
	}
}

func (w *writer) attribute(name string, value any) {
	w.line(name + " = " + render(value, w.indent))
}

func (w *writer) block(header string, body func()) {
	outer := w.indent
	w.line(header + " {")
	w.indent += indentation
	w.fresh = true
	body()
	w.indent = outer
	w.gap = false
	w.line("}")
}

func (w *writer) bytes() []byte { return hclwrite.Format([]byte(w.text.String())) }

// render writes a value that ends its line, which is indented so.
func render(value any, indent string) string {
	switch v := value.(type) {
	case string:
		if doc, ok := heredoc(v, indent); ok {
			return doc
		}
	case map[string]any:
		return renderObject(v, indent)
	case []any:
		return renderList(v, indent)
	case call:
		argument := render(v.argument, indent)
		if strings.HasPrefix(argument, "<<") {
			argument += "\n" + indent
		}
		return v.function + "(" + argument + ")"
	}
	return inline(value)
}

func renderObject(object map[string]any, indent string) string {
	if len(object) == 0 {
		return "{}"
	}
	inner := indent + indentation
	lines := []string{"{"}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		lines = append(lines, inner+objectKey(name)+" = "+render(object[name], inner))
	}
	return strings.Join(append(lines, indent+"}"), "\n")
}

func renderList(list []any, indent string) string {
	if text := inline(list); !slices.ContainsFunc(list, isCollection) && fits(text, indent) {
		return text
	}
	inner := indent + indentation
	lines := []string{"["}
	for _, element := range list {
		// A comma cannot follow a heredoc, so a string in a list is always quoted.
		written := inline(element)
		if isCollection(element) && !fits(written, inner) {
			written = render(element, inner)
		}
		lines = append(lines, inner+written+",")
	}
	return strings.Join(append(lines, indent+"]"), "\n")
}

func isCollection(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	default:
		return false
	}
}

func fits(text, indent string) bool {
	return len(indent)+len(text) < lineWidth && !strings.Contains(text, `\n`)
}

// inline writes a value on one line.
func inline(value any) string {
	var members []string
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return quote(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case expression:
		return v.code
	case call:
		return v.function + "(" + inline(v.argument) + ")"
	case []any:
		for _, element := range v {
			members = append(members, inline(element))
		}
		return "[" + strings.Join(members, ", ") + "]"
	case map[string]any:
		if len(v) == 0 {
			return "{}"
		}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			members = append(members, objectKey(name)+" = "+inline(v[name]))
		}
		return "{ " + strings.Join(members, ", ") + " }"
	default:
		return fmt.Sprint(v) // a bool or an integer
	}
}

var bareKey = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]*$`)

func objectKey(name string) string {
	if bareKey.MatchString(name) && !slices.Contains([]string{"for", "null", "true", "false"}, name) {
		return name
	}
	return quote(name)
}

func quote(text string) string { return `"` + escape(text) + `"` }

// signRun matches two or more of one sign before a brace. HCL misreads some of these when the last is doubled.
var signRun = regexp.MustCompile(`\$\$+\{|%%+\{`)

// escape returns text as it stands between HCL's quotes.
func escape(text string) string {
	quoted := string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
	return signRun.ReplaceAllStringFunc(quoted[1:len(quoted)-1], func(run string) string {
		signs := run[:len(run)-len("${")] // without the one that was added
		if len(signs) == 1 {
			return run
		}
		return `${"` + signs + `"}{`
	})
}

// heredoc writes a text of several lines as lines, if HCL reads that back as the same text.
func heredoc(text, indent string) (string, bool) {
	hidden := func(c rune) bool { return c != '\n' && !unicode.IsPrint(c) }
	if strings.Count(text, "\n") < 2 || strings.ContainsFunc(text, hidden) || strings.Contains(text, " \n") {
		return "", false
	}
	var body strings.Builder
	for line := range strings.Lines(strings.NewReplacer("${", "$${", "%{", "%%{").Replace(text)) {
		if line != "\n" {
			body.WriteString(indent + indentation)
		}
		body.WriteString(line)
	}
	doc := "<<-EOT\n" + body.String() + indent + "EOT"

	parsed, diags := hclsyntax.ParseExpression([]byte(doc+"\n"), "", hcl.InitialPos)
	if diags.HasErrors() {
		return "", false
	}
	value, diags := parsed.Value(nil)
	return doc, !diags.HasErrors() && value.RawEquals(cty.StringVal(text))
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// identifier makes a name for a resource, a variable or a local out of words.
func identifier(words ...string) string {
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(strings.Join(words, "_")), "_"), "_")
	if !bareKey.MatchString(name) {
		return "_" + name
	}
	return name
}
