package main

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"fmt"
	"os"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// chart returns the installation of a component's chart.
func (d *deployment) chart(component string, c v1alpha1.ZarfChart) (installation, error) {
	i := installation{
		Release:    kube.Release{Namespace: cmp.Or(c.Namespace, "default"), Name: cmp.Or(c.ReleaseName, c.Name)},
		serverSide: c.GetServerSideApply(),
		skipSchema: !c.ShouldRunSchemaValidation(),
	}
	contents, err := d.source.component(component)
	if err != nil {
		return i, err
	}
	i.chart, err = loader.LoadArchive(bytes.NewReader(contents[fmt.Sprintf("%s/charts/%s-%s.tgz", component, c.Name, c.Version)]))
	if err != nil {
		return i, err
	}
	i.values, err = d.config(component, c)
	return i, err
}

// manifest returns the installation of a component's raw manifest: a chart whose templates print its files.
func (d *deployment) manifest(component string, m v1alpha1.ZarfManifest) (installation, error) {
	name := fmt.Sprintf("raw-%s-%s-%s", d.record.Name, component, m.Name)
	i := installation{
		Release:    kube.Release{Namespace: cmp.Or(m.Namespace, "default"), Name: fmt.Sprintf("zarf-%x", sha1.Sum([]byte(name)))},
		chart:      &chart.Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: name, Version: "0.1.0"}},
		serverSide: m.GetServerSideApply(),
	}
	contents, err := d.source.component(component)
	if err != nil {
		return i, err
	}
	var names []string
	for n := range m.Files {
		names = append(names, fmt.Sprintf("%s-%d.yaml", m.Name, n))
	}
	for n := range m.Kustomizations {
		names = append(names, fmt.Sprintf("kustomization-%s-%d.yaml", m.Name, n))
	}
	for _, name := range names {
		text, err := d.fill(contents[component+"/manifests/"+name])
		if err != nil {
			return i, err
		}
		i.chart.Templates = append(i.chart.Templates, &common.File{Name: name, Data: fmt.Appendf(nil, "{{%q}}", text)})
	}
	return i, nil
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

func (s *source) component(name string) (files, error) {
	return untar(bytes.NewReader(s.files["components/"+name+".tar"]))
}
