package render

import (
	"strconv"
	"strings"
	"unicode"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/render/marker"
)

// A document is plain if the steps in rewrite.go are sure to leave its meaning as it is. Nearly all
// are, and for those one parse takes the place of about ten passes. When in doubt a document is not plain,
// which costs only time. FuzzPostRenderer holds this shortcut to the long way.

const (
	// maxPlainLine is far enough below Zarf's limit on a line that no escaping can reach that.
	maxPlainLine = 64 << 10
	// maxPlainKey is as far below YAML's limit on a key without a question mark.
	maxPlainKey = 128
	// maxPlainDepth is as far below the parsers' limits on nesting.
	maxPlainDepth = 200
)

// parsePlain returns the object of a plain document.
func parsePlain(text string) (object manifest.Object, isPlain bool) {
	if marker.In(text) {
		return nil, false
	}
	var root kyaml.Node
	decoder := kyaml.NewDecoder(strings.NewReader(strings.ReplaceAll(text, "\r\n", "\n")))
	if decoder.Decode(&root) != nil || len(root.Content) != 1 {
		return nil, false
	}
	r := plainReader{plain: true}
	r.checkComments(&root)
	object, _ = r.value(root.Content[0]).(map[string]any)
	return object, r.plain && hasPlainHead(object)
}

// hasPlainHead reports whether the fields that kyaml and Helm read for themselves have their usual shapes.
func hasPlainHead(object manifest.Object) bool {
	kind := object.Text("kind")
	metadata, _ := object["metadata"].(map[string]any)
	if kind == "" || strings.HasSuffix(kind, "List") || object.APIVersion() == "" || object.Text("metadata", "name") == "" {
		return false
	}
	// Helm reads these fields whatever their case.
	if hasOtherCase(object, "apiVersion", "kind", "metadata") || hasOtherCase(metadata, "name", "annotations") {
		return false
	}

	annotations, isMap := metadata["annotations"].(map[string]any)
	for name, value := range annotations {
		_, isText := value.(string)
		isKyamls := strings.Contains(name, "config.kubernetes.io/") || strings.Contains(name, "config.k8s.io/")
		if !isText || isKyamls {
			return false
		}
	}
	return isMap || metadata["annotations"] == nil
}

func hasOtherCase(fields map[string]any, names ...string) bool {
	for key := range fields {
		for _, name := range names {
			if key != name && strings.EqualFold(key, name) {
				return true
			}
		}
	}
	return false
}

// storePlain returns what Helm stores of a plain document's object. It never fails.
func storePlain(object manifest.Object) ([]manifest.Object, error) {
	metadata := object["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	delete(annotations, fileAnnotation)
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	return []manifest.Object{object}, nil
}

// A plainReader turns nodes into values, and notes whether all of them were plain.
type plainReader struct {
	plain  bool
	depth  int
	inFlow bool // inside [...] or {...}, which kyaml writes on one line
	line   int  // about how long that line is so far
}

func (r *plainReader) require(condition bool) { r.plain = r.plain && condition }

func (r *plainReader) value(n *kyaml.Node) any {
	if !r.inFlow {
		r.line = 0
	}
	r.line += len(n.Value) + 1
	r.require(r.line < maxPlainLine && r.depth < maxPlainDepth)
	r.require(n.Anchor == "" && n.Style&(kyaml.TaggedStyle|kyaml.FoldedStyle) == 0)
	r.checkComments(n)
	if !r.plain {
		return nil
	}
	if n.Kind == kyaml.ScalarNode {
		return r.scalar(n)
	}

	wasInFlow := r.inFlow
	r.inFlow = wasInFlow || n.Style&kyaml.FlowStyle != 0
	r.depth++
	var value any
	switch n.Kind {
	case kyaml.MappingNode:
		value = r.mapping(n)
	case kyaml.SequenceNode:
		value = r.sequence(n)
	default:
		r.plain = false
	}
	r.depth--
	r.inFlow = wasInFlow
	return value
}

func (r *plainReader) checkComments(n *kyaml.Node) {
	length := len(n.HeadComment) + len(n.LineComment) + len(n.FootComment)
	r.require(length == 0 || !r.inFlow && length < maxPlainLine)
}

func (r *plainReader) mapping(n *kyaml.Node) map[string]any {
	fields := make(map[string]any, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		keyNode, valueNode := n.Content[i], n.Content[i+1]
		key, isText := r.value(keyNode).(string)
		r.require(isText && key != "<<" && len(key) < maxPlainKey && !strings.Contains(key, "\n"))
		// Helm would take such a key for a separator, if it came to start a line.
		r.require(!strings.HasPrefix(key, "---"))
		// kyaml misplaces the comment in "key: # comment", unless a block of keys or items follows.
		r.require(keyNode.LineComment == "" || valueNode.Kind != kyaml.ScalarNode && valueNode.Style == 0)
		fields[key] = r.value(valueNode)
	}
	r.require(len(fields) == len(n.Content)/2)
	return fields
}

func (r *plainReader) sequence(n *kyaml.Node) []any {
	items := make([]any, len(n.Content))
	for i, item := range n.Content {
		items[i] = r.value(item)
	}
	return items
}

func (r *plainReader) scalar(n *kyaml.Node) any {
	text := n.Value
	r.require(isPlainText(text) && !marker.In(text))
	if n.Style != 0 {
		return text
	}

	// kyaml quotes an empty value inside [...] or {...}.
	r.require(text != "" || !r.inFlow)
	switch text {
	case "", "null":
		return nil
	case "true", "false":
		return text == "true"
	}
	if !mayBeOtherThanText(text) {
		return text
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(number, 10) == text {
		return number
	}

	// kyaml reads YAML 1.2 and Kubernetes reads 1.1, so Kubernetes' parser decides on 0644, 1e3 or yes.
	objects, err := manifest.Parse("value: " + text)
	if err != nil {
		r.plain = false
		return nil
	}
	return objects[0]["value"]
}

// mayBeOtherThanText reports whether an unquoted scalar may be a number, a boolean or null.
func mayBeOtherThanText(text string) bool {
	if strings.IndexByte("+-.0123456789", text[0]) >= 0 {
		return strings.Trim(text, "+-._0123456789abcdefinoxABCDEFINOX") == ""
	}
	if len(text) > len("false") {
		return false
	}
	switch strings.ToLower(text) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null", "~":
		return true
	}
	return false
}

// isPlainText reports whether a string comes back as it was from each of the writers.
func isPlainText(text string) bool {
	hasLines := false
	for _, c := range text {
		switch {
		case ' ' <= c && c <= '~', c == '\t':
		case c == '\n':
			hasLines = true
		case !unicode.IsPrint(c):
			return false
		}
	}
	// White space at either end of several lines needs hints that the writers get wrong, or that splitting cuts off.
	return !hasLines || strings.TrimSpace(text) == strings.TrimSuffix(text, "\n") && text != "\n"
}
