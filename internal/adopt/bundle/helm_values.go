package bundle

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	helmyaml "sigs.k8s.io/yaml"
)

// The limits of a decoded value are those of a zarf.yaml.
const (
	maxNodes = 200_000
	maxKeys  = 5_000
	maxDepth = 100
)

var errPastLimits = errors.New("it is past the limit of 200000 values, 5000 keys in a map, or 100 levels")

// helmSyntaxError matches the errors of Helm's YAML library that have a line. Their words are
// fixed, while its other errors can quote the file.
var helmSyntaxError = regexp.MustCompile(`yaml: line (\d+): (.*)$`)

// helmValues reads one of a chart's valuesFiles, and makes a Value of each key at its top.
//
// UDS CLI reads these with Helm's library and not with its own. To that one "yes" is
// true, every number is a float, and the last of two equal keys wins.
func helmValues(f file) ([]Value, error) {
	if !utf8.Valid(f.text) {
		return nil, f.root.Errorf("it is not text in UTF-8, which Helm asks of a values file")
	}
	var decoded map[string]any
	if err := helmyaml.Unmarshal(f.text, &decoded); err != nil {
		found := helmSyntaxError.FindStringSubmatch(err.Error())
		if found == nil {
			return nil, f.root.Errorf("it does not hold a map of Helm values")
		}
		f.root.line, _ = strconv.Atoi(found[1]) // the pattern lets in only digits
		return nil, f.root.Errorf("it is not valid YAML: %s", found[2])
	}
	left := maxNodes
	if !withinLimits(decoded, 0, &left) {
		return nil, f.root.Errorf("%w", errPastLimits)
	}

	var values []Value
	for _, key := range slices.Sorted(maps.Keys(decoded)) {
		values = append(values, Value{key, decoded[key], f.root.Key(key)})
	}
	return values, nil
}

// withinLimits measures a decoded value, and takes its nodes off those that are left.
func withinLimits(value any, depth int, left *int) bool {
	*left--
	var members []any
	switch v := value.(type) {
	case map[string]any:
		if len(v) > maxKeys {
			return false
		}
		members = slices.Collect(maps.Values(v))
	case []any:
		members = v
	}
	exceeds := func(member any) bool { return !withinLimits(member, depth+1, left) }
	return *left >= 0 && depth <= maxDepth && !slices.ContainsFunc(members, exceeds)
}
