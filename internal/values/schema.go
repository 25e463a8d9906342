package values

import (
	"errors"
	"slices"
	"strings"

	"github.com/xeipuuv/gojsonschema"
)

var errSchema = errors.New("is no JSON schema that can be checked here")

// validate holds values to a schema with the library that Zarf uses. It returns
// each violation, as "PATH: what is wrong", that no unknown value could mend.
func validate(schema []byte, values *Tree) ([]string, error) {
	result, err := gojsonschema.Validate(selfContained{gojsonschema.NewBytesLoader(schema)}, gojsonschema.NewGoLoader(values.plain()))
	if err != nil {
		return nil, errSchema
	}
	var violations []string
	for _, violation := range result.Errors() {
		path := strings.Split(violation.Context().String("\x00"), "\x00")[1:]
		switch {
		case !values.near(path).contains(isUnknown):
			violations = append(violations, violation.Field()+": "+violation.Description())
		case slices.Contains(choices, violation.Type()):
			return nil, nil // an unknown value chooses which rules apply to the known ones
		}
	}
	slices.Sort(violations)
	return violations, nil
}

// choices are the kinds of violation that come with those of the branch that was taken.
var choices = []string{"number_any_of", "number_one_of", "condition_then", "condition_else"}

// near returns what a path leads to, or the leaf that it leads into.
func (t *Tree) near(path []string) *Tree {
	for _, key := range path {
		if t.Fields[key] == nil {
			break
		}
		t = t.Fields[key]
	}
	return t
}

// selfContained is a schema that may refer to no file or URL.
type selfContained struct{ gojsonschema.JSONLoader }

func (s selfContained) LoaderFactory() gojsonschema.JSONLoaderFactory { return s }

// New returns a loader of nothing, which fails.
func (selfContained) New(string) gojsonschema.JSONLoader { return gojsonschema.NewBytesLoader(nil) }
