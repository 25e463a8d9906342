// Package bundle reads what UDS CLI deploys from, and works out what it gave each package.
//
// [Read] and [ReadConfig] read uds-bundle.yaml and uds-config.yaml, and keep the line of
// each [Field] for messages. [Settings.Variables] ranks the places that can set a
// variable. [Overrides.Resolve] fills those variables into a chart's overrides, and
// gives the values that Helm got.
//
// [ReadHCL] reads the newer format, bundle.uds.hcl, into the same types. That format has no
// overrides: [Settings.Values] fills its variables into the package's values files instead.
//
// The aim is the result that UDS CLI had, and not the one that the bundle's author meant:
// that result is what runs. So YAML is read by UDS CLI's library, and values are typed by Helm's.
package bundle

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"time"
)

// A Bundle is a uds-bundle.yaml, or what a bundle.uds.hcl says of the same things.
// Its packages are in an order in which they can be deployed.
type Bundle struct {
	Kind     string    `yaml:"kind"`
	Metadata Metadata  `yaml:"metadata"`
	Build    Build     `yaml:"build"`
	Packages []Package `yaml:"packages"`

	Field   Field     `yaml:"-"`
	Ignored []Ignored `yaml:"-"`
}

// Metadata describes a bundle. Only the architecture bears on what it deploys.
type Metadata struct {
	Name              string `yaml:"name"`
	Version           string `yaml:"version"`
	Architecture      string `yaml:"architecture"`
	Description       string `yaml:"description"`
	URL               string `yaml:"url"`
	Authors           string `yaml:"authors"`
	Documentation     string `yaml:"documentation"`
	Source            string `yaml:"source"`
	Vendor            string `yaml:"vendor"`
	Uncompressed      bool   `yaml:"uncompressed"`
	AggregateChecksum string `yaml:"aggregateChecksum"`
}

// Build is what "uds create" adds to the copy of the file that it packs.
type Build struct {
	Architecture string `yaml:"architecture"`
	Terminal     string `yaml:"terminal"`
	User         string `yaml:"user"`
	Timestamp    string `yaml:"timestamp"`
	Version      string `yaml:"version"`
}

// A Package is one entry of a bundle. That of a YAML bundle is deployed under Name, whatever
// its zarf.yaml calls it. In an HCL bundle, Name is only the block's label.
type Package struct {
	Name               string                          `yaml:"name"`
	Description        string                          `yaml:"description"`
	Repository         string                          `yaml:"repository"`
	Path               string                          `yaml:"path"`
	Ref                string                          `yaml:"ref"`
	Flavor             string                          `yaml:"flavor"`
	Namespace          string                          `yaml:"namespace"`
	Timeout            string                          `yaml:"timeout"`
	OptionalComponents []string                        `yaml:"optionalComponents"`
	PublicKey          string                          `yaml:"publicKey"`
	Keyless            *Keyless                        `yaml:"keylessVerification"`
	Imports            []Import                        `yaml:"imports"`
	Exports            []Export                        `yaml:"exports"`
	Overrides          map[string]map[string]Overrides `yaml:"overrides"` // by component, then by chart

	Field       Field         `yaml:"-"`
	HelmTimeout time.Duration `yaml:"-"` // Timeout, or zero
	After       []*Package    `yaml:"-"` // the entries that it waits for

	// These are of an HCL bundle alone.
	Source      string `yaml:"-"` // in place of Repository, Path and Ref
	Unverified  bool   `yaml:"-"` // it says verify = false
	DeployedAs  string `yaml:"-"` // the name in its zarf.yaml, to be set by whoever reads the source
	valuesFiles []file
}

// Keyless is the identity that must have signed a package.
type Keyless struct {
	Identity            string `yaml:"certificateIdentity" hcl:"certificate_identity,optional"`
	IdentityRegexp      string `yaml:"certificateIdentityRegexp" hcl:"certificate_identity_regexp,optional"`
	Issuer              string `yaml:"certificateOIDCIssuer" hcl:"certificate_oidc_issuer,optional"`
	IssuerRegexp        string `yaml:"certificateOIDCIssuerRegexp" hcl:"certificate_oidc_issuer_regexp,optional"`
	TrustedRoot         string `yaml:"trustedRoot" hcl:"trusted_root,optional"`
	IgnoreTlog          bool   `yaml:"insecureIgnoreTlog" hcl:"insecure_ignore_tlog,optional"`
	IgnoreSCT           bool   `yaml:"-" hcl:"insecure_ignore_sct,optional"`
	UseSignedTimestamps bool   `yaml:"useSignedTimestamps" hcl:"use_signed_timestamps,optional"`
}

// An Export is a Zarf variable whose value, once its package is deployed, goes to every later package.
type Export struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
}

// An Import says whose export a package gets, where several have one of that name.
type Import struct {
	Name        string `yaml:"name"`
	Package     string `yaml:"package"`
	Description string `yaml:"description"`
}

// Read reads a uds-bundle.yaml and the values files that it names. A relative name starts at dir.
func Read(dir, name string) (*Bundle, error) {
	f, err := openFile(dir, name)
	if err != nil {
		return nil, err
	}
	return parse(f)
}

func parse(f file) (*Bundle, error) {
	doc, err := parseDocument(f)
	if err != nil {
		return nil, err
	}
	b := &Bundle{Field: doc.root, Ignored: doc.ignored}
	if err := doc.decode(b); err != nil {
		return nil, err
	}
	if len(b.Packages) == 0 {
		return nil, doc.root.Errorf("it lists no packages, so it is not a UDS bundle")
	}
	for _, field := range doc.root.unknown(reflect.TypeFor[Bundle]()) {
		b.Ignored = append(b.Ignored, Ignored{field, "UDS CLI 0.34 has no such field"})
	}

	var errs []error
	for i := range b.Packages {
		p := &b.Packages[i]
		p.Field = doc.root.Key("packages").Index(i)
		if i > 0 {
			p.After = []*Package{&b.Packages[i-1]}
		}
		errs = append(errs, p.validate(b.Packages[:i]), p.parseTimeout(), p.prepareOverrides())
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return b, nil
}

// validate refuses what "uds create" would have: such a file is not the one that was deployed.
func (p *Package) validate(earlier []Package) error {
	switch {
	case p.Name == "":
		return p.Field.Errorf("it has no name")
	case p.Ref == "":
		return p.Field.Errorf("it has no ref")
	case (p.Repository == "") == (p.Path == ""):
		return p.Field.Errorf("it needs either a repository or a path")
	case p.PublicKey != "" && p.Keyless != nil:
		return p.Field.Errorf("it has both publicKey and keylessVerification")
	case p.Keyless != nil && !p.Keyless.complete():
		return p.Field.Key("keylessVerification").Errorf("%w", errIncompleteKeyless)
	}
	for i, imported := range p.Imports {
		if !exported(earlier, imported) {
			return p.Field.Key("imports").Index(i).Errorf("no earlier package %q exports %s", imported.Package, imported.Name)
		}
	}
	return nil
}

var errIncompleteKeyless = errors.New("it needs one identity and one issuer, each as text or as a regexp")

func (k *Keyless) complete() bool {
	oneIdentity := (k.Identity == "") != (k.IdentityRegexp == "")
	oneIssuer := (k.Issuer == "") != (k.IssuerRegexp == "")
	return oneIdentity && oneIssuer
}

func exported(packages []Package, imported Import) bool {
	for _, p := range packages {
		for _, export := range p.Exports {
			if p.Name == imported.Package && export.Name == imported.Name {
				return true
			}
		}
	}
	return false
}

func (p *Package) parseTimeout() error {
	text := strings.TrimSpace(p.Timeout)
	if text == "" {
		return nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return p.Field.Key("timeout").Errorf("%q is not a duration such as 10m", p.Timeout)
	}
	p.HelmTimeout = timeout
	return nil
}

// Version returns the ref without the digest that "uds create" appends to it.
func (p *Package) Version() string {
	version, _, _ := strings.Cut(p.Ref, "@sha256:")
	return version
}

// SourceField returns the field that says where the package is.
func (p *Package) SourceField() Field {
	switch {
	case p.Source != "":
		return p.Field.Key("source")
	case p.Path != "":
		return p.Field.Key("path")
	default:
		return p.Field.Key("repository")
	}
}

// ComponentsField returns the field that lists the optional components.
func (p *Package) ComponentsField() Field {
	if p.Source != "" {
		return p.Field.Key("optional_components")
	}
	return p.Field.Key("optionalComponents")
}

// Reference returns the oci:// reference of a package in a registry, and "" for one on disk.
func (p *Package) Reference() string {
	switch {
	case isReference(p.Source):
		return "oci://" + strings.TrimPrefix(p.Source, "oci://")
	case p.Repository != "":
		return fmt.Sprintf("oci://%s:%s", strings.TrimPrefix(p.Repository, "oci://"), p.Ref)
	default:
		return ""
	}
}

// Archive returns the absolute path of a package on disk. A YAML bundle may
// name the archive, or the directory in which it has the name that Zarf gave it.
func (p *Package) Archive(architecture string) string {
	if p.Source != "" {
		return p.Field.beside(p.Source)
	}
	path := p.Field.beside(p.Path)
	if strings.HasSuffix(path, ".tar.zst") {
		return path
	}
	words := []string{"zarf", "package", p.Name, architecture, p.Version()}
	if p.Name == "init" {
		words = []string{"zarf", "init", architecture, p.Version()}
	}
	if p.Flavor != "" {
		words = append(words, p.Flavor)
	}
	return filepath.Join(path, strings.Join(words, "-")+".tar.zst")
}
