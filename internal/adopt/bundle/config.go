package bundle

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Config is what a bundle was deployed with. The zero value is an empty one.
type Config struct {
	Shared    map[string]any
	Variables map[string]map[string]any // by package
	Options   Options

	Field   Field
	Ignored []Ignored
}

// Options are those of UDS CLI's own settings that bear on which package is read, and how.
type Options struct {
	Architecture  string
	PlainHTTP     bool
	SkipTLSVerify bool
}

// A yamlConfig is a uds-config.yaml.
type yamlConfig struct {
	Shared    map[string]any            `yaml:"shared"`
	Variables map[string]map[string]any `yaml:"variables"`
	Options   map[string]any            `yaml:"options"`
	Retries   int                       `yaml:"retries"`
}

const ownSetting = "it is a setting of UDS CLI itself"

// flagKeys stand for flags of "uds deploy". UDS CLI takes them in a configuration too, though its manual does not say so.
var flagKeys = []string{"resume", "source", "config", "packages", "publickeypath", "forceconflicts", "setVariables"}

// ReadConfig reads a uds-config.yaml. A relative name starts at dir.
func ReadConfig(dir, name string) (*Config, error) {
	if IsHCL(name) {
		return nil, fmt.Errorf("%s: a bundle in YAML takes a configuration in YAML, such as uds-config.yaml", name)
	}
	f, err := openFile(dir, name)
	if err != nil {
		return nil, err
	}
	return parseConfig(f)
}

func parseConfig(f file) (*Config, error) {
	doc, err := parseDocument(f)
	if err != nil {
		return nil, err
	}
	var written yamlConfig
	if err := doc.decode(&written); err != nil {
		return nil, err
	}
	c := &Config{Shared: written.Shared, Variables: written.Variables, Field: doc.root, Ignored: doc.ignored}
	c.setOptions(written.Options)
	if written.Retries != 0 {
		c.Ignored = append(c.Ignored, Ignored{doc.root.Key("retries"), "the provider has no such setting"})
	}

	var errs []error
	for _, field := range doc.root.unknown(reflect.TypeFor[yamlConfig]()) {
		if slices.Contains(flagKeys, field.path) {
			c.Ignored = append(c.Ignored, Ignored{field, "it stands for a flag of uds deploy"})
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

func (c *Config) setOptions(options map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		switch value := options[name]; {
		case value == nil:
		case name == "architecture":
			c.Options.Architecture = fmt.Sprint(value)
		case name == "insecure":
			c.Options.setInsecure(fmt.Sprint(value))
		default:
			c.Ignored = append(c.Ignored, Ignored{c.Field.Key("options").Key(name), ownSetting})
		}
	}
}

// setInsecure takes true, "true", 1 and the like for true, as UDS CLI does. Anything else, such as yes, is false.
func (o *Options) setInsecure(text string) {
	insecure, _ := strconv.ParseBool(text)
	o.PlainHTTP = insecure
	o.SkipTLSVerify = insecure
}

// setOnce refuses two values under names that differ only in case. UDS CLI takes either, by chance.
func setOnce(field Field, variables map[string]any) error {
	spellings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		upper := strings.ToUpper(name)
		if other, seen := spellings[upper]; seen && !reflect.DeepEqual(variables[other], variables[name]) {
			return field.Key(name).Errorf("%s is the same variable, so there is no telling which value was deployed; take one out", other)
		}
		spellings[upper] = name
	}
	return nil
}
