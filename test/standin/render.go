package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"github.com/zarf-dev/zarf/src/pkg/value"
	"sigs.k8s.io/yaml"
)

// manifest returns the renderer of a component's raw manifest.
func (d *deployment) manifest(component string, m v1alpha1.ZarfManifest) renderer {
	return func(map[string]any) ([]manifestObject, error) {
		contents, err := d.source.component(component)
		if err != nil {
			return nil, err
		}
		var documents []string
		for i := range m.Files {
			documents = append(documents, string(contents[fmt.Sprintf("%s/manifests/%s-%d.yaml", component, m.Name, i)]))
		}
		return d.objects(documents)
	}
}

// chart returns the renderer of a component's chart. It knows as much of Helm as the test packages use: values, and quote.
func (d *deployment) chart(component string, c v1alpha1.ZarfChart) renderer {
	return func(config map[string]any) ([]manifestObject, error) {
		chart, err := d.source.chart(component, c)
		if err != nil {
			return nil, err
		}
		scope := struct{ Values value.Values }{}
		if err := yaml.Unmarshal(chart[c.Name+"/values.yaml"], &scope.Values); err != nil {
			return nil, err
		}
		scope.Values = scope.Values.DeepCopy() // which is never nil
		scope.Values.DeepMerge(value.Values(config).DeepCopy())

		functions := template.FuncMap{"quote": func(v any) string { return strconv.Quote(fmt.Sprint(v)) }}
		var documents []string
		for _, name := range slices.Sorted(maps.Keys(chart)) {
			if !strings.Contains(name, "/templates/") {
				continue
			}
			t, err := template.New(name).Funcs(functions).Parse(string(chart[name]))
			if err != nil {
				return nil, err
			}
			var rendered strings.Builder
			if err := t.Execute(&rendered, scope); err != nil {
				return nil, err
			}
			documents = append(documents, rendered.String())
		}
		return d.objects(documents)
	}
}

func (d *deployment) objects(documents []string) ([]manifestObject, error) {
	text, err := d.fill([]byte(strings.Join(documents, "\n---\n")))
	if err != nil {
		return nil, err
	}
	return parseObjects(string(text))
}

// fill has Zarf's own code put variables into a text. That code works on files.
func (d *deployment) fill(text []byte) ([]byte, error) {
	if !bytes.Contains(text, []byte("###ZARF_")) {
		return text, nil
	}
	file, err := os.CreateTemp("", "standin")
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	if _, err := file.Write(text); err != nil {
		return nil, err
	}
	if err := d.variables.ReplaceTextTemplate(file.Name()); err != nil {
		return nil, err
	}
	return os.ReadFile(file.Name())
}

func (s *source) chart(component string, c v1alpha1.ZarfChart) (files, error) {
	contents, err := s.component(component)
	if err != nil {
		return nil, err
	}
	packed, err := gzip.NewReader(bytes.NewReader(contents[fmt.Sprintf("%s/charts/%s-%s.tgz", component, c.Name, c.Version)]))
	if err != nil {
		return nil, err
	}
	return untar(packed)
}

func (s *source) component(name string) (files, error) {
	return untar(bytes.NewReader(s.files["components/"+name+".tar"]))
}
