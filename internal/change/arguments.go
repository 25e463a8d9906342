package change

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/values"
)

// Arguments are the attributes of a uds_package, on one side of a change. The zero value is no object.
type Arguments struct {
	Value Value // what the rest was read from

	ID, Name, Version               Text
	Source, Architecture, Namespace Text

	// A resource asks for components in one of two ways.
	Optional Names // optional_components
	Blocks   Names // the names of its component blocks

	Inputs       values.Inputs     // what it gives to Zarf
	SetVariables map[string]string // every variable's value at the end of the last deployment, by name in capitals

	VerifyOff, VerifyUnknown bool // signature_verification.verify is false, or is not known until apply
}

// A Text is a string attribute.
type Text struct {
	Value              string
	Given              bool // it is neither null nor unknown
	Unknown, Sensitive bool
}

// Names is a set of component names.
type Names struct {
	Values             []string
	Given              bool // it is neither null nor wholly unknown
	Unknown, Sensitive bool // some name is
}

// ArgumentsOf reads a resource's value, as the engine gives it to a provider.
func ArgumentsOf(resource cty.Value) Arguments { return ValueOf(resource).Arguments() }

// Arguments reads a resource.
func (v Value) Arguments() Arguments {
	verify := v.Get("signature_verification").Get("verify")
	a := Arguments{
		Value:         v,
		ID:            v.Get("id").text(),
		Name:          v.Get("name").text(),
		Version:       v.Get("version").text(),
		Source:        v.Get("source").text(),
		Architecture:  v.Get("architecture").text(),
		Namespace:     v.Get("namespace").text(),
		Optional:      v.Get("optional_components").componentNames(),
		Blocks:        v.Get("component").componentNames(),
		Inputs:        v.inputs(),
		SetVariables:  map[string]string{},
		VerifyOff:     verify.Known == false,
		VerifyUnknown: verify.isUnknown(),
	}
	set := v.Get("set_variables")
	for _, name := range set.Names() {
		a.SetVariables[strings.ToUpper(name)] = set.Get(name).string()
	}
	return a
}

func (v Value) text() Text {
	return Text{Value: v.string(), Given: v.Known != nil, Unknown: v.HasUnknown(), Sensitive: v.HasSensitive()}
}

// componentNames reads a set of names, or a set of blocks that each have a name.
func (v Value) componentNames() Names {
	names := Names{Given: v.Known != nil, Unknown: v.isUnknown(), Sensitive: v.HasSensitive()}
	for _, item := range v.items() {
		names.Unknown = names.Unknown || item.Get("name").isUnknown()
		if name := cmp.Or(item.string(), item.Get("name").string()); name != "" {
			names.Values = append(names.Values, name)
		}
	}
	return names
}

// Exists reports whether there is an object on this side of the change.
func (a Arguments) Exists() bool { return a.Value.Known != nil }

// Asked returns the components that the resource asks for, in either way.
func (a Arguments) Asked() []string { return slices.Concat(a.Optional.Values, a.Blocks.Values) }

// MarshalJSON writes only the Value, from which the rest follows.
func (a Arguments) MarshalJSON() ([]byte, error) { return json.Marshal(a.Value) }

// UnmarshalJSON keeps large numbers exact.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	var v Value
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&v)
	*a = v.Arguments()
	return err
}
