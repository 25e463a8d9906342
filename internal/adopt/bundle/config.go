package bundle

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Config is a uds-config.yaml. The zero value is an empty one.
type Config struct {
	Shared    map[string]any            `yaml:"shared"`
	Variables map[string]map[string]any `yaml:"variables"` // by package
	Options   Options                   `yaml:"options"`
	Retries   int                       `yaml:"retries"`

	Field Field `yaml:"-"`
}

// Options are UDS CLI's own settings. The first two bear on which package is read.
type Options struct {
	Architecture string `yaml:"architecture"`
	Insecure     bool   `yaml:"insecure"`

	Others []Field `yaml:"-"`
}

// ReadConfig reads a uds-config.yaml. A relative name starts at dir.
func ReadConfig(dir, name string) (*Config, error) {
	doc, err := readDocument(dir, name)
	if err != nil {
		return nil, err
	}
	return parseConfig(doc)
}

func parseConfig(doc document) (*Config, error) {
	c := &Config{Field: doc.root}
	if err := doc.decode(c); err != nil {
		return nil, err
	}
	var errs []error
	for _, field := range doc.root.unknown(reflect.TypeFor[Config]()) {
		if strings.HasPrefix(field.path, "options.") {
			c.Options.Others = append(c.Options.Others, field)
		} else {
			errs = append(errs, field.Errorf("a UDS configuration has only shared, variables, options and retries"))
		}
	}
	errs = append(errs, setOnce(doc.root.Key("shared"), c.Shared))
	for _, name := range slices.Sorted(maps.Keys(c.Variables)) {
		errs = append(errs, setOnce(doc.root.Key("variables").Key(name), c.Variables[name]))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return c, nil
}

// setOnce refuses two names that differ only in case. UDS CLI takes either, by chance.
func setOnce(field Field, variables map[string]any) error {
	spellings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		upper := strings.ToUpper(name)
		if other, seen := spellings[upper]; seen {
			return field.Key(name).Errorf("%s is the same variable, so there is no telling which value was deployed; take one out", other)
		}
		spellings[upper] = name
	}
	return nil
}
