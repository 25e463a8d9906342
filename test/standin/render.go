package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// manifest returns the objects of a component's raw manifest, one to a file.
func (s *source) manifest(component string, m v1alpha1.ZarfManifest) ([]kube.Object, error) {
	contents, err := s.component(component)
	if err != nil {
		return nil, err
	}
	objects := make([]kube.Object, len(m.Files))
	for i := range objects {
		if err := yaml.Unmarshal(contents[fmt.Sprintf("%s/manifests/%s-%d.yaml", component, m.Name, i)], &objects[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// chart renders a component's chart. It knows as much of Helm as the test
// packages use: one object to a template, string values, and quote.
func (s *source) chart(component string, c v1alpha1.ZarfChart, variables map[string]string) ([]kube.Object, error) {
	contents, err := s.component(component)
	if err != nil {
		return nil, err
	}
	var scope struct{ Values map[string]string }
	for i := range c.ValuesFiles {
		text := string(contents[fmt.Sprintf("%s/values/%s-%s-%d", component, c.Name, c.Version, i)])
		for name, value := range variables {
			text = strings.ReplaceAll(text, "###ZARF_VAR_"+name+"###", value)
		}
		if err := yaml.Unmarshal([]byte(text), &scope.Values); err != nil {
			return nil, err
		}
	}
	packed, err := gzip.NewReader(bytes.NewReader(contents[fmt.Sprintf("%s/charts/%s-%s.tgz", component, c.Name, c.Version)]))
	if err != nil {
		return nil, err
	}
	chart, err := untar(packed)
	if err != nil {
		return nil, err
	}

	var objects []kube.Object
	for name, text := range chart {
		if !strings.Contains(name, "/templates/") {
			continue
		}
		t, err := template.New(name).Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(string(text))
		if err != nil {
			return nil, err
		}
		var rendered bytes.Buffer
		if err := t.Execute(&rendered, scope); err != nil {
			return nil, err
		}
		var o kube.Object
		if err := yaml.Unmarshal(rendered.Bytes(), &o); err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
	return objects, nil
}

func (s *source) component(name string) (files, error) {
	return untar(bytes.NewReader(s.files["components/"+name+".tar"]))
}
