package zarf

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"github.com/zarf-dev/zarf/src/api/v1beta1"
	"go.yaml.in/yaml/v3"
)

const (
	definitionName    = "zarf.yaml"
	maxDefinitionSize = 2 << 20
	maxNodes          = 200_000 // with every alias expanded
	maxKeys           = 5_000   // in one mapping, where the decoder's search for duplicates is quadratic
	maxDepth          = 100
)

var (
	errDefinitionSize = fmt.Errorf("its zarf.yaml is larger than the limit of %d MiB", maxDefinitionSize>>20)
	// The parser's own errors quote the file.
	errDefinitionSyntax = errors.New("its zarf.yaml is not a package definition in YAML")
)

// definition is the part of a zarf.yaml that the guards use, in either API
// version. Decoding no more than this lets packages from any Zarf release be read.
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
	Images, Repos, Repositories []yaml.Node
	ImageArchives               []yaml.Node `yaml:"imageArchives"`
	DataInjections              []yaml.Node `yaml:"dataInjections"`
	HealthChecks                []yaml.Node `yaml:"healthChecks"`
}

// parseDefinition reads a zarf.yaml. Zarf writes a v1beta1 package in both
// versions, and the v1alpha1 document is the one that every provider can read.
func parseDefinition(text []byte) (*v1alpha1.ZarfPackage, error) {
	byVersion := map[string]*definition{}
	budget := maxNodes
	for dec := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := dec.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, errDefinitionSyntax
		}
		if err := measure(&document, 0, &budget); err != nil {
			return nil, err
		}
		if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
			continue
		}
		var header struct {
			APIVersion string `yaml:"apiVersion"`
		}
		if document.Decode(&header) != nil {
			return nil, errDefinitionSyntax
		}
		version := cmp.Or(header.APIVersion, v1alpha1.APIVersion)
		if version != v1alpha1.APIVersion && version != v1beta1.APIVersion {
			continue
		}
		if byVersion[version] != nil {
			return nil, errors.New("its zarf.yaml holds two documents of one API version")
		}
		byVersion[version] = new(definition)
		if document.Decode(byVersion[version]) != nil {
			return nil, errDefinitionSyntax
		}
	}
	alpha, beta := byVersion[v1alpha1.APIVersion], byVersion[v1beta1.APIVersion]
	switch d := cmp.Or(alpha, beta); {
	case d == nil || d.Metadata.Name == "":
		return nil, errors.New("its zarf.yaml names no package in API version v1alpha1 or v1beta1")
	case beta != nil && beta.Metadata.Name != d.Metadata.Name:
		return nil, errors.New("the two documents of its zarf.yaml name different packages")
	default:
		return d.asPackage(), nil
	}
}

// measure walks the tree as the decoder would, through aliases, and stops at the first limit.
func measure(node *yaml.Node, depth int, budget *int) error {
	switch *budget--; {
	case *budget < 0:
		return fmt.Errorf("its zarf.yaml is past the limit of %d values, with aliases expanded", maxNodes)
	case depth > maxDepth:
		return fmt.Errorf("its zarf.yaml nests deeper than the limit of %d", maxDepth)
	case node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys:
		return fmt.Errorf("its zarf.yaml has a mapping past the limit of %d keys", maxKeys)
	case node.Alias != nil:
		return measure(node.Alias, depth+1, budget)
	}
	for _, child := range node.Content {
		if err := measure(child, depth+1, budget); err != nil {
			return err
		}
	}
	return nil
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
