package bundle

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A Field is a place in a file. One that the file does not spell out has its parent's line.
type Field struct {
	file string // as the user named it
	dir  string // the file's, absolute
	line int
	path string // such as "packages[1].ref"

	node   ast.Node       // in a YAML file
	syntax hclsyntax.Node // in an HCL file: a body or an expression
}

// An Ignored is a field that has no bearing on what is adopted.
type Ignored struct {
	Field  Field
	Reason string
}

// String returns "FILE:LINE: PATH", or as much of it as is known.
func (f Field) String() string {
	place := f.file
	if f.line > 0 {
		place = fmt.Sprintf("%s:%d", f.file, f.line)
	}
	if f.path == "" {
		return place
	}
	return place + ": " + f.path
}

// Errorf returns an error about the field.
func (f Field) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", f, fmt.Errorf(format, args...))
}

// Key returns the field of that name in a mapping.
func (f Field) Key(name string) Field {
	for _, m := range f.members() {
		if m.name == name {
			return f.enter(m)
		}
	}
	child := f.named(name)
	for _, entry := range f.entries() {
		if key := entry.Key.GetToken(); key.Value == name {
			child.line = key.Position.Line
			child.node = entry.Value
		}
	}
	return child
}

// Index returns an element of a list.
func (f Field) Index(i int) Field {
	child := f.child(fmt.Sprintf("%s[%d]", f.path, i))
	if elements := f.elements(); i < len(elements) && elements[i] != nil {
		child.line = elements[i].GetToken().Position.Line
		child.node = elements[i]
	}
	if tuple, ok := f.syntax.(*hclsyntax.TupleConsExpr); ok && i < len(tuple.Exprs) {
		child.line = tuple.Exprs[i].Range().Start.Line
	}
	return child
}

func (f Field) named(name string) Field {
	return f.child(strings.TrimPrefix(f.path+"."+name, "."))
}

func (f Field) child(path string) Field {
	return Field{file: f.file, dir: f.dir, line: f.line, path: path}
}

func (f Field) entries() []*ast.MappingValueNode {
	if mapping, ok := withoutAnchor(f.node).(*ast.MappingNode); ok {
		return mapping.Values
	}
	return nil
}

func (f Field) elements() []ast.Node {
	if sequence, ok := withoutAnchor(f.node).(*ast.SequenceNode); ok {
		return sequence.Values
	}
	return nil
}

func withoutAnchor(node ast.Node) ast.Node {
	if anchor, ok := node.(*ast.AnchorNode); ok {
		return anchor.Value
	}
	return node
}

// beside resolves a path that is relative to the field's file.
func (f Field) beside(path string) string { return resolve(f.dir, path) }

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// unknown returns every field under f for which the type has no place.
// The decoder's strict mode would stop at the first.
func (f Field) unknown(t reflect.Type) []Field {
	var found []Field
	switch t.Kind() {
	case reflect.Pointer:
		return f.unknown(t.Elem())
	case reflect.Slice:
		for i := range f.elements() {
			found = append(found, f.Index(i).unknown(t.Elem())...)
		}
	case reflect.Map, reflect.Struct:
		for _, entry := range f.entries() {
			if entry.Key.IsMergeKey() {
				continue
			}
			name := entry.Key.GetToken().Value
			if member, ok := memberType(t, name); ok {
				found = append(found, f.Key(name).unknown(member)...)
			} else {
				found = append(found, f.Key(name))
			}
		}
	default:
	}
	return found
}

// memberType returns the type that a map or a struct holds under a YAML key.
func memberType(t reflect.Type, key string) (reflect.Type, bool) {
	if t.Kind() == reflect.Map {
		return t.Elem(), true
	}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name == key && name != "-" {
			return field.Type, true
		}
	}
	return nil, false
}
