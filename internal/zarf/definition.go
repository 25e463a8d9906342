package zarf

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"github.com/zarf-dev/zarf/src/api/v1beta1"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/safeyaml"
)

const (
	definitionName    = "zarf.yaml"
	maxDefinitionSize = 2 << 20
)

var (
	errDefinitionSize = fmt.Errorf("its zarf.yaml is larger than the limit of %d MiB", maxDefinitionSize>>20)
	// The parser's own errors quote the file.
	errDefinitionSyntax = errors.New("its zarf.yaml is not a package definition in YAML")
)

// definition is the part of a zarf.yaml that tells a package's identity and its releases, in
// either API version. It lets a package be judged that is too new to be decoded whole.
type definition struct {
	APIVersion string `yaml:"apiVersion"`
	Metadata   struct {
		Name, Version string
		Checksum      string `yaml:"aggregateChecksum"`
	}
	Build struct {
		Checksum string `yaml:"aggregateChecksum"` // v1beta1
	}
	Components []component
}

type component struct {
	Name, Group       string
	Required, Default bool
	Optional          bool // v1beta1
	Only              struct {
		OS string `yaml:"localOS"`
	}
	Target struct{ OS string } // v1beta1
	Charts []struct {
		Name, Namespace string
		ReleaseName     string `yaml:"releaseName"`
	}
	Manifests []struct{ Name, Namespace string }

	// Of these, all that matters is that they need a cluster.
	Images, Repos, Repositories []ast.Node
	ImageArchives               []ast.Node `yaml:"imageArchives"`
	DataInjections              []ast.Node `yaml:"dataInjections"`
	HealthChecks                []ast.Node `yaml:"healthChecks"`
}

// parseDefinition reads a zarf.yaml. Zarf writes a v1beta1 package in both
// versions, and the v1alpha1 document is the one that every provider can read.
func parseDefinition(text []byte) (Contents, error) {
	documents, err := safeyaml.Parse(text)
	if err != nil {
		return Contents{}, fmt.Errorf("its zarf.yaml %w", err)
	}
	byVersion := map[string]*definition{}
	var full *v1alpha1.ZarfPackage
	hashed := map[string]map[string]any{} // by version too
	for _, document := range documents {
		var whole map[string]any
		if err := yaml.NodeToValue(document, &whole); err != nil {
			return Contents{}, errDefinitionSyntax
		}
		version, _ := whole["apiVersion"].(string)
		version = cmp.Or(version, v1alpha1.APIVersion)
		if whole == nil || version != v1alpha1.APIVersion && version != v1beta1.APIVersion {
			continue
		}
		if byVersion[version] != nil {
			return Contents{}, errors.New("its zarf.yaml holds two documents of one API version")
		}
		byVersion[version] = new(definition)
		if err := yaml.NodeToValue(document, byVersion[version]); err != nil {
			return Contents{}, errDefinitionSyntax
		}
		if pkg := new(v1alpha1.ZarfPackage); version == v1alpha1.APIVersion && yaml.NodeToValue(document, pkg) == nil {
			full = pkg
		}
		delete(whole, "build") // it holds the time and the machine, which differ for each build of the same files
		hashed[version] = whole
	}

	beta := byVersion[v1beta1.APIVersion]
	d := cmp.Or(byVersion[v1alpha1.APIVersion], beta)
	switch {
	case d == nil || d.Metadata.Name == "":
		return Contents{}, errors.New("its zarf.yaml names no package in API version v1alpha1 or v1beta1")
	case beta != nil && beta.Metadata.Name != d.Metadata.Name:
		return Contents{}, errors.New("the two documents of its zarf.yaml name different packages")
	}
	// JSON sorts the keys, and drops comments and layout. Saved plans hold this hash, so it must not change.
	canonical, err := json.Marshal(hashed)
	if err != nil {
		return Contents{}, errDefinitionSyntax
	}
	contents := Contents{Package: full, Definition: fmt.Sprintf("%x", sha256.Sum256(canonical))}
	if full == nil {
		contents.Package = d.asPackage()
		contents.Files = &fact.Files{Problem: "the package's zarf.yaml is in a form of which tf knows only the names"}
	}
	return contents, nil
}

func (d *definition) asPackage() *v1alpha1.ZarfPackage {
	pkg := &v1alpha1.ZarfPackage{Metadata: v1alpha1.ZarfMetadata{
		Name: d.Metadata.Name, Version: d.Metadata.Version, AggregateChecksum: cmp.Or(d.Metadata.Checksum, d.Build.Checksum),
	}}
	for _, c := range d.Components {
		out := v1alpha1.ZarfComponent{
			Name:            c.Name,
			Required:        new(c.Required || d.APIVersion == v1beta1.APIVersion && !c.Optional),
			Default:         c.Default,
			DeprecatedGroup: c.Group,
			Only:            v1alpha1.ZarfComponentOnlyTarget{LocalOS: cmp.Or(c.Only.OS, c.Target.OS)},
			Images:          make([]string, len(c.Images)),
			Repos:           make([]string, len(c.Repos)+len(c.Repositories)),
			ImageArchives:   make([]v1alpha1.ImageArchive, len(c.ImageArchives)),
			DataInjections:  make([]v1alpha1.ZarfDataInjection, len(c.DataInjections)),
			HealthChecks:    make([]v1alpha1.NamespacedObjectKindReference, len(c.HealthChecks)),
		}
		for _, chart := range c.Charts {
			out.Charts = append(out.Charts, v1alpha1.ZarfChart{Name: chart.Name, Namespace: chart.Namespace, ReleaseName: chart.ReleaseName})
		}
		for _, manifest := range c.Manifests {
			out.Manifests = append(out.Manifests, v1alpha1.ZarfManifest{Name: manifest.Name, Namespace: manifest.Namespace})
		}
		pkg.Components = append(pkg.Components, out)
	}
	return pkg
}
