package values

import (
	"maps"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/render/marker"
)

// A Variable is the value of one of Zarf's variables.
type Variable struct {
	Value   string
	Unknown bool
	Secret  bool

	autoIndent bool
	file       bool // in text, Value stands for what the file of that name holds at apply
	byAction   bool // an action sets it, so Value is only assumed
}

// isBlank reports whether the variable's text is not known.
func (v Variable) isBlank() bool { return v.Unknown || v.file && v.Value != "" }

// A scope is all that a package's files can refer to, at one point of a deployment.
type scope struct {
	pkg           *v1alpha1.ZarfPackage
	variables     map[string]Variable // by name in capitals
	moreVariables bool                // others may be set as well
	values        *Tree               // the package's
	zarfMarkers   map[string]Variable // Zarf's own variables, by their markers; nil if they are unknown
	zarfState     map[string]any      // what is known of .State

	blankConstants bool
	assumedInUse   map[string]bool // collects the names of the variables that actions set, as they are read; may be nil
}

func (s *scope) variable(name string) (Variable, bool) {
	v, set := s.variables[strings.ToUpper(name)]
	if !set && s.moreVariables {
		return Variable{Unknown: true}, true
	}
	if v.byAction && s.assumedInUse != nil {
		s.assumedInUse[strings.ToUpper(name)] = true
	}
	return v, set
}

// withoutSecrets returns a scope in which what is sensitive is unknown.
func (s scope) withoutSecrets() *scope {
	s.variables = maps.Clone(s.variables)
	for name, v := range s.variables {
		v.Unknown = v.Unknown || v.Secret
		s.variables[name] = v
	}
	s.values = s.values.clone()
	s.values.Each(func(t *Tree) { t.Unknown = t.Unknown || t.Secret })
	return &s
}

// withoutInputs returns a scope in which every variable, constant and value is unknown.
func (s scope) withoutInputs() *scope {
	return &scope{pkg: s.pkg, moreVariables: true, values: UnknownMap(), blankConstants: true}
}

// render returns a file's text as Helm gets it, with blanks for what is not known.
func (s *scope) render(text string, templated bool) (string, error) {
	filled, err := s.fill(text)
	if err != nil || !templated {
		return filled, err
	}
	return s.execute(filled)
}

// fill replaces the ###ZARF_...### markers.
func (s *scope) fill(text string) (string, error) {
	return marker.Fill(text, s.markers(marker.Find(text)))
}

// markers returns what Zarf puts for each of the markers that is set.
func (s *scope) markers(texts []string) map[string]fact.Marker {
	markers := map[string]fact.Marker{}
	for _, text := range texts {
		switch v, set := s.lookUp(text); {
		case v.isBlank():
			markers[text] = fact.Marker{Value: Blank}
		case set:
			markers[text] = fact.Marker{Value: v.Value, AutoIndent: v.autoIndent}
		}
	}
	return markers
}

func (s *scope) allMarkers() map[string]fact.Marker {
	texts := slices.Collect(maps.Keys(s.zarfMarkers))
	for name := range s.variables {
		texts = append(texts, MarkerOf(name))
	}
	for _, c := range s.pkg.Constants {
		texts = append(texts, "###ZARF_CONST_"+strings.ToUpper(c.Name)+"###")
	}
	return s.markers(texts)
}

const variablePrefix = "###ZARF_VAR_"

// MarkerOf returns the marker of a variable.
func MarkerOf(variable string) string { return variablePrefix + variable + "###" }

// VariableOf returns the variable that a marker stands for, or "".
func VariableOf(marker string) string {
	name, isVariable := strings.CutPrefix(marker, variablePrefix)
	if !isVariable {
		return ""
	}
	return strings.TrimSuffix(name, "###")
}

func (s *scope) lookUp(marker string) (v Variable, set bool) {
	if name := VariableOf(marker); name != "" {
		return s.variable(name)
	}
	name, isConstant := strings.CutPrefix(strings.Trim(marker, "#"), "ZARF_CONST_")
	if !isConstant && s.zarfMarkers == nil {
		return Variable{Unknown: true}, true
	}
	if !isConstant {
		v, set = s.zarfMarkers[marker]
		return v, set
	}
	for _, c := range s.pkg.Constants {
		if strings.EqualFold(c.Name, name) {
			v, set = Variable{Value: c.Value, Unknown: s.blankConstants, autoIndent: c.AutoIndent}, true
		}
	}
	return v, set
}

// trace marks the parts of t that are unknown in blanked, which is the same file
// rendered with less knowledge: those are the parts that the difference went into.
func trace(t, blanked *Tree, mark func(*Tree)) {
	switch {
	case t.isMap() && blanked.isMap():
		for key, field := range t.Fields {
			trace(field, blanked.Fields[key], mark)
		}
	case blanked == nil || blanked.Unknown || blanked.JSON() != t.JSON():
		t.Each(mark)
	}
}

// markSecrets marks what sensitive values went into, in the tree of a file with the given text.
func (s *scope) markSecrets(t, blanked *Tree, text string) {
	trace(t, blanked, func(node *Tree) { node.Secret = true })
	s.markSecretKeys(t, blanked, text)
}

// markSecretKeys marks the keys that are gone once the secrets are blanked. A file that branches on a secret
// loses all its keys then, so a key does not count if the file's text or the public values have it.
func (s *scope) markSecretKeys(t, blanked *Tree, text string) {
	for key, field := range t.Fields {
		var public *Tree
		if blanked != nil {
			public = blanked.Fields[key]
		}
		field.secretKey = public == nil && !strings.Contains(text, key) && !s.hasPublicKey(key)
		s.markSecretKeys(field, public, text)
	}
}

func (s *scope) hasPublicKey(key string) bool {
	return s.values.contains(func(node *Tree) bool {
		field := node.Fields[key]
		return field != nil && !node.Secret && !field.Secret
	})
}
