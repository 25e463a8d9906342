package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/test/bed"
)

// applyPairs is enough for a steady ratio. The times of one apply differ by a fifth from run to run.
const applyPairs = 25

// guardedApply creates n packages on an emptied cluster.
func guardedApply(n int) func(*bench) (contest, error) {
	return func(b *bench) (contest, error) {
		return contest{
			subject:  command{".", "tf apply -auto-approve"},
			baseline: command{".", "tofu apply -auto-approve"},
			reset: func() error {
				return errors.Join(b.Cluster.Wipe(b.ctx), os.RemoveAll(filepath.Join(b.Dir, b.dir, "terraform.tfstate")))
			},
			leastPairs: applyPairs,
		}, b.packages(n, "")
	}
}

// coldApply is the first run on a machine, where tf must hash the provider and ask for its schema.
func coldApply(b *bench) (contest, error) {
	c, err := guardedApply(1)(b)
	c.leastPairs = minPairs
	warmReset := c.reset
	c.reset = func() error { return errors.Join(warmReset(), b.forget()) }
	return c, err
}

// guardedPlan finds no change to one package.
func guardedPlan(b *bench) (contest, error) {
	if err := b.packages(1, ""); err != nil {
		return contest{}, err
	}
	return contest{subject: command{".", "tf plan -detailed-exitcode"}, baseline: command{".", "tofu plan -detailed-exitcode"}},
		b.Run(b.ctx, b.dir, "tofu apply -auto-approve")
}

// hostedReads reads a file %d times through a hosted provider. Then it has the
// provider's parent, which under tf is the host, say how much memory it has had.
const hostedReads = `resource "terraform_data" "patched" {}

data "local_file" "read" {
  count    = %d
  filename = "tap.hcl"
}

data "external" "memory" {
  depends_on = [data.local_file.read]
  program = ["sh", "-c", <<-SH
    host=$(echo $(ps -o ppid= -p $PPID))
    { awk '/^VmHWM/ { print $2 }' /proc/$host/status || ps -o rss= -p $host; } > kilobytes.new
    [ "$(ps -o comm= -p $host)" = tofu ] || mv kilobytes.new kilobytes
    echo {}
  SH
  ]
}
`

const inputRule = `resource "terraform_data" {
  set {
    path  = "/input"
    value = "patched"
  }
}
`

// hostedPlan sends many small calls through the host, and compares its peak
// memory with that for a tenth of them.
func hostedPlan(b *bench) (contest, error) {
	if err := bed.MirrorStock(filepath.Join(b.Dir, "providers")); err != nil {
		return contest{}, err
	}
	for dir, reads := range map[string]int{"few": 300, "many": 3000} {
		dir = filepath.Join(b.dir, dir)
		files := map[string]string{"main.tf": fmt.Sprintf(hostedReads, reads), "tap.hcl": inputRule}
		if err := errors.Join(b.Write(dir, files), b.Run(b.ctx, dir, "tf init; tf plan")); err != nil {
			return contest{}, err
		}
	}
	peak := func(dir string) string {
		text, _ := os.ReadFile(filepath.Join(b.Dir, b.dir, dir, "kilobytes"))
		var kilobytes int
		if _, err := fmt.Sscan(strings.TrimSpace(string(text)), &kilobytes); err != nil {
			return "unknown"
		}
		return fmt.Sprintf("%d MB", kilobytes*1024/1e6)
	}
	return contest{
		subject:  command{"many", "tf plan"},
		baseline: command{"many", "tofu plan"},
		check: func(sample) string {
			return fmt.Sprintf("the host peaks at %s, and at %s for 300 reads", peak("many"), peak("few"))
		},
	}, nil
}
