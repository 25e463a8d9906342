package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/internal/report"
)

// The files that an adoption writes.
const (
	ConfigurationFile = "adopted.tf"
	SecretsFile       = "adopted.auto.tfvars"
)

const providerSource = "defenseunicorns/uds"

// files returns the text of both. There is no file of secrets where there are none.
func (t *translator) files(outcomes []Outcome) (configuration, secrets []byte) {
	var resources []*resource
	for _, outcome := range outcomes {
		if outcome.resource != nil {
			resources = append(resources, outcome.resource)
		}
	}

	var w writer
	name := strings.TrimSpace("UDS bundle " + t.Bundle.Metadata.Name + " " + t.Bundle.Metadata.Version)
	w.comment(fmt.Sprintf("The packages of the %s, in the order of their deployment.", name))
	w.comment("The import blocks can be taken out after the first apply.")
	t.writeProvider(&w)
	declareInputs(&w, resources...)
	for _, outcome := range outcomes {
		outcome.write(&w)
	}
	t.writeNotes(&w)

	variables, _ := inputsOf(resources...)
	if len(variables) == 0 {
		return w.bytes(), nil
	}
	var values writer
	values.comment("The secrets of " + ConfigurationFile + ". Keep this file out of version control.")
	values.paragraph()
	for _, in := range variables {
		values.attribute(in.name, in.value)
	}
	return w.bytes(), values.bytes()
}

func (o Outcome) write(w *writer) {
	if o.resource != nil {
		o.resource.write(w)
		return
	}
	w.paragraph()
	w.comment(fmt.Sprintf("%s is left out: %s.", o.ID, o.Reason))
	if o.Command != "" {
		w.comment("This prints a script to take it over:")
		w.line("#   " + report.Printable(o.Command))
	}
}

// writeProvider writes the blocks that the directory lacks, and names what is missing from those that it has.
func (t *translator) writeProvider(w *writer) {
	switch {
	case !t.Directory.HasTerraform:
		w.paragraph()
		w.block("terraform", func() {
			w.block("required_providers", func() { w.attribute("uds", map[string]any{"source": providerSource}) })
		})
	case !t.Directory.RequiresUDS:
		t.warn(`the terraform block does not name the provider; add uds = { source = %q } to its required_providers`, providerSource)
	}

	options := t.Settings.Options()
	var insecure []string
	if options.PlainHTTP {
		insecure = append(insecure, "insecure_force_http")
	}
	if options.SkipTLSVerify {
		insecure = append(insecure, "insecure_skip_tls_verification")
	}
	switch {
	case len(insecure) == 0:
	case t.Directory.HasProvider:
		t.note("UDS CLI's insecure options are not carried over: if the provider block needs them, set %s there", strings.Join(insecure, " and "))
	default:
		w.paragraph()
		w.comment("The bundle was deployed with UDS CLI's insecure options.")
		w.block(`provider "uds"`, func() {
			for _, setting := range insecure {
				w.attribute(setting, true)
			}
		})
	}
}

// CheckVacant fails if dir has one of the files that an adoption writes.
func CheckVacant(dir string) error {
	for _, name := range []string{ConfigurationFile, SecretsFile} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return existsError(name)
		}
	}
	return nil
}

func existsError(name string) error {
	return fmt.Errorf("%s exists already, and is not overwritten; rename or remove it", name)
}

// Write writes all of the files or none, and returns their names.
func (a *Adoption) Write(dir string) ([]string, error) {
	if err := create(filepath.Join(dir, ConfigurationFile), a.configuration, 0o666); err != nil {
		return nil, err
	}
	if a.secrets == nil {
		return []string{ConfigurationFile}, nil
	}
	if err := create(filepath.Join(dir, SecretsFile), a.secrets, 0o600); err != nil {
		return nil, errors.Join(err, os.Remove(filepath.Join(dir, ConfigurationFile)))
	}
	return []string{ConfigurationFile, SecretsFile}, nil
}

func create(path string, text []byte, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return existsError(filepath.Base(path))
	}
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	err = errors.Join(err, file.Close())
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
