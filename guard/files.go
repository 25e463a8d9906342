package guard

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// Files are the small files of a package, from which its releases' values are made.
type Files struct {
	// ByName has values.yaml and values.schema.json, if the package does, and each
	// component's files as its archive names them, such as "web/values/web-1.0.0-0".
	ByName map[string]File
	// Components has an entry for each component that was looked into: why it could not be read, or "".
	Components map[string]string

	Signed  bool   // the package holds a signature
	Problem string // why no values can be worked out for this package at all, fit to be shown
}

// A File is one of a package's files. The text is kept of values files, the schema and raw manifests.
type File struct {
	Text      []byte
	Variables []string // of any other file, such as a chart: the variables that it mentions
	Problem   string   // why the text is missing, worded to follow the file's name
}

// text returns a file's text, or an error that is worded to follow its name.
func (f *Files) text(name string) ([]byte, error) {
	file, exists := f.ByName[name]
	component, _, inComponent := strings.Cut(name, "/")
	problem, looked := f.Components[component]
	switch {
	case file.Problem != "":
		return nil, errors.New(file.Problem)
	case exists:
		return file.Text, nil
	case !inComponent:
		return nil, fs.ErrNotExist
	case !looked:
		return nil, errors.New("was not read")
	case problem != "":
		return nil, fmt.Errorf("cannot be read: %s", problem)
	}
	return nil, errors.New("is not in the package")
}

// unread returns those of the components that are yet to be looked into.
func (f *Files) unread(components []v1alpha1.ZarfComponent) []string {
	var names []string
	for _, c := range components {
		if _, looked := f.Components[c.Name]; !looked {
			names = append(names, c.Name)
		}
	}
	return names
}

// Takes reports whether the package declares or uses a variable. It also
// reports true if a part of the package that could use it was not read.
func (s Source) Takes(variable string) bool {
	if s.Package == nil || s.Files == nil || s.Files.Problem != "" || declares(s.Package, variable) {
		return true
	}
	// Text has it as a marker or a template's field, and actions also get it in their environment.
	mention := regexp.MustCompile(`(?i)(ZARF_VAR_|TF_VAR_|\.Variables(\.| \\?"))` + regexp.QuoteMeta(strings.ToValidUTF8(variable, "?")) + `\b`)
	for _, file := range s.Files.ByName {
		if file.Problem != "" || mention.Match(file.Text) || slices.Contains(file.Variables, strings.ToUpper(variable)) {
			return true
		}
	}
	unreadable := func(c v1alpha1.ZarfComponent) bool {
		problem, looked := s.Files.Components[c.Name]
		return !looked || problem != ""
	}
	definition, _ := json.Marshal(s.Package.Components) // it was decoded from YAML, and holds nothing else
	return mention.Match(definition) || slices.ContainsFunc(s.Package.Components, unreadable)
}

// declares reports whether the definition names a variable, for the package or for a chart.
func declares(pkg *v1alpha1.ZarfPackage, variable string) bool {
	return slices.ContainsFunc(declaredVariables(pkg), func(name string) bool { return strings.EqualFold(name, variable) })
}

func declaredVariables(pkg *v1alpha1.ZarfPackage) []string {
	var names []string
	for _, v := range pkg.Variables {
		names = append(names, v.Name)
	}
	for _, c := range pkg.Components {
		for _, chart := range c.Charts {
			for _, v := range chart.Variables {
				names = append(names, v.Name)
			}
		}
	}
	return names
}
