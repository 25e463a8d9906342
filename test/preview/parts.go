package main

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
)

//go:embed templates
var templateFiles embed.FS

// templates make a chart's files. Their delimiters are not Helm's.
var templates = template.Must(template.New("").Delims("[[", "]]").ParseFS(templateFiles, "templates/*"))

func execute(name string, data any) string {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err) // the templates are part of this program
	}
	return text.String()
}

// traits are the switches that a template has.
type traits []string

// Has is for the templates.
func (t traits) Has(trait string) bool { return slices.Contains(t, trait) }

func (t traits) toggled(trait string) traits {
	if i := slices.Index(t, trait); i >= 0 {
		return slices.Delete(slices.Clone(t), i, i+1)
	}
	return append(slices.Clone(t), trait)
}

// A menu lists the traits of one template. The generator does not say which change does harm: the provider shows that.
type menu struct {
	any   traits // a first version deploys with any of these
	later traits // only a second version gets these
}

var menus = map[string]menu{
	"deployment": {
		traits{"namespaced", "versioned-pods", "versioned-selector", "checksum", "rolls", "pinned", "password", "sidecar", "autoscaled"},
		traits{"wrong-type", "unknown-field"},
	},
	"statefulset": {traits{"versioned-pods", "pinned", "password", "sidecar", "parallel", "bigger", "keep"}, nil},
	"claim":       {traits{"namespaced", "keep", "bigger"}, traits{"hook"}},
	"secret":      {traits{"random", "lookup", "string-data", "keep"}, traits{"immutable"}},
	"settings": {
		traits{"all-values", "each-value", "file", "disguised", "secret-key", "revision", "generated", "cluster", "neighbours", "indented", "keep"},
		traits{"hook", "wrong-type", "fails", "requires", "no-yaml"},
	},
	"service":       {traits{"headless", "other-port", "metrics"}, traits{"bad-port"}},
	"job":           {traits{"no-hook", "test", "install-only", "tidy"}, traits{"no-name", "restarts-always"}},
	"budget":        {traits{"percent"}, traits{"beta"}},
	"autoscaler":    {traits{"v2"}, nil},
	"role":          {traits{"wider", "other-role", "keep"}, nil},
	"elsewhere":     {traits{"undeclared", "mounted"}, nil},
	"list":          {traits{"longer"}, nil},
	"crd":           {traits{"keep", "in-crds", "backups"}, traits{"other-version", "no-volume", "one-instance", "needs-backups"}},
	"database":      {traits{"keep"}, traits{"backups", "null-backups"}},
	"raw-list":      {traits{"longer"}, nil},
	"raw-claim":     {traits{"keep"}, nil},
	"raw-daemonset": {traits{"newer", "other-selector"}, nil},
}

// The templates that are drawn from. The common ones are named more than once.
var (
	chartTemplates = []string{
		"deployment", "deployment", "deployment", "settings", "settings", "settings", "claim", "claim", "secret", "secret",
		"statefulset", "statefulset", "service", "job", "budget", "autoscaler", "role", "elsewhere", "list",
	}
	rawTemplates = []string{"raw-list", "raw-list", "raw-claim", "raw-daemonset"}
	chartMenu    = menu{traits{"subchart", "schema", "other-defaults"}, traits{"strict-schema", "failing-notes"}}
)

// A part is one file of a chart's templates, or of raw manifests. It keeps its name when it moves to another chart.
type part struct {
	Template, Name, Case string
	traits
}

// A chart is the model from which a chart's files are made, or a component's raw manifests.
type chart struct {
	Name, Version string
	traits
	parts []part
}

func (c chart) files() map[string]string {
	names := []string{"Chart.yaml", "values.yaml", "templates/_helpers.tpl", "templates/NOTES.txt", "files/motd.txt"}
	if c.Has("schema") || c.Has("strict-schema") {
		names = append(names, "values.schema.json")
	}
	if c.Has("subchart") {
		names = append(names, "charts/store/Chart.yaml", "charts/store/values.yaml", "charts/store/templates/all.yaml")
	}
	files := map[string]string{}
	for _, name := range names {
		files[c.Name+"/"+name] = execute(name, c)
	}
	for _, p := range c.parts {
		dir := "templates"
		if p.Has("in-crds") {
			dir = "crds"
		}
		files[fmt.Sprintf("%s/%s/%s.yaml", c.Name, dir, p.Name)] = execute(p.Template, p)
	}
	return files
}

func (c chart) rawText() string {
	var text strings.Builder
	for _, p := range c.parts {
		text.WriteString("---\n" + execute(p.Template, p))
	}
	return text.String()
}

func (c chart) isRaw() bool { return strings.HasSuffix(c.Name, "-raw") }

func (s *source) newPart(d dice, template string) part {
	s.partCount++
	name := fmt.Sprint(s.Metadata.Name, "-", template, s.partCount)
	return part{Template: template, Name: name, Case: s.Metadata.Name, traits: d.some(25, menus[template].any...)}
}

func (s *source) drawPart(d dice, c chart) part {
	if c.isRaw() {
		return s.newPart(d, d.pick(rawTemplates...))
	}
	return s.newPart(d, d.pick(chartTemplates...))
}

// ensureChart makes the model of a chart, unless an earlier version of the package had it.
func (s *source) ensureChart(d dice, name string) {
	if _, exists := s.charts[name]; exists {
		return
	}
	c := chart{Name: name, Version: "1.0.0", traits: d.some(15, chartMenu.any...)}
	for range 1 + d.IntN(3) {
		c.parts = append(c.parts, s.drawPart(d, c))
	}
	// The first chart is always deployed, so it may define a kind for the others.
	switch {
	case len(s.charts) == 0 && d.chance(30):
		s.hasCRD = true
		c.parts = append(c.parts, s.newPart(d, "crd"))
	case s.hasCRD && !c.isRaw() && d.chance(60):
		c.parts = append(c.parts, s.newPart(d, "database"))
	}
	s.charts[name] = c
}

// pickTrait returns one that may be toggled in a second version.
func (m menu) pickTrait(d dice) string {
	if len(m.later) > 0 && d.chance(25) {
		return d.pick(m.later...)
	}
	return d.pick(m.any...)
}

// changeTemplates makes one change to a chart of a second version. It returns a command
// that prepares the ground for that change in namespace, or "".
func (s *source) changeTemplates(d dice, namespace string) string {
	names := slices.Sorted(maps.Keys(s.charts))
	c := s.charts[d.pick(names...)]
	c.parts = slices.Clone(c.parts)
	defer func() { s.charts[c.Name] = c }()

	// CRDs are few, and what a change to one does shows in other charts. So they get more than their share.
	if i := slices.IndexFunc(c.parts, func(p part) bool { return p.Template == "crd" }); i >= 0 && d.chance(50) {
		c.parts[i].traits = c.parts[i].toggled(d.pick(menus["crd"].later...))
		return ""
	}
	if len(c.parts) == 0 || d.chance(12) {
		c.parts = append(c.parts, s.drawPart(d, c))
		return ""
	}
	if !c.isRaw() && d.chance(15) {
		c.traits = c.toggled(chartMenu.pickTrait(d))
		return ""
	}

	i := d.IntN(len(c.parts))
	p := c.parts[i]
	kubectl := func(verb, rest string) string {
		kind := kubectlKinds[p.Template]
		if kind == "" {
			return ""
		}
		return fmt.Sprintf("kubectl %s %s %s -n %s %s || true", verb, kind, p.Name, namespace, rest)
	}
	other := s.charts[d.pick(names...)]
	switch {
	case d.chance(15):
		c.parts = slices.Delete(c.parts, i, i+1)
		return kubectl("annotate", "--overwrite helm.sh/resource-policy=keep")
	case d.chance(10):
		c.parts[i].Name += "-renamed"
		return ""
	case d.chance(35) && other.Name != c.Name && !other.isRaw():
		c.parts = slices.Delete(c.parts, i, i+1)
		if c.isRaw() && p.Template == "raw-list" {
			return "" // a chart would take its unquoted marker for a comment
		}
		other.parts = append(slices.Clone(other.parts), p)
		s.charts[other.Name] = other
		return kubectl("annotate", "--overwrite helm.sh/resource-policy=keep meta.helm.sh/release-name="+s.releaseName(other.Name))
	}
	c.parts[i].traits = p.toggled(menus[p.Template].pickTrait(d))
	if p.Template == "claim" {
		return ""
	}
	return kubectl("delete", "--ignore-not-found")
}

// kubectlKinds are the kinds of the parts that an action may work on.
var kubectlKinds = map[string]string{
	"deployment": "deployment", "statefulset": "statefulset", "claim": "pvc", "service": "service", "job": "job", "settings": "configmap",
}

func (s *source) releaseName(chartName string) string {
	for _, c := range s.Components {
		for _, chart := range c.Charts {
			if chart.Name == chartName && chart.ReleaseName != "" {
				return chart.ReleaseName
			}
		}
	}
	return chartName
}
