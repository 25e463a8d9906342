package values

import (
	"fmt"
	"path"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
)

// Files returns a file of a package. A component's files are under the component's
// name. An error is fs.ErrNotExist, or worded to follow the file's name.
type Files func(name string) ([]byte, error)

// A packagedFile is a file that Zarf fills in.
type packagedFile struct {
	stored    string // its name in the package
	written   string // its name in zarf.yaml
	templated bool
}

// ChartFile returns where a package keeps a chart's archive.
func ChartFile(component string, chart v1alpha1.ZarfChart) string {
	return path.Join(component, "charts", standardName(chart)+".tgz")
}

func standardName(chart v1alpha1.ZarfChart) string {
	if chart.Version == "" {
		return chart.Name
	}
	return chart.Name + "-" + chart.Version
}

// valuesFiles returns a chart's values files in the order of merging. In v1alpha1 the templated ones come last.
func (d *deployer) valuesFiles(component string, chart v1alpha1.ZarfChart) []packagedFile {
	listed, isListed := d.job.ValuesFiles[component+"/"+chart.Name]
	if !isListed {
		for i, written := range slices.Concat(chart.ValuesFiles, chart.TemplatedValuesFiles) {
			listed = append(listed, fact.ValuesFile{Path: written, Templated: i >= len(chart.ValuesFiles)})
		}
	}
	files := make([]packagedFile, len(listed))
	for i, file := range listed {
		stored := path.Join(component, "values", fmt.Sprintf("%s-%d", standardName(chart), i))
		files[i] = packagedFile{stored: stored, written: file.Path, templated: file.Templated}
	}
	return files
}

// manifestFiles returns the files of a raw manifest. A kustomization is built when the package is, and is never a template.
func manifestFiles(component string, m v1alpha1.ZarfManifest) []packagedFile {
	stored := func(format string, i int) string {
		return path.Join(component, "manifests", fmt.Sprintf(format, m.Name, i))
	}
	var files []packagedFile
	for i, written := range m.Files {
		files = append(files, packagedFile{stored: stored("%s-%d.yaml", i), written: written, templated: m.IsTemplate()})
	}
	for i, written := range m.Kustomizations {
		files = append(files, packagedFile{stored: stored("kustomization-%s-%d.yaml", i), written: written})
	}
	return files
}

func (f packagedFile) problem(m v1alpha1.ZarfManifest, err error) string {
	return fmt.Sprintf("file %s of manifest %s %v", f.written, m.Name, err)
}
