package walk

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/test/bed"
)

// The packages of an estate.
const (
	operator = "operator"
	shop     = "shop"
)

var packageNames = []string{operator, shop}

// A component has one release: a chart of its name, or raw manifests.
type component struct {
	name          string
	optional, raw bool
	objects       string
}

// Each estate has its own kind of Database, since they all share one cluster.
const (
	definition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: "databases.###ZARF_VAR_ESTATE###.example.com"
spec:
  group: "###ZARF_VAR_ESTATE###.example.com"
  names: {kind: Database, plural: databases}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`
	database = `apiVersion: "###ZARF_VAR_ESTATE###.example.com/v1"
kind: Database
metadata: {name: orders}
spec: {volume: {size: 1Gi}}
`
	page = `apiVersion: v1
kind: ConfigMap
metadata: {name: page}
data: {greeting: "{{ .Values.greeting }}", version: "{{ .Chart.Version }}"}
`
)

func claim(name, accessMode string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %s}
spec: {accessModes: [%s], resources: {requests: {storage: 1Gi}}}
`, name, accessMode)
}

var (
	store = component{name: "store", objects: claim("files", "ReadWriteOnce")}
	db    = component{name: "db", optional: true, objects: database}
	web   = component{name: "web", objects: page}
	cache = component{name: "cache", optional: true, objects: claim("thumbnails", "ReadWriteOnce")}
)

// catalogue has the components of each package, by its version.
var catalogue = map[string]map[string][]component{
	operator: {
		"1.0.0": {{name: "kinds", raw: true, objects: definition}},
		"1.1.0": {{name: "kinds", raw: true, objects: definition}},
		"2.0.0": {{name: "kinds", objects: definition}},
	},
	shop: {
		"1.0.0": {store, db, web},
		"1.1.0": {store, db, web, cache},
		"2.0.0": {{name: "store", objects: claim("uploads", "ReadWriteOnce")}, db, web, cache},
		"3.0.0": {{name: "store", objects: claim("files", "ReadWriteMany")}, db, web, cache},
	},
}

// release returns the name of the component's release.
func (c component) release(pkg string) string {
	if c.raw {
		return fmt.Sprintf("zarf-%x", sha1.Sum([]byte("raw-"+pkg+"-"+c.name+"-"+c.name)))
	}
	return c.name
}

func offers(pkg, version, optional string) bool {
	return slices.ContainsFunc(catalogue[pkg][version], func(c component) bool { return c.optional && c.name == optional })
}

func archive(pkg, version string) string { return pkg + "-" + version + ".tar.zst" }

// sources returns the files from which Zarf builds one version of a package.
func sources(pkg, version string) (map[string]string, error) {
	zarf := v1alpha1.ZarfPackage{
		Kind:     v1alpha1.ZarfPackageConfig,
		Metadata: v1alpha1.ZarfMetadata{Name: pkg, Version: version},
		Variables: []v1alpha1.InteractiveVariable{
			{Variable: v1alpha1.Variable{Name: "ESTATE"}},
			{Variable: v1alpha1.Variable{Name: "GREETING"}, Default: defaultGreeting},
		},
	}
	files := map[string]string{"values.yaml": `greeting: "###ZARF_VAR_GREETING###"`}
	for _, c := range catalogue[pkg][version] {
		declared := v1alpha1.ZarfComponent{Name: c.name, Required: new(!c.optional)}
		if c.raw {
			files[c.name+".yaml"] = c.objects
			declared.Manifests = []v1alpha1.ZarfManifest{{Name: c.name, Namespace: pkg, Files: []string{c.name + ".yaml"}, NoWait: true}}
		} else {
			files[c.name+"/Chart.yaml"] = fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", c.name, version)
			files[c.name+"/templates/all.yaml"] = c.objects
			declared.Charts = []v1alpha1.ZarfChart{{Name: c.name, Version: version, Namespace: pkg, LocalPath: c.name, NoWait: true}}
		}
		if c.name == web.name {
			declared.Charts[0].ValuesFiles = []string{"values.yaml"}
		}
		zarf.Components = append(zarf.Components, declared)
	}
	text, err := json.Marshal(zarf)
	files["zarf.yaml"] = string(text)
	return files, err
}

// linkPackages puts the archive of each package into the shell's working directory.
func linkPackages(shell *bed.Shell) error {
	for pkg, versions := range catalogue {
		for version := range versions {
			files, err := sources(pkg, version)
			if err != nil {
				return err
			}
			name := filepath.Join("walk", pkg+"-"+version)
			if err := shell.Write(name, files); err != nil {
				return err
			}
			built, err := bed.Built(filepath.Join(shell.Dir, name), name)
			if err != nil {
				return err
			}
			if err := os.Symlink(built, filepath.Join(shell.Dir, workDir, archive(pkg, version))); err != nil {
				return err
			}
		}
	}
	return nil
}
