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

// A document is one of a zarf.yaml's, in an API version that tf knows.
type document struct {
	node  ast.Node
	names *definition
}

// documents are those of one zarf.yaml.
type documents struct {
	byVersion   map[string]document
	hashed      map[string]map[string]any // each without its build data, by version too
	newerFormat bool                      // one more is in an API version that tf does not know
}

func parseDocuments(text []byte) (documents, error) {
	nodes, err := safeyaml.Parse(text)
	if err != nil {
		return documents{}, fmt.Errorf("its zarf.yaml %w", err)
	}
	found := documents{byVersion: map[string]document{}, hashed: map[string]map[string]any{}}
	for _, node := range nodes {
		var whole map[string]any
		if err := yaml.NodeToValue(node, &whole); err != nil {
			return documents{}, errDefinitionSyntax
		}
		if whole == nil {
			continue
		}
		version, _ := whole["apiVersion"].(string)
		version = cmp.Or(version, v1alpha1.APIVersion)
		if version != v1alpha1.APIVersion && version != v1beta1.APIVersion {
			found.newerFormat = true
			continue
		}
		if _, seen := found.byVersion[version]; seen {
			return documents{}, errors.New("its zarf.yaml holds two documents of one API version")
		}
		names := new(definition)
		if err := yaml.NodeToValue(node, names); err != nil {
			return documents{}, errDefinitionSyntax
		}
		found.byVersion[version] = document{node, names}
		delete(whole, "build") // it holds the time and the machine, which differ for each build of the same files
		found.hashed[version] = whole
	}
	return found, nil
}

// parseDefinition reads a zarf.yaml. Zarf writes a v1beta1 package in both
// versions, and the v1alpha1 document is the one that every provider can read.
func parseDefinition(text []byte) (Contents, error) {
	found, err := parseDocuments(text)
	if err != nil {
		return Contents{}, err
	}
	alpha, beta := found.byVersion[v1alpha1.APIVersion], found.byVersion[v1beta1.APIVersion]
	d := cmp.Or(alpha.names, beta.names)
	switch {
	case d == nil || d.Metadata.Name == "":
		return Contents{}, errors.New("its zarf.yaml names no package in API version v1alpha1 or v1beta1")
	case beta.names != nil && beta.names.Metadata.Name != d.Metadata.Name:
		return Contents{}, errors.New("the two documents of its zarf.yaml name different packages")
	}
	// JSON sorts the keys, and drops comments and layout. Saved plans hold this hash, so it must not change.
	canonical, err := json.Marshal(found.hashed)
	if err != nil {
		return Contents{}, errDefinitionSyntax
	}

	contents := Contents{
		Package:    new(v1alpha1.ZarfPackage),
		Definition: fmt.Sprintf("%x", sha256.Sum256(canonical)),
		Files:      &fact.Files{NewerFormat: found.newerFormat},
	}
	if beta.node != nil {
		contents.Files.V1beta1, err = valuesFilesOf(beta.node)
	}
	if err != nil || alpha.node == nil || yaml.NodeToValue(alpha.node, contents.Package) != nil {
		contents.Package = d.asPackage()
		contents.Files.Problem = "the package's zarf.yaml is in a form of which tf knows only the names"
	}
	return contents, nil
}

// valuesFilesOf returns the values files in a v1beta1 document. The v1alpha1
// one has lost their order, since it lists the templated files apart.
func valuesFilesOf(node ast.Node) (map[string][]fact.ValuesFile, error) {
	var pkg struct {
		Components []struct {
			Name   string
			Charts []struct {
				Name        string
				ValuesFiles []fact.ValuesFile `yaml:"valuesFiles"`
			}
		}
	}
	if err := yaml.NodeToValue(node, &pkg); err != nil {
		return nil, err
	}
	files := map[string][]fact.ValuesFile{}
	for _, c := range pkg.Components {
		for _, chart := range c.Charts {
			files[c.Name+"/"+chart.Name] = chart.ValuesFiles
		}
	}
	return files, nil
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
