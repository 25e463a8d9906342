package values

import (
	"errors"
	"fmt"
	"math"
	"strings"

	zarfyaml "github.com/goccy/go-yaml"
	helmyaml "sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/safeyaml"
)

// The limits on one YAML document, with its aliases expanded.
const (
	maxDepth = 100
	maxNodes = 500_000
)

// The parsers' own errors quote the text, which can be sensitive.
var (
	errSyntax = manifest.ErrSyntax
	errNoMap  = errors.New("holds something other than a map")
	errLimit  = fmt.Errorf("is past the limit of %d values or %d levels", maxNodes, maxDepth)
)

// Blank stands in text for a value that is not known. YAML reads it as a plain word.
const Blank = "tapguardBlank7f3a"

// parseHelm reads one document as Helm and Kubernetes do: as YAML 1.1, in which
// yes and on are true, with every number a float. An empty document is an empty map.
func parseHelm(text string) (*Tree, error) {
	var value any
	if err := helmyaml.Unmarshal([]byte(text), &value); err != nil {
		return nil, whyUnparsed(text)
	}
	if value == nil {
		return Map(), nil
	}
	return toTree(value)
}

// whyUnparsed tells a text that is too large or too deep from one that is not YAML.
func whyUnparsed(text string) error {
	_, err := safeyaml.Parse([]byte(text))
	if _, isLimit := errors.AsType[safeyaml.LimitError](err); isLimit {
		return errLimit
	}
	return errSyntax
}

// parseZarf reads one document as Zarf and the provider do: as YAML 1.2, with whole numbers kept whole.
func parseZarf(text string) (*Tree, error) {
	documents, err := safeyaml.Parse([]byte(text))
	if _, isLimit := errors.AsType[safeyaml.LimitError](err); isLimit {
		return nil, err
	}
	var value any
	if err != nil || len(documents) > 0 && zarfyaml.NodeToValue(documents[0], &value) != nil {
		return nil, errSyntax
	}
	return toTree(value)
}

func toTree(value any) (*Tree, error) {
	budget := maxNodes
	return convert(value, 0, &budget)
}

// ParseOverride reads the value of a component's override. It is unknown if it
// is past a limit. ok is false if it is not YAML, on which the provider fails.
func ParseOverride(text string) (value *Tree, ok bool) {
	value, err := parseZarf(text)
	if err != nil {
		return UnknownLeaf(), !errors.Is(err, errSyntax)
	}
	return value, true
}

// convert makes a tree of a parser's result, within the limits. What holds the blank is unknown.
func convert(value any, depth int, budget *int) (*Tree, error) {
	*budget--
	if *budget < 0 || depth > maxDepth {
		return nil, errLimit
	}
	switch v := value.(type) {
	case map[string]any:
		return convertMap(v, depth, budget)
	case map[any]any:
		return convertMap(v, depth, budget)
	case []any:
		return convertList(v, depth, budget)
	case string:
		if strings.Contains(v, Blank) {
			return UnknownLeaf(), nil
		}
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return UnknownLeaf(), nil // Helm cannot store it
		}
	}
	return &Tree{Leaf: value}, nil
}

func convertMap[Key comparable](fields map[Key]any, depth int, budget *int) (*Tree, error) {
	t := Map()
	for key, value := range fields {
		name := fmt.Sprint(key)
		if strings.Contains(name, Blank) {
			t.Unknown = true
			continue
		}
		field, err := convert(value, depth+1, budget)
		if err != nil {
			return nil, err
		}
		t.Fields[name] = field
	}
	return t, nil
}

func convertList(items []any, depth int, budget *int) (*Tree, error) {
	list := make([]any, len(items))
	for i, value := range items {
		item, err := convert(value, depth+1, budget)
		if err != nil {
			return nil, err
		}
		if item.contains(isUnknown) {
			return UnknownLeaf(), nil
		}
		list[i] = item.plain()
	}
	return &Tree{Leaf: list}, nil
}

// parseValuesFile merges the documents of a chart's values file.
func parseValuesFile(text string) (*Tree, error) {
	all := Map()
	for _, document := range manifest.Documents(text) {
		t, err := parseHelm(document)
		if err == nil && !t.isMap() {
			err = errNoMap
		}
		switch {
		case err == nil:
			all.merge(t)
		case strings.Contains(document, Blank) && !errors.Is(err, errLimit):
			all.merge(UnknownMap()) // the real value may well make it valid
		default:
			return nil, err
		}
	}
	return all, nil
}

// Fits reports whether a text is the pattern with something in the place of each [Blank].
func Fits(text, pattern string) bool {
	parts := strings.Split(pattern, Blank)
	rest, fits := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 {
		return text == pattern
	}
	for _, part := range parts[1 : len(parts)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		fits = fits && found
	}
	return fits && strings.HasSuffix(rest, parts[len(parts)-1])
}
