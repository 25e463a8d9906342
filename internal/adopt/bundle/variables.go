package bundle

import (
	"cmp"
	"fmt"
	"maps"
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
	Shared                    // "shared" in the configuration, or a variable in an HCL bundle's files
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

	// These are of an HCL bundle alone.
	Path      []string // the keys that lead to it, as they are written
	InList    bool     // it is in an element of a list
	Sensitive bool     // it comes from the function sensitive or file
	Conflict  error    // another spelling of its name has another value, and Zarf got either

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

	tree map[string]Variable // an HCL bundle's variables, by their names as written; nil if nothing sets any
}

// Exports are what one package handed on: the values by name, in capitals.
type Exports struct {
	Package string
	Values  map[string]string
}

const environPrefix = "UDS_"

// Variables returns the variables that a package got. earlier is in the order of deployment.
func (s Settings) Variables(p *Package, earlier []Exports) Variables {
	if p.Source != "" {
		return s.zarfVariables()
	}
	variables := Variables{}
	set := func(name string, v Variable) { variables[strings.ToUpper(name)] = v }

	byPackage := map[string]map[string]string{}
	for _, exports := range earlier {
		byPackage[exports.Package] = exports.Values
		for name, value := range exports.Values {
			set(name, Variable{Value: value, Origin: Exported, Where: "the export " + name + " of " + exports.Package, dir: p.Field.dir})
		}
	}
	for i, imported := range p.Imports {
		// UDS CLI looks the name up as it is written, so one that is not in capitals imports an empty string.
		value := byPackage[imported.Package][imported.Name]
		set(imported.Name, Variable{Value: value, Origin: Imported, Where: p.Field.Key("imports").Index(i).String(), dir: p.Field.dir})
	}

	config := s.Config.Field
	for name, value := range s.Config.Shared {
		set(name, Variable{Value: value, Origin: Shared, Where: config.Key("shared").Key(name).String(), dir: config.dir})
	}
	for name, value := range s.Config.Variables[p.Name] {
		set(name, Variable{Value: value, Origin: Configured, Where: config.Key("variables").Key(p.Name).Key(name).String(), dir: config.dir})
	}

	for _, entry := range s.Environ {
		key, value, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(key, environPrefix); ok {
			set(name, Variable{Value: value, Origin: Environment, Where: key, dir: s.Dir})
		}
	}

	// UDS CLI leaves it to chance which of the two forms wins. Here it is the narrower.
	for _, entry := range s.Set {
		key, value, _ := strings.Cut(entry, "=")
		owner, name, qualified := strings.Cut(key, ".")
		switch {
		case qualified && owner == p.Name:
			set(name, Variable{Value: value, Origin: SetForOne, Where: "-set " + key, dir: s.Dir})
		case !qualified && variables[strings.ToUpper(key)].Origin != SetForOne:
			set(key, Variable{Value: value, Origin: SetForAll, Where: "-set " + key, dir: s.Dir})
		}
	}
	return variables
}

// Shared names the settings that the files give to every package, as Variable.Where does.
func (s Settings) Shared() []string {
	var places []string
	for _, name := range slices.Sorted(maps.Keys(s.Config.Shared)) {
		places = append(places, s.Config.Field.Key("shared").Key(name).String())
	}
	for _, name := range slices.Sorted(maps.Keys(s.tree)) {
		if v := s.tree[name]; v.Origin == Shared {
			places = append(places, v.Where)
		}
	}
	return places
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
