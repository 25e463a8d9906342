package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tapguard/tapguard/internal/zarf"
)

// maxFileSize is what a Secret can hold, and so about all that Helm can store of a release.
const maxFileSize = 1 << 20

// A document is a YAML file that parses, within the limits.
type document struct {
	text []byte
	root Field
}

// readFile returns errors that do not name the path.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer func() { _ = file.Close() }()

	text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileSize>>20)
	}
	return text, withoutPath(err)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func readDocument(dir, name string) (document, error) {
	path := resolve(dir, name)
	root := Field{file: name, dir: filepath.Dir(path)}
	text, err := readFile(path)
	if err != nil {
		return document{}, root.Errorf("%w", err)
	}
	return parseDocument(text, root)
}

func parseDocument(saved []byte, root Field) (document, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil || !utf8.Valid(text) || bytes.ContainsRune(text, 0) {
		return document{}, root.Errorf("it is not text in UTF-8, or in UTF-16 with a byte order mark")
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))

	doc := document{text: text, root: root}
	nodes, err := zarf.ParseYAML(text)
	if _, isSyntax := errors.AsType[yaml.Error](err); isSyntax {
		return document{}, doc.yamlError(err)
	}
	if err != nil {
		return document{}, root.Errorf("it %w", err)
	}
	// A directive such as %YAML counts as a document.
	nodes = slices.DeleteFunc(nodes, func(n ast.Node) bool { return n.Type() == ast.DirectiveType })
	if len(nodes) > 1 {
		root.line = nodes[1].GetToken().Position.Line
		return document{}, root.Errorf("a second YAML document starts here, and UDS CLI reads only the first; take it out")
	}
	if len(nodes) == 1 {
		doc.root.node = nodes[0]
	}
	return doc, nil
}

func (d document) decode(into any) error {
	if d.root.node == nil {
		return nil
	}
	if err := yaml.NodeToValue(d.root.node, into); err != nil {
		return d.yamlError(err)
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
