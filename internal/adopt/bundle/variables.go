package bundle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// An Origin is a place that can set a variable. A later one wins over an earlier one.
type Origin int

// The origins, lowest first.
const (
	Default     Origin = iota // of a chart's variable, in the bundle
	Exported                  // by an earlier package, whether or not it is imported
	Imported                  // from the package that the import names
	Shared                    // "shared" in the configuration
	Configured                // the package's "variables" in the configuration
	Environment               // UDS_NAME
	SetForAll                 // --set NAME=VALUE
	SetForOne                 // --set PACKAGE.NAME=VALUE
)

// A Variable is the setting that won for one package.
type Variable struct {
	Value  any // as YAML has it
	Origin Origin
	Where  string // names the setting in a message

	dir string // where a relative path starts, if the value is the name of a file
}

// Text returns the value as Zarf gets it, and as ${NAME} is filled in.
func (v Variable) Text() string { return fmt.Sprint(v.Value) }

// Variables are by name, in capitals.
type Variables map[string]Variable

// Settings are all that "uds deploy" was given beside the bundle.
type Settings struct {
	Config  Config
	Environ []string // NAME=VALUE
	Set     []string // NAME=VALUE or PACKAGE.NAME=VALUE, in the order given
	Dir     string   // the working directory
}

// Exports are what one package handed on: the values by name, in capitals.
type Exports struct {
	Package string
	Values  map[string]string
}

const environPrefix = "UDS_"

// Variables returns the variables that a package got. earlier is in the order of deployment.
func (s Settings) Variables(p *Package, earlier []Exports) Variables {
	variables := Variables{}
	set := func(name string, v Variable) { variables[strings.ToUpper(name)] = v }

	byPackage := map[string]map[string]string{}
	for _, exports := range earlier {
		byPackage[exports.Package] = exports.Values
		for name, value := range exports.Values {
			set(name, Variable{value, Exported, "the export " + name + " of " + exports.Package, p.Field.dir})
		}
	}
	for i, imported := range p.Imports {
		// UDS CLI looks the name up as it is written, so one that is not in capitals imports an empty string.
		value := byPackage[imported.Package][imported.Name]
		set(imported.Name, Variable{value, Imported, p.Field.Key("imports").Index(i).String(), p.Field.dir})
	}

	config := s.Config.Field
	for name, value := range s.Config.Shared {
		set(name, Variable{value, Shared, config.Key("shared").Key(name).String(), config.dir})
	}
	for name, value := range s.Config.Variables[p.Name] {
		set(name, Variable{value, Configured, config.Key("variables").Key(p.Name).Key(name).String(), config.dir})
	}

	for _, entry := range s.Environ {
		key, value, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(key, environPrefix); ok {
			set(name, Variable{value, Environment, key, s.Dir})
		}
	}

	// UDS CLI leaves it to chance which of the two forms wins. Here it is the narrower.
	for _, entry := range s.Set {
		key, value, _ := strings.Cut(entry, "=")
		owner, name, qualified := strings.Cut(key, ".")
		switch {
		case qualified && owner == p.Name:
			set(name, Variable{value, SetForOne, "-set " + key, s.Dir})
		case !qualified && variables[strings.ToUpper(key)].Origin != SetForOne:
			set(key, Variable{value, SetForAll, "-set " + key, s.Dir})
		}
	}
	return variables
}

// Options returns those of the configuration, with the environment's over them.
func (s Settings) Options() Options {
	options := s.Config.Options
	options.Architecture = cmp.Or(s.getenv("ARCHITECTURE"), options.Architecture)
	if insecure := s.getenv("INSECURE"); insecure != "" {
		options.setInsecure(insecure)
	}
	return options
}

// Insecure reports whether registries may be reached without TLS, or with any certificate.
func (s Settings) Insecure() bool {
	options := s.Options()
	return options.PlainHTTP || options.SkipTLSVerify
}

func (s Settings) getenv(name string) string {
	for _, entry := range slices.Backward(s.Environ) {
		if value, ok := strings.CutPrefix(entry, environPrefix+name+"="); ok {
			return value
		}
	}
	return ""
}
