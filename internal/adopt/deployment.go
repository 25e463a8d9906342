package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
	"github.com/tapguard/tapguard/internal/fact"
)

// A deployment is an entry of the bundle, with what the cluster and the source say of it.
type deployment struct {
	entry  *bundle.Package
	id     fact.ID
	record *fact.Record
	live   map[fact.Release]fact.LiveRelease

	source, architecture string // as the resource will have them
	holds                fact.Source
}

func idOf(entry *bundle.Package) fact.ID {
	return fact.ID{Namespace: entry.Namespace, Name: cmp.Or(entry.DeployedAs, entry.Name)}
}

// identify finds the name under which an entry of an HCL bundle was deployed. Only its source has that.
func (in Input) identify(ctx context.Context, entry *bundle.Package) error {
	if entry.Source == "" {
		return nil
	}
	holds, _, err := in.readSource(ctx, entry, in.Cluster.Architecture())
	if err != nil {
		return entry.SourceField().Errorf("%w", err)
	}
	entry.DeployedAs = holds.Package.Metadata.Name
	return nil
}

func (d *deployment) definition() *v1alpha1.ZarfPackage { return d.holds.Package }
func (d *deployment) version() string                   { return d.record.Data.Metadata.Version }
func (d *deployment) isAlias() bool                     { return d.definition().Metadata.Name != d.id.Name }

// isOtherBuild reports whether the source's files are not those that were deployed.
func (d *deployment) isOtherBuild() bool {
	return d.definition().Metadata.AggregateChecksum != d.record.Data.Metadata.AggregateChecksum
}

// deployed returns the names of the components in the record. The bundle's own list
// is not enough, since UDS CLI also deploys the package's defaults.
func (d *deployment) deployed() []string {
	var names []string
	for _, c := range d.record.DeployedComponents {
		names = append(names, c.Name)
	}
	return names
}

// components returns the source's components that are deployed.
func (d *deployment) components() []v1alpha1.ZarfComponent {
	deployed := d.deployed()
	return slices.DeleteFunc(slices.Clone(d.definition().Components), func(c v1alpha1.ZarfComponent) bool {
		return !slices.Contains(deployed, c.Name)
	})
}

func (d *deployment) optional() []string {
	var names []string
	for _, c := range d.components() {
		if !c.IsRequired() {
			names = append(names, c.Name)
		}
	}
	return names
}

func findChart(components []v1alpha1.ZarfComponent, overrides bundle.Chart) (v1alpha1.ZarfChart, bool) {
	for _, c := range components {
		for _, chart := range c.Charts {
			if c.Name == overrides.Component && chart.Name == overrides.Name {
				return chart, true
			}
		}
	}
	return v1alpha1.ZarfChart{}, false
}

// release returns a Helm release of the package, in the namespace that its definition gives it or in the override.
func (d *deployment) release(namespace, name string) fact.Release {
	return fact.Release{Namespace: cmp.Or(d.id.Namespace, namespace, "default"), Name: name}
}

func (d *deployment) chartRelease(chart v1alpha1.ZarfChart) fact.Release {
	return d.release(chart.Namespace, cmp.Or(chart.ReleaseName, chart.Name))
}

// movedChart finds an override that put a deployed chart in another namespace. The package's own override wins over it.
func (d *deployment) movedChart() (bundle.Field, bool) {
	for _, overrides := range d.entry.Charts() {
		chart, deployed := findChart(d.components(), overrides)
		if deployed && d.id.Namespace == "" && overrides.Namespace != "" && overrides.Namespace != chart.Namespace {
			return overrides.Field.Key("namespace"), true
		}
	}
	return bundle.Field{}, false
}

// join finds an entry's record and reads its source, and fails unless all three agree.
func (in Input) join(ctx context.Context, entry *bundle.Package) (*deployment, error) {
	record, err := in.Cluster.record(idOf(entry))
	if err != nil {
		return nil, entry.Field.Errorf("%w", err)
	}
	d := &deployment{entry: entry, id: idOf(entry), record: record, architecture: record.Data.Metadata.Architecture}

	d.holds, d.source, err = in.readSource(ctx, entry, d.architecture)
	if err == nil {
		err = in.readLive(ctx, d)
	}
	if err != nil {
		return nil, entry.SourceField().Errorf("%w", err)
	}
	return d, errors.Join(in.checkArchitecture(d), d.checkComponents())
}

func (c Cluster) record(id fact.ID) (*fact.Record, error) {
	i := slices.IndexFunc(c.Records, func(r fact.Record) bool { return r.Secret == id.Secret() })
	if i < 0 {
		return nil, fmt.Errorf("package %q is not deployed on context %q; tf guard inventory lists those that are", id, c.Context)
	}
	record := &c.Records[i]
	if flaw := record.Flaw(); flaw != "" {
		return nil, fmt.Errorf("the record of package %q is inconsistent: %s", id, flaw)
	}
	if record.ID() != id {
		return nil, fmt.Errorf("the record of package %q is inconsistent: Secret %s holds that of %q", id, record.Secret, record.ID())
	}
	return record, nil
}

// providerPath matches the paths that the provider accepts as a source.
var providerPath = regexp.MustCompile(`^[\w./-]+\.tar(\.zst)?$`)

func (in Input) sourceOf(entry *bundle.Package, architecture string) (string, error) {
	if reference := entry.Reference(); reference != "" {
		return reference, nil
	}
	path := entry.Archive(architecture)
	if !filepath.IsAbs(cmp.Or(entry.Source, entry.Path)) {
		path = relativeTo(in.Directory.Path, path)
	}
	return path, checkSource(path)
}

func checkSource(source string) error {
	if strings.HasPrefix(source, "oci://") || providerPath.MatchString(source) {
		return nil
	}
	return fmt.Errorf("the provider refuses %q as a source: an archive's path must end in .tar or .tar.zst, and have only ASCII letters, digits and . _ - /", source)
}

// relativeTo returns a path that leads to the file from dir. The system takes ".." from
// where dir really is, so a path that has one is worked out from there.
func relativeTo(dir, file string) string {
	if path, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(path) {
		return path
	}
	realDir, dirErr := filepath.EvalSymlinks(dir)
	path, err := filepath.Rel(realDir, file)
	if dirErr != nil || err != nil {
		return file
	}
	return path
}

// readSource returns the package that an entry names, and the source by which a resource can name it.
func (in Input) readSource(ctx context.Context, entry *bundle.Package, architecture string) (fact.Source, string, error) {
	source, err := in.sourceOf(entry, architecture)
	if err != nil {
		return fact.Source{}, "", err
	}
	holds, err := in.read(ctx, source, architecture)
	return holds, source, err
}

func (in Input) read(ctx context.Context, source, architecture string) (fact.Source, error) {
	holds, err := in.Reader.Source(ctx, source, architecture)
	if err != nil {
		return fact.Source{}, fmt.Errorf("%s cannot be read: %w", source, err)
	}
	return holds, nil
}

// readLive adds the live releases to a deployment. It fails unless the source holds the version that runs.
func (in Input) readLive(ctx context.Context, d *deployment) error {
	if version := d.definition().Metadata.Version; version != d.version() {
		return fmt.Errorf("%s holds version %q, but the cluster runs version %q of %s", d.source, version, d.version(), d.id)
	}
	d.live = in.Reader.Releases(ctx, d.record.Releases())
	return nil
}

func (in Input) checkArchitecture(d *deployment) error {
	said := in.Bundle.Metadata.Architecture
	if said == "" || d.architecture == "" || said == d.architecture || in.Settings.Options().Architecture == d.architecture {
		return nil
	}
	return in.Bundle.Field.Key("metadata").Key("architecture").Errorf("it is %s, but the cluster runs %s for %s", said, d.id, d.architecture)
}

func (d *deployment) checkComponents() error {
	var errs []error
	for i, name := range d.entry.OptionalComponents {
		// Zarf takes each for a pattern, and one that starts with a dash leaves components out.
		matches := func(component string) bool {
			matched, _ := path.Match(strings.TrimSpace(name), component) // a malformed pattern matches nothing
			return matched
		}
		field := d.entry.ComponentsField().Index(i)
		switch {
		case strings.HasPrefix(name, "-") || slices.ContainsFunc(d.deployed(), matches):
		case slices.ContainsFunc(fact.ComponentNames(d.record.Unreached()), matches):
			errs = append(errs, field.Errorf("%w", d.stoppedBefore(name)))
		default:
			errs = append(errs, field.Errorf("the cluster runs %s without a component %q", d.id, name))
		}
	}
	for _, overrides := range d.entry.Charts() {
		if _, found := findChart(d.definition().Components, overrides); !found {
			errs = append(errs, overrides.Field.Errorf("%s has no chart %q in a component %q", d.source, overrides.Name, overrides.Component))
		}
	}
	return errors.Join(errs...)
}

// stoppedBefore is the error for a component that the last deployment never came to. It may still run, from an earlier one.
func (d *deployment) stoppedBefore(component string) error {
	return fmt.Errorf("the last deployment of %s stopped before component %q; deploy it again until it succeeds", d.id, component)
}
