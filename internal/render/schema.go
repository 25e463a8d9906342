package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// maxFaults is how many of a schema's complaints a summary names.
const maxFaults = 5

// A schema is a chart's values.schema.json.
type schema struct {
	compiled *jsonschema.Schema
	err      error
	outside  bool // it refers to a URL or a file, which Helm would read and tf does not
}

// Load is asked for each document that a schema refers to.
func (s *schema) Load(url string) (any, error) {
	if strings.HasPrefix(url, "urn:") {
		return true, nil // Helm takes it for a schema that allows anything
	}
	s.outside = true
	return nil, errors.ErrUnsupported
}

func compileSchema(text []byte) schema {
	const url = "file:///values.schema.json"
	var s schema
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(&s)

	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err == nil {
		err = compiler.AddResource(url, document)
	}
	if err == nil {
		s.compiled, err = compiler.Compile(url)
	}
	s.err = err
	return s
}

// validate holds the values to the schemas of c and its subcharts. It returns the charts whose schemas cannot be checked.
func (l *loadedChart) validate(c *chart.Chart, values map[string]any) (unchecked []string, err error) {
	if c.Schema != nil {
		s, compiled := l.schemas[string(c.Schema)]
		if !compiled {
			s = compileSchema(c.Schema)
			l.schemas[string(c.Schema)] = s
		}
		if s.outside {
			unchecked = append(unchecked, c.ChartFullPath())
		} else if err := s.check(c, values); err != nil {
			return nil, err
		}
	}

	for _, sub := range c.Dependencies() {
		subValues, _ := values[sub.Name()].(map[string]any) // Helm has made it a map
		more, err := l.validate(sub, subValues)
		if err != nil {
			return nil, err
		}
		unchecked = append(unchecked, more...)
	}
	return unchecked, nil
}

func (s schema) check(c *chart.Chart, values map[string]any) error {
	if s.err != nil {
		return stop(s.err, "%s/values.schema.json is not a valid schema", c.ChartFullPath())
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(values))
	if !ok {
		return nil
	}

	faults := schemaFaults(invalid)
	slices.Sort(faults)
	faults = slices.Compact(faults)
	if len(faults) > maxFaults {
		faults = append(faults[:maxFaults], fmt.Sprintf("and %d more", len(faults)-maxFaults))
	}
	// The schema refers to nothing outside itself, so Helm may be asked for its own words.
	inHelmsWords := util.ValidateAgainstSingleSchema(values, c.Schema)
	return stop(inHelmsWords, "the values do not meet %s/values.schema.json: %s", c.ChartFullPath(), strings.Join(faults, ", "))
}

// schemaFaults names each value that is refused, and the keyword that refuses it, such as "image.tag (type)".
// It quotes keys and no values. The forecast's screen hides a key that is secret.
func schemaFaults(invalid *jsonschema.ValidationError) []string {
	var faults []string
	for _, cause := range invalid.Causes {
		faults = append(faults, schemaFaults(cause)...)
	}
	if len(faults) > 0 {
		return faults
	}

	eachKey := func(keys []string, why string) []string {
		for _, key := range keys {
			path := append(slices.Clone(invalid.InstanceLocation), key)
			faults = append(faults, fmt.Sprintf("%s (%s)", strings.Join(path, "."), why))
		}
		return faults
	}
	switch fault := invalid.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		return eachKey(fault.Properties, "not allowed")
	case *kind.Required:
		return eachKey(fault.Missing, "required")
	}

	fault := cmp.Or(strings.Join(invalid.InstanceLocation, "."), "the top level")
	if keywords := invalid.ErrorKind.KeywordPath(); len(keywords) > 0 {
		fault += " (" + keywords[0] + ")"
	}
	return []string{fault}
}
