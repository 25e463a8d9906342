package bundle

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

const apiVersion = "uds.dev/v1alpha1"

// An hclBundle is a bundle.uds.hcl. UDS CLI skips what it does not know at the top and in a package, and refuses it elsewhere.
type hclBundle struct {
	UDS struct {
		APIVersion string `hcl:"bundle_api_version"`
	} `hcl:"uds,block"`
	Metadata struct {
		Name        string `hcl:"name"`
		Version     string `hcl:"version,optional"`
		Description string `hcl:"description,optional"`
	} `hcl:"metadata,block"`
	Locals []struct {
		Rest hcl.Body `hcl:",remain"`
	} `hcl:"locals,block"`
	Packages []hclPackage `hcl:"package,block"`
	Rest     hcl.Body     `hcl:",remain"`
}

type hclPackage struct {
	Label              string         `hcl:"name,label"`
	Source             string         `hcl:"source"`
	Namespace          string         `hcl:"namespace,optional"`
	OptionalComponents []string       `hcl:"optional_components,optional"`
	ValuesFiles        []string       `hcl:"values_files,optional"`
	DependsOn          *hcl.Attribute `hcl:"depends_on,optional"`
	Signature          *hclSignature  `hcl:"signature_verification,block"`
	Rest               hcl.Body       `hcl:",remain"`
}

type hclSignature struct {
	Verify    *bool    `hcl:"verify,optional"`
	PublicKey string   `hcl:"public_key,optional"`
	Keyless   *Keyless `hcl:"keyless,block"`
}

// An HCLDeployment names the files of a bundle in the HCL format, and what else it was deployed with.
type HCLDeployment struct {
	Dir            string   // where a relative name starts
	Bundle, Config string   // the files' names. There need be no configuration
	Set            []string // NAME=VALUE
	Architecture   string   // the cluster's, if it is known
}

// ReadHCL reads a bundle.uds.hcl, the values files that it names, the defaults.uds.hcl beside it, and its configuration.
func ReadHCL(d HCLDeployment) (*Bundle, Settings, error) {
	settings, settingsErr := readHCLSettings(d)
	f, err := openFile(d.Dir, d.Bundle)
	if err != nil {
		return nil, Settings{}, errors.Join(err, settingsErr)
	}
	b, err := parseHCLBundle(f, cmp.Or(settings.Config.Options.Architecture, d.Architecture, runtime.GOARCH))
	return b, settings, errors.Join(err, settingsErr)
}

func parseHCLBundle(f file, architecture string) (*Bundle, error) {
	h, err := parseHCL(f)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(h.root.members(), func(m member) bool { return m.kind == "package" }) {
		return nil, h.root.Errorf("it has no package block, so it is not a UDS bundle")
	}

	scope := h.scope()
	scope.Variables = map[string]cty.Value{"sys": cty.ObjectVal(map[string]cty.Value{"arch": cty.StringVal(architecture)})}
	local, err := h.evaluateLocals(scope)
	if err != nil {
		return nil, err
	}
	scope.Variables["local"] = local

	var written hclBundle
	if err := h.decode(scope, &written); err != nil {
		return nil, err
	}
	if version := written.UDS.APIVersion; version != apiVersion {
		return nil, h.root.Key("uds").Key("bundle_api_version").Errorf("it is %q, and tf reads only %s", version, apiVersion)
	}
	return written.bundle(h.root)
}

const noSuchField = "UDS CLI has no such field, as far as tf knows"

func (written hclBundle) bundle(root Field) (*Bundle, error) {
	b := &Bundle{
		Metadata: Metadata{Name: written.Metadata.Name, Version: written.Metadata.Version},
		Field:    root,
		Ignored:  skipped(root, written, noSuchField),
	}
	fields := root.fields()
	var errs []error
	dependencies := map[string][]string{}
	for _, block := range written.Packages {
		field := fields["package."+block.Label]
		if _, seen := dependencies[block.Label]; seen {
			return nil, field.Errorf("an earlier package has the same name")
		}
		p, err := block.entry(field)
		errs = append(errs, err)
		dependencies[block.Label], err = block.dependencies(field.Key("depends_on"))
		errs = append(errs, err)

		b.Packages = append(b.Packages, p)
		b.Ignored = append(b.Ignored, skipped(field, block, noSuchField)...)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return b, b.sortPackages(dependencies)
}

func (block hclPackage) entry(field Field) (Package, error) {
	p := Package{
		Name:               block.Label,
		Source:             block.Source,
		Namespace:          block.Namespace,
		OptionalComponents: block.OptionalComponents,
		Field:              field,
	}
	if block.Source == "" {
		return p, field.Key("source").Errorf("it is empty")
	}
	if err := block.Signature.addTo(&p); err != nil {
		return p, err
	}
	for i, name := range block.ValuesFiles {
		f, err := openFile(field.dir, name)
		if err != nil {
			return p, field.Key("values_files").Index(i).Errorf("%w", err)
		}
		p.valuesFiles = append(p.valuesFiles, f)
	}
	return p, nil
}

// addTo takes a missing block for none, since "uds bundle dev deploy" does without one.
func (s *hclSignature) addTo(p *Package) error {
	field := p.Field.Key("signature_verification")
	switch {
	case s == nil:
	case s.Verify != nil && !*s.Verify:
		p.Unverified = true
	case s.PublicKey != "" && s.Keyless != nil:
		return field.Errorf("it has both public_key and keyless")
	case s.Keyless != nil && !s.Keyless.complete():
		return field.Key("keyless").Errorf("%w", errIncompleteKeyless)
	default:
		p.PublicKey = s.PublicKey
		p.Keyless = s.Keyless
	}
	return nil
}

// dependencies returns the labels in depends_on.
func (block hclPackage) dependencies(field Field) ([]string, error) {
	if block.DependsOn == nil {
		return nil, nil
	}
	malformed := field.Errorf("it must be a list such as [package.NAME]")
	elements, diags := hcl.ExprList(asWritten(block.DependsOn.Expr))
	if diags.HasErrors() {
		return nil, malformed
	}
	var labels []string
	for _, element := range elements {
		reference, _ := hcl.AbsTraversalForExpr(element) // anything else gives no reference
		label, ok := nameUnder("package", reference)
		if !ok || len(reference) != 2 {
			return nil, malformed
		}
		labels = append(labels, label)
	}
	return labels, nil
}

// sortPackages puts each package after those that it depends on, and otherwise keeps the order of the file.
func (b *Bundle) sortPackages(dependencies map[string][]string) error {
	written := map[string]Package{}
	for _, p := range b.Packages {
		written[p.Name] = p
	}
	sorted := make([]Package, 0, len(b.Packages)) // it never grows past that, so pointers into it stay valid
	started := map[string]bool{}
	placed := map[string]*Package{}

	var place func(p Package) error
	place = func(p Package) error {
		if placed[p.Name] != nil {
			return nil
		}
		if started[p.Name] {
			return p.Field.Key("depends_on").Errorf("the package depends on itself")
		}
		started[p.Name] = true
		for _, label := range dependencies[p.Name] {
			other, exists := written[label]
			if !exists {
				return p.Field.Key("depends_on").Errorf("the bundle has no package %q", label)
			}
			if err := place(other); err != nil {
				return err
			}
			p.After = append(p.After, placed[label])
		}
		sorted = append(sorted, p)
		placed[p.Name] = &sorted[len(sorted)-1]
		return nil
	}

	for _, p := range b.Packages {
		if err := place(p); err != nil {
			return err
		}
	}
	b.Packages = sorted
	return nil
}

// isReference reports whether the source of an HCL bundle's package is in a registry. It needs no oci:// for that.
func isReference(source string) bool {
	if strings.HasPrefix(source, "oci://") {
		return true
	}
	host, _, hasPath := strings.Cut(source, "/")
	isHost := host == "localhost" || strings.ContainsAny(host, ".:") && !strings.HasPrefix(host, ".") && !strings.HasSuffix(host, ":")
	return hasPath && isHost && !strings.HasSuffix(source, ".tar.zst")
}
