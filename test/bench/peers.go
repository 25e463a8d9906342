package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/test/bed"
)

// Each row here takes one of tf's, and has another tool do that work against the same baseline.

// errNoPeer leaves a row out, unless the row was asked for by name.
var errNoPeer = errors.New("the other tool is missing")

var errNoTAP = fmt.Errorf("%w: set TAPGUARD_TEST_TAP to the absolute path of a build of TAP", errNoPeer)

// tap returns the words that start TAP. It would take a terraform on PATH before tofu.
func (b *bench) tap() (string, error) {
	path := os.Getenv("TAPGUARD_TEST_TAP")
	if path == "" {
		return "", errNoTAP
	}
	return "env PATH=" + filepath.Join(b.Dir, "bin") + " " + path, nil
}

// enableTAP is a command that adds the block without which TAP ignores a rule file.
const enableTAP = "echo 'tap {}' >>tap.hcl"

func tapOutput(b *bench) (contest, error) {
	tap, err := b.tap()
	if err != nil {
		return contest{}, err
	}
	c, err := passThrough("output")(b)
	c.subject.words = tap + " output"
	return c, errors.Join(err, b.Run(b.ctx, b.dir, enableTAP+"; "+tap+" apply -auto-approve"))
}

func tapPlan(b *bench) (contest, error) {
	tap, err := b.tap()
	if err != nil {
		return contest{}, err
	}
	c, err := patchedPlan(b)
	c.subject.words = tap + " plan"
	return c, errors.Join(err, b.Run(b.ctx, filepath.Join(b.dir, c.subject.dir), enableTAP), b.patchesAll(c.subject))
}

const terragrunt = "terragrunt run --tf-path=tofu --non-interactive --"

// throughTerragrunt has Terragrunt run the contest's engine command, in a unit that has been initialized.
func (b *bench) throughTerragrunt(c contest, unit string) (contest, error) {
	c.subject.words = terragrunt + strings.TrimPrefix(c.subject.words, "tf")
	dir := filepath.Join(b.dir, c.subject.dir)
	return c, errors.Join(
		bed.Link(filepath.Join(b.Dir, "bin"), "terragrunt"),
		b.Write(dir, map[string]string{"terragrunt.hcl": unit}),
		b.Run(b.ctx, dir, terragrunt+" init"))
}

func terragruntOutput(b *bench) (contest, error) {
	c, err := passThrough("output")(b)
	if err != nil {
		return c, err
	}
	return b.throughTerragrunt(c, "")
}

// terragruntPlan generates an override file, which has to repeat each whole attribute.
func terragruntPlan(b *bench) (contest, error) {
	const unit = `generate "patch" {
  path      = "patch_override.tf"
  if_exists = "overwrite"
  contents  = join("", [for f in range(%d) : file("../patched/f${f}.tf")])
}
`
	c, err := patchedPlan(b)
	if err != nil {
		return c, err
	}
	c, err = b.throughTerragrunt(c, fmt.Sprintf(unit, planTree.files))
	return c, errors.Join(err, b.patchesAll(c.subject))
}

func terragruntApply(b *bench) (contest, error) {
	c, err := guardedApply(1)(b)
	if err != nil {
		return c, err
	}
	c.leastPairs = minPairs
	// Terragrunt works in a copy of the directory, so its state is told where the reset expects it.
	c.subject.words += " -state=" + filepath.Join(b.Dir, b.dir, "terraform.tfstate")
	return b.throughTerragrunt(c, "")
}

// patchesAll fails unless the command's plan shows the rule's label on each resource.
func (b *bench) patchesAll(plan command) error {
	script := fmt.Sprintf(`test "$(%s -no-color 2>&1 | grep -c 'rule0 *= "patched"')" = %d`, plan.words, planTree.files*planTree.perFile)
	return b.Run(b.ctx, filepath.Join(b.dir, plan.dir), script)
}
