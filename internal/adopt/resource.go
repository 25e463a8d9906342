package adopt

import (
	"fmt"
	"strings"
)

const resourceType = "uds_package"

// A resource is a uds_package as it will be written.
type resource struct {
	name     string
	comments []string
	importID string // empty for one that is to be created

	source, architecture, namespace string
	dependsOn                       []string
	signature                       signature
	timeout                         string
	vars                            []setting
	unset                           []string // the bundle's variables that had no value

	// The provider takes either components, or optional and values.
	components []component
	optional   []string
	values     []setting

	inputs []*input // those that it refers to
}

func (r *resource) address() string { return resourceType + "." + r.name }

func (r *resource) write(w *writer) {
	w.paragraph()
	for _, comment := range r.comments {
		w.comment(comment)
	}
	if r.importID != "" {
		w.block("import", func() {
			w.attribute("to", expression{code: r.address()})
			w.attribute("id", r.importID)
		})
		w.paragraph()
	}
	w.block(fmt.Sprintf("resource %q %q", resourceType, r.name), func() { r.writeBody(w) })
}

func (r *resource) writeBody(w *writer) {
	w.attribute("source", r.source)
	if r.architecture != "" {
		w.attribute("architecture", r.architecture)
	}
	if r.namespace != "" {
		w.attribute("namespace", r.namespace)
	}
	if len(r.optional) > 0 {
		var names []any
		for _, name := range r.optional {
			names = append(names, name)
		}
		w.paragraph()
		w.attribute("optional_components", names)
	}
	r.signature.write(w)

	writeBoth(w, "vars", r.vars, pairs("name"))
	writeBoth(w, "values", r.values, func(settings []setting) any { return typeNulls(nest(settings)) })
	for _, c := range r.components {
		c.write(w)
	}
	if len(r.unset) > 0 {
		w.paragraph()
		w.comment("The bundle also offers these variables, which had no value: " + strings.Join(r.unset, ", ") + ".")
	}

	if r.timeout != "" {
		w.paragraph()
		w.attribute("timeouts", map[string]any{"create": r.timeout, "update": r.timeout})
	}
	if len(r.dependsOn) > 0 {
		var addresses []any
		for _, address := range r.dependsOn {
			addresses = append(addresses, expression{code: address})
		}
		w.paragraph()
		w.attribute("depends_on", addresses)
	}
}

func (c component) write(w *writer) {
	w.paragraph()
	w.block("component", func() {
		w.attribute("name", c.name)
		for _, o := range c.overrides {
			w.paragraph()
			w.block("override", func() {
				w.attribute("chart_name", o.chart)
				writeBoth(w, "values", o.settings, pairs("path"))
			})
		}
	})
}

// writeBoth shares settings out between an attribute and its sensitive twin.
func writeBoth(w *writer, name string, settings []setting, shape func([]setting) any) {
	plain, secret := splitSecrets(settings)
	if len(plain) > 0 {
		w.paragraph()
		w.attribute(name, shape(plain))
	}
	if len(secret) > 0 {
		w.paragraph()
		w.attribute("sensitive_"+name, shape(secret))
	}
}

// pairs shapes settings as a list of objects, each with its path under the given key.
func pairs(key string) func([]setting) any {
	return func(settings []setting) any {
		var list []any
		for _, s := range settings {
			list = append(list, map[string]any{key: strings.Join(s.path, "."), "value": s.value})
		}
		return list
	}
}
