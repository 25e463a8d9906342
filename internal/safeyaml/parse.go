// Package safeyaml parses YAML with the library that Zarf uses, within limits that the library lacks.
package safeyaml

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// The limits on one text.
const (
	maxNodes = 200_000 // with every alias expanded
	MaxKeys  = 5_000   // in one mapping, for which the parser takes quadratic time
	maxDepth = 100
)

// A LimitError says which limit a text is past.
type LimitError string

func (e LimitError) Error() string { return string(e) }

var (
	errTooManyNodes = LimitError(fmt.Sprintf("is past the limit of %d values, with aliases expanded", maxNodes))
	errTooManyKeys  = LimitError(fmt.Sprintf("has a mapping past the limit of %d keys", MaxKeys))
	errTooDeep      = LimitError(fmt.Sprintf("nests deeper than the limit of %d", maxDepth))
)

// A syntaxError gives only the line, since the library's own message quotes the file.
type syntaxError struct{ cause yaml.Error }

func (e *syntaxError) Error() string {
	return fmt.Sprintf("is not valid YAML, at line %d", e.cause.GetToken().Position.Line)
}

func (e *syntaxError) Unwrap() error { return e.cause }

// Parse returns the documents that are not empty. It uses Zarf's own library, since
// others refuse some of what that one writes, such as a bare escape character.
// An error reads as a predicate, such as "is not valid YAML", and quotes nothing.
func Parse(text []byte) ([]ast.Node, error) {
	tokens := lexer.Tokenize(strings.TrimPrefix(string(text), "\uFEFF"))
	if err := measureTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, &syntaxError{syntax}
	} else if err != nil {
		return nil, errors.New("is not valid YAML")
	}
	var documents []ast.Node
	size := expansion{anchors: map[string]ast.Node{}, left: maxNodes}
	for _, document := range file.Docs {
		if document == nil || document.Body == nil {
			continue
		}
		if err := size.measure(document.Body, 0); err != nil {
			return nil, err
		}
		documents = append(documents, document.Body)
	}
	return documents, nil
}

// measureTokens refuses the shapes on which the parser, which has no limits of its own, would take too long.
func measureTokens(tokens token.Tokens) error {
	type level struct{ column, keys int }
	var open []level // the mappings and sequences that are nested by indentation
	brackets := 0
	for _, t := range tokens {
		column, keys := t.Position.Column, 0
		switch {
		case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
			brackets++
		case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
			brackets = max(brackets-1, 0)
		case brackets > 0:
		case t.Type == token.MappingValueType && t.Prev != nil:
			column, keys = t.Prev.Position.Column, 1
			fallthrough
		case t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType:
			for len(open) > 0 && open[len(open)-1].column > column {
				open = open[:len(open)-1]
			}
			if len(open) == 0 || open[len(open)-1].column < column {
				open = append(open, level{column: column})
			}
			open[len(open)-1].keys += keys
			if open[len(open)-1].keys > MaxKeys {
				return errTooManyKeys
			}
		}
		if len(open)+brackets > maxDepth {
			return errTooDeep
		}
	}
	return nil
}

// An expansion counts the values of a tree as the decoder would meet them, through aliases.
type expansion struct {
	anchors map[string]ast.Node
	left    int
}

func (e *expansion) measure(node ast.Node, depth int) error {
	e.left--
	if e.left < 0 {
		return errTooManyNodes
	}
	if depth > maxDepth {
		return errTooDeep
	}
	for _, child := range e.children(node) {
		if err := e.measure(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (e *expansion) children(node ast.Node) []ast.Node {
	switch n := node.(type) {
	case *ast.MappingNode:
		var children []ast.Node
		for _, entry := range n.Values {
			children = append(children, entry.Key, entry.Value)
		}
		return children
	case *ast.MappingValueNode:
		return []ast.Node{n.Key, n.Value}
	case *ast.MappingKeyNode:
		return []ast.Node{n.Value}
	case *ast.SequenceNode:
		return n.Values
	case *ast.TagNode:
		return []ast.Node{n.Value}
	case *ast.AnchorNode:
		e.anchors[n.Name.GetToken().Value] = n.Value
		return []ast.Node{n.Value}
	case *ast.AliasNode:
		return []ast.Node{e.anchors[n.Value.GetToken().Value]}
	}
	return nil
}
