package values

import (
	"errors"
	"maps"
	"regexp"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// A Variable is the value of one of Zarf's variables.
type Variable struct {
	Value   string
	Unknown bool
	Secret  bool

	autoIndent bool
	file       bool // in text, Value stands for what the file of that name holds at apply
}

// A scope is all that a package's files can refer to, at one point of a deployment.
type scope struct {
	pkg           *v1alpha1.ZarfPackage
	variables     map[string]Variable // by name in capitals
	moreVariables bool                // others may be set as well
	values        *Tree               // the package's

	blankConstants bool
}

func (s *scope) variable(name string) (Variable, bool) {
	v, set := s.variables[strings.ToUpper(name)]
	if !set && s.moreVariables {
		return Variable{Unknown: true}, true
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

// maxLine is where Zarf stops reading a file, without a word.
const maxLine = 1 << 20

var (
	marker      = regexp.MustCompile(`###ZARF_[A-Z0-9_]+###`)
	errLongLine = errors.New("has a line past Zarf's limit of 1 MiB")
)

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
	var filled strings.Builder
	for line := range strings.Lines(text) {
		if len(line) > maxLine {
			return "", errLongLine
		}
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		for at := marker.FindStringIndex(line); at != nil; at = marker.FindStringIndex(line) {
			filled.WriteString(line[:at[0]])
			filled.WriteString(s.replacement(line[at[0]:at[1]], at[0]))
			line = line[at[1]:]
		}
		filled.WriteString(line + "\n")
	}
	return filled.String(), nil
}

// replacement returns what Zarf puts for a marker, which starts that many bytes after the previous one.
func (s *scope) replacement(marker string, column int) string {
	v, set := s.lookUp(strings.Trim(marker, "#"))
	switch {
	case !set:
		return marker
	case v.Unknown || v.file && v.Value != "":
		return blank
	case v.autoIndent:
		return strings.ReplaceAll(v.Value, "\n", "\n"+strings.Repeat(" ", column))
	}
	return v.Value
}

func (s *scope) lookUp(marked string) (v Variable, set bool) {
	if name, ok := strings.CutPrefix(marked, "ZARF_VAR_"); ok {
		return s.variable(name)
	}
	name, ok := strings.CutPrefix(marked, "ZARF_CONST_")
	if !ok {
		return Variable{Unknown: true}, true // one of Zarf's own, such as ZARF_REGISTRY, which come from the cluster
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
	t.Each(func(node *Tree) {
		for key, field := range node.Fields {
			field.secretKey = field.Secret && s.overlapsSecret(key) && !strings.Contains(text, key)
		}
	})
}

func (s *scope) overlapsSecret(key string) bool {
	for _, v := range s.variables {
		if v.Secret && v.Value != "" && (strings.Contains(v.Value, key) || strings.Contains(key, v.Value)) {
			return true
		}
	}
	return false
}
