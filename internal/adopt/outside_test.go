//go:build outside

package adopt

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
	"github.com/tapguard/tapguard/internal/fact"
)

var (
	bundleName = regexp.MustCompile(`^(uds-bundle\.ya?ml|bundle\.uds\.hcl)$`)
	namesField = regexp.MustCompile(`^\S+:\d+: `)
)

// TestPublicBundles converts every uds-bundle.yaml and bundle.uds.hcl below $TAPGUARD_BUNDLES, with the configuration beside it.
// It contacts no registry: each package, its record and its releases are made up to fit the bundle.
// If $TAPGUARD_BUNDLES_OUT names a directory, the configurations go there, for an engine to validate.
func TestPublicBundles(t *testing.T) {
	root := os.Getenv("TAPGUARD_BUNDLES")
	var converted, refused int
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !bundleName.MatchString(entry.Name()) {
			return err
		}
		adoption, err := convert(t, filepath.Dir(path), entry.Name())
		if err != nil {
			refused++
			t.Logf("%s: %v", path, err)
			if !namesField.MatchString(err.Error()) {
				t.Errorf("%s: the message names no field", path)
			}
			return nil
		}
		converted++
		if adoption.Changes {
			t.Errorf("%s would change values: %q", path, adoption.Warnings)
		}
		for _, p := range adoption.Packages {
			if p.Reason != "" {
				t.Logf("%s: %s is left out: %s", path, p.ID, p.Reason)
			}
		}
		if out := os.Getenv("TAPGUARD_BUNDLES_OUT"); out != "" {
			dir := filepath.Join(out, strconv.Itoa(converted))
			must(t, os.MkdirAll(dir, 0o750))
			_, err = adoption.Write(dir)
		}
		return err
	}))
	t.Logf("%d converted, %d refused", converted, refused)
	if converted == 0 {
		t.Error("no bundle was converted")
	}
}

func read(dir, name string) (*bundle.Bundle, bundle.Settings, error) {
	beside := func(name string) string {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return ""
		}
		return name
	}
	if bundle.IsHCL(name) {
		return bundle.ReadHCL(bundle.HCLDeployment{Dir: dir, Bundle: name, Config: beside("config.uds.hcl"), Architecture: "amd64"})
	}

	settings := bundle.Settings{Dir: dir}
	if configName := beside("uds-config.yaml"); configName != "" {
		config, err := bundle.ReadConfig(dir, configName)
		if err != nil {
			return nil, settings, err
		}
		settings.Config = *config
	}
	b, err := bundle.Read(dir, name)
	return b, settings, err
}

func convert(t *testing.T, dir, name string) (*Adoption, error) {
	b, settings, err := read(dir, name)
	if err != nil {
		return nil, err
	}

	s := newSite()
	in := s.inputOf(dir, b, settings)
	architecture := cmp.Or(b.Metadata.Architecture, "amd64")
	for i := range b.Packages {
		entry := &b.Packages[i]
		source, _ := in.sourceOf(entry, architecture)
		s.deploy(t, idOf(entry), source, fittingDefinition(t, entry, architecture))
		if entry.Source != "" {
			values, _ := settings.Values(entry, nil)
			s.sources[source].Files.ByName["values.yaml"] = fact.File{}
			s.setValues(t, fact.Release{Namespace: cmp.Or(entry.Namespace, entry.Name), Name: "all"}, values)
		}
		for _, chart := range entry.Charts() {
			values, _ := chart.Resolve(in.Settings.Variables(entry, nil), nil)
			s.setValues(t, fact.Release{Namespace: cmp.Or(entry.Namespace, entry.Name), Name: chart.Component + "-" + chart.Name}, values)
		}
	}
	return Bundle(t.Context(), s.inputOf(dir, b, settings), nil)
}

// fittingDefinition returns a zarf.yaml with the components and the charts that an entry names.
func fittingDefinition(t *testing.T, entry *bundle.Package, architecture string) string {
	pkg := v1alpha1.ZarfPackage{Metadata: v1alpha1.ZarfMetadata{Name: entry.Name, Version: entry.Version(), Architecture: architecture}}
	names := slices.Clone(entry.OptionalComponents)
	for _, chart := range entry.Charts() {
		names = append(names, chart.Component)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		c := v1alpha1.ZarfComponent{Name: name, Required: new(!slices.Contains(entry.OptionalComponents, name))}
		for chart := range entry.Overrides[name] {
			c.Charts = append(c.Charts, v1alpha1.ZarfChart{Name: chart, Namespace: entry.Name, ReleaseName: strings.Join([]string{name, chart}, "-")})
		}
		pkg.Components = append(pkg.Components, c)
	}
	if entry.Source != "" {
		mapsAll := v1alpha1.ZarfChart{Name: "all", Namespace: entry.Name, Values: []v1alpha1.ZarfChartValue{{SourcePath: ".", TargetPath: "."}}}
		pkg.Components = append(pkg.Components, v1alpha1.ZarfComponent{Name: "all", Required: new(true), Charts: []v1alpha1.ZarfChart{mapsAll}})
	}
	text, err := json.Marshal(pkg)
	must(t, err)
	return string(text)
}
