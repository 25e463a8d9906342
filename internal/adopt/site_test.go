package adopt

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
)

// A site is a cluster and its sources, in memory.
type site struct {
	records  []fact.Record
	sources  map[string]fact.Source
	releases map[fact.Release]fact.LiveRelease
}

func newSite() *site {
	return &site{sources: map[string]fact.Source{}, releases: map[fact.Release]fact.LiveRelease{}}
}

func (s *site) Source(_ context.Context, source, _ string) (fact.Source, error) {
	if holds, ok := s.sources[source]; ok {
		return holds, nil
	}
	return fact.Source{}, errors.New("it does not exist")
}

func (s *site) Releases(_ context.Context, wanted []fact.Release) map[fact.Release]fact.LiveRelease {
	found := map[fact.Release]fact.LiveRelease{}
	for _, release := range wanted {
		found[release] = s.releases[release]
	}
	return found
}

// Finish leaves the objects unknown, since a site has none. The stories have them.
func (s *site) Finish(_ context.Context, draft *forecast.Draft) *forecast.Forecast {
	return draft.Finish()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// deploy puts a zarf.yaml at source, and every component of it into the cluster as id.
func (s *site) deploy(t *testing.T, id fact.ID, source, definition string) {
	t.Helper()
	holds := fact.Source{Files: &fact.Files{ByName: map[string]fact.File{"values.yaml": {Text: []byte("app: {}")}}, Components: map[string]string{}}}
	must(t, yaml.Unmarshal([]byte(definition), &holds.Package))
	holds.Package.Metadata.AggregateChecksum = "sum"
	holds.Files.Signed = holds.Package.Build.Signed != nil
	s.sources[source] = holds

	type deployedComponent struct {
		Name, Status    string
		InstalledCharts []fact.Release
	}
	d := deployment{id: id}
	var components []deployedComponent
	for _, c := range holds.Package.Components {
		holds.Files.Components[c.Name] = ""
		var releases []fact.Release
		for _, chart := range c.Charts {
			releases = append(releases, d.chartRelease(chart))
		}
		for _, manifest := range c.Manifests {
			releases = append(releases, d.release(manifest.Namespace, fact.RawReleaseName(id.Name, c.Name, manifest.Name)))
		}
		for _, release := range releases {
			s.releases[release] = fact.LiveRelease{Revision: 1, Status: "deployed"}
		}
		components = append(components, deployedComponent{c.Name, "Succeeded", releases})
	}

	record := fact.Record{Secret: id.Secret(), Name: id.Name, NamespaceOverride: id.Namespace, Data: *holds.Package}
	record.Data.Metadata.Name = id.Name
	text, err := json.Marshal(map[string]any{"deployedComponents": components})
	must(t, err)
	must(t, json.Unmarshal(text, &record))
	s.records = append(s.records, record)
}

// setValues gives a release values, as Helm stores them.
func (s *site) setValues(t *testing.T, release fact.Release, values map[string]any) {
	t.Helper()
	text, err := json.Marshal(values)
	must(t, err)
	live := s.releases[release]
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	must(t, decoder.Decode(&live.Values))
	s.releases[release] = live
}

// input starts from a bundle and its configuration, in an empty directory.
func (s *site) input(t *testing.T, bundleText, configText string) (Input, error) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "b.yaml"), []byte(bundleText), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "c.yaml"), []byte(configText), 0o600))
	b, bundleErr := bundle.Read(dir, "b.yaml")
	config, configErr := bundle.ReadConfig(dir, "c.yaml")
	if err := errors.Join(bundleErr, configErr); err != nil {
		return Input{}, err
	}
	return s.inputOf(dir, b, bundle.Settings{Config: *config, Dir: dir}), nil
}

func (s *site) inputOf(dir string, b *bundle.Bundle, settings bundle.Settings) Input {
	return Input{
		Bundle:    b,
		Settings:  settings,
		Directory: Directory{Path: dir, Declares: func(string) bool { return false }},
		Cluster:   Cluster{Context: "site", UID: "uid", Records: s.records},
		Reader:    s,
	}
}
