package adopt

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// A reach is the paths of the package values that some part of a package may read, such as its Go templates.
// An empty path stands for all of them.
type reach [][]string

// valuesReference matches .Values with the fields after it. Anything else that
// a template does with the word, such as index or dig, may read every value.
var valuesReference = regexp.MustCompile(`\bValues\b((?:\.\w+)*)`)

func reachOf(text []byte) reach {
	var r reach
	for _, found := range valuesReference.FindAllSubmatch(text, -1) {
		r = append(r, segments(string(found[1])))
	}
	return r
}

func (r reach) reads(s setting) bool {
	return slices.ContainsFunc(r, func(read []string) bool { return overlap(read, s.path) })
}

// outsideCharts returns the reach of the templates that give no chart its values: actions, files and raw manifests.
func (d *deployment) outsideCharts() reach {
	var r reach
	for _, c := range d.components() {
		for _, action := range slices.Concat(deployActions(c), removeActions(c)) {
			if action.ShouldTemplate() {
				text, _ := json.Marshal([]any{action.Cmd, action.Wait}) // strings always can be written
				r = append(r, reachOf(text)...)
			}
		}
		if slices.ContainsFunc(c.Files, v1alpha1.ZarfFile.IsTemplate) {
			r = append(r, nil) // their text is not read
		}
		if slices.ContainsFunc(c.Manifests, v1alpha1.ZarfManifest.IsTemplate) {
			r = append(r, d.reachOfFolder(c.Name, "manifests")...)
		}
	}
	return r
}

// ofValuesFiles returns the reach of the charts' templated values files.
func (d *deployment) ofValuesFiles() reach {
	var r reach
	for _, c := range d.components() {
		if slices.ContainsFunc(c.Charts, func(chart v1alpha1.ZarfChart) bool { return len(chart.TemplatedValuesFiles) > 0 }) {
			r = append(r, d.reachOfFolder(c.Name, "values")...)
		}
	}
	return r
}

// ofMappings returns the values that the charts map, which need no template.
func (d *deployment) ofMappings() reach {
	var r reach
	for _, c := range d.components() {
		for _, chart := range c.Charts {
			for _, mapping := range chart.Values {
				r = append(r, segments(mapping.SourcePath))
			}
		}
	}
	return r
}

// reachOfFolder returns the reach of all files in one folder of a component.
func (d *deployment) reachOfFolder(component, folder string) reach {
	problem, looked := d.holds.Files.Components[component]
	if !looked || problem != "" {
		return reach{nil}
	}
	var r reach
	for name, file := range d.holds.Files.ByName {
		if path.Dir(name) != path.Join(component, folder) {
			continue
		}
		if file.Problem != "" {
			return reach{nil}
		}
		r = append(r, reachOf(file.Text)...)
	}
	return r
}

func deployActions(c v1alpha1.ZarfComponent) []v1alpha1.ZarfComponentAction {
	actions := c.Actions.OnDeploy
	return slices.Concat(actions.Before, actions.After, actions.OnSuccess)
}

func removeActions(c v1alpha1.ZarfComponent) []v1alpha1.ZarfComponentAction {
	actions := c.Actions.OnRemove
	return slices.Concat(actions.Before, actions.After, actions.OnSuccess)
}
