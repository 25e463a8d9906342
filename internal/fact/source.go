package fact

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// A Source is what a resource's source holds, or why that is not known.
type Source struct {
	Package *v1alpha1.ZarfPackage // its zarf.yaml
	// Definition is a hash of all of zarf.yaml but its build data. The package's own checksum leaves that file out.
	Definition string
	Files      *Files // its small files; nil if the caller reads none

	// If Package is nil, these say why.
	Problem  string // why it is unreadable, fit to be shown
	Absent   bool   // the Problem is that there is no such file or tag
	Pending  bool   // it is not known until apply, or is a file that the apply may write
	Deferred bool   // it was left for the apply to read, which only a plan may do

	// Awaits lists the resources in the plan that a pending source waits for, or else those that the namespace does.
	Awaits []string
	// Unvalidated says that the provider has not looked at the package during the plan: validate_packages_on_plan is off.
	Unvalidated bool
}

// Files are the small files of a package, from which its releases are made.
type Files struct {
	// ByName has values.yaml and values.schema.json, if the package does, and each
	// component's files as its archive names them, such as "web/values/web-1.0.0-0".
	ByName map[string]File
	// Components has an entry for each component that was looked into: why it could not be read, or "".
	Components map[string]string

	Signed  bool   // the package holds a signature
	Problem string // why no values can be worked out for this package at all, fit to be shown

	// V1beta1 has the values files of each chart, by "COMPONENT/CHART". It is nil unless the package is in that format.
	V1beta1     map[string][]ValuesFile
	NewerFormat bool // its zarf.yaml also has a document in a format that tf does not know
}

// A ValuesFile is one of a chart's values files.
type ValuesFile struct {
	Path      string `yaml:"path"` // as the definition has it
	Templated bool   `yaml:"enableTemplating"`
}

// A File is one of a package's files. The text is kept of values files, the schema, raw manifests and charts.
type File struct {
	Text      []byte
	Variables []string // of a chart or any other file: the variables that it mentions
	Problem   string   // why the text is missing, worded to follow the file's name
}

// Takes reports whether the package declares or uses a variable. It also
// reports true if a part of the package that could use it was not read.
func (s Source) Takes(variable string) bool {
	if s.Package == nil || s.Files == nil || s.Files.Problem != "" || Declares(s.Package, variable) {
		return true
	}
	// Text has a variable as a marker or as a template's field. Actions also get it in their environment.
	mention := regexp.MustCompile(`(?i)(ZARF_VAR_|TF_VAR_|\.Variables(\.| \\?"))` + regexp.QuoteMeta(strings.ToValidUTF8(variable, "?")) + `\b`)
	for _, file := range s.Files.ByName {
		if file.Problem != "" || slices.Contains(file.Variables, strings.ToUpper(variable)) || mention.Match(file.Text) {
			return true
		}
	}
	unread := func(c v1alpha1.ZarfComponent) bool {
		problem, looked := s.Files.Components[c.Name]
		return !looked || problem != ""
	}
	definition, _ := json.Marshal(s.Package.Components) // it was decoded from YAML, so it can be encoded
	return mention.Match(definition) || slices.ContainsFunc(s.Package.Components, unread)
}
