package bundle

import (
	"bytes"
	"cmp"
	"errors"
	"reflect"
	"regexp"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/tapguard/tapguard/internal/safeyaml"
)

// A document is a file that goccy/go-yaml parses, within the limits. That is the library of UDS CLI and of Zarf.
type document struct {
	file
	ignored []Ignored
}

func parseDocument(f file) (document, error) {
	doc := document{file: f}
	// The library counts a comment that ends in CRLF as two lines, so places are found in a copy without them.
	nodes, err := safeyaml.Parse(bytes.ReplaceAll(f.text, []byte("\r\n"), []byte("\n")))
	if _, isSyntax := errors.AsType[yaml.Error](err); isSyntax {
		return document{}, doc.yamlError(err)
	}
	if err != nil {
		return document{}, f.root.Errorf("it %w", err)
	}
	// A directive such as %YAML counts as a document.
	nodes = slices.DeleteFunc(nodes, func(n ast.Node) bool { return n.Type() == ast.DirectiveType })
	if len(nodes) > 0 {
		doc.root.node = nodes[0]
	}
	if len(nodes) > 1 {
		second := f.root
		second.line = nodes[1].GetToken().Position.Line
		doc.ignored = []Ignored{{second, "a second YAML document starts here, and UDS CLI reads only the first"}}
	}
	return doc, nil
}

// decode reads the text as it was saved: to the library, a CRLF inside a quoted value is not the same as an LF.
func (d document) decode(into any) error {
	if d.root.node == nil {
		return nil
	}
	if err := yaml.Unmarshal(d.text, into); err != nil {
		withRightLine := yaml.NodeToValue(d.root.node, into)
		return d.yamlError(cmp.Or(withRightLine, err))
	}
	return nil
}

// quotation matches where the library's messages repeat a part of the file.
var quotation = regexp.MustCompile(`(?s) ?".*"|: .*`)

// yamlError gives the line and the cause, and none of the file's text, which may be a secret.
func (d document) yamlError(err error) error {
	f := d.root
	if before, _, found := bytes.Cut(d.text, []byte(":\u00a0")); found {
		f.line = 1 + bytes.Count(before, []byte("\n"))
		return f.Errorf("it is not valid YAML: a no-break space follows a colon, where a plain space must")
	}
	located, ok := errors.AsType[yaml.Error](err)
	if !ok || located.GetToken() == nil {
		return f.Errorf("it is not valid YAML")
	}
	f.line = located.GetToken().Position.Line
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		return f.Errorf("%s is expected here", kindName(mismatch.DstType))
	}
	return f.Errorf("it is not valid YAML: %s", quotation.ReplaceAllString(located.GetMessage(), ""))
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a number"
	case reflect.Slice:
		return "a list"
	default:
		return "a map"
	}
}
