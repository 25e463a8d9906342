package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A tree is a configuration in which every rule changes every resource.
type tree struct{ files, perFile, rules int }

func (b *bench) lay(dir string, t tree) error {
	files := map[string]string{}
	for f := range t.files {
		var text strings.Builder
		for r := range t.perFile {
			fmt.Fprintf(&text, `resource "terraform_data" "r%d_%d" {
  input = {
    name   = "service-%[1]d-%[2]d"
    labels = { team = "platform" }
  }
}

`, f, r)
		}
		files[fmt.Sprintf("f%d.tf", f)] = text.String()
	}
	for r := range t.rules {
		files["tap.hcl"] += fmt.Sprintf(`resource "terraform_data" {
  set {
    path  = "/input/labels/rule%d"
    value = "patched"
  }
}
`, r)
	}
	return b.Write(filepath.Join(b.dir, dir), files)
}

func passThrough(subcommand string) func(*bench) (contest, error) {
	return func(b *bench) (contest, error) {
		if err := b.lay(".", tree{1, 1, 1}); err != nil {
			return contest{}, err
		}
		return contest{subject: command{".", "tf " + subcommand}, baseline: command{".", "tofu " + subcommand}},
			b.Run(b.ctx, b.dir, "tf apply -auto-approve")
	}
}

var planTree = tree{25, 20, 1}

func patchedPlan(b *bench) (contest, error) {
	if err := b.lay("rules", planTree); err != nil {
		return contest{}, err
	}
	return contest{subject: command{"rules", "tf plan"}, baseline: command{"patched", "tofu plan"}},
		b.Run(b.ctx, b.dir, "cd rules; tf tap render -out=../patched; grep -q rule0 ../patched/f0.tf")
}

func diffAgainstFmt(b *bench) (contest, error) {
	return contest{subject: command{".", "tf tap diff"}, baseline: command{".", "tofu fmt -write=false"}}, b.lay(".", tree{500, 20, 1})
}

func diffScaled(small, large tree) func(*bench) (contest, error) {
	return func(b *bench) (contest, error) {
		return contest{subject: command{"large", "tf tap diff"}, baseline: command{"small", "tf tap diff"}},
			errors.Join(b.lay("small", small), b.lay("large", large))
	}
}

// perCall runs a command on a module of ten resources that has 1,000 calls, and on one
// that has 100. Each call has a rule of its own.
func perCall(line string) func(*bench) (contest, error) {
	return func(b *bench) (contest, error) {
		for dir, calls := range map[string]int{"large": 1000, "small": 100} {
			var root, rules strings.Builder
			for i := range calls {
				fmt.Fprintf(&root, "module \"m%d\" {\n  source = \"./app\"\n}\n", i)
				fmt.Fprintf(&rules, `resource "terraform_data" {
  module_match = ["m%d"]
  set {
    path  = "/input/labels/call"
    value = %[1]d
  }
}
`, i)
			}
			files := map[string]string{"main.tf": root.String(), "tap.hcl": rules.String()}
			if err := errors.Join(b.lay(filepath.Join(dir, "app"), tree{1, 10, 0}), b.Write(filepath.Join(b.dir, dir), files)); err != nil {
				return contest{}, err
			}
		}
		return contest{subject: command{"large", line}, baseline: command{"small", line}}, nil
	}
}

// diffOfObject edits every key of one object, and of one a tenth of its size.
func diffOfObject(keys int, rules func(keys int) map[string]string) func(*bench) (contest, error) {
	return func(b *bench) (contest, error) {
		for dir, size := range map[string]int{"large": keys, "small": keys / 10} {
			var entries strings.Builder
			for i := range size {
				fmt.Fprintf(&entries, "    k%d = %[1]d\n", i)
			}
			files := rules(size)
			files["main.tf"] = "resource \"terraform_data\" \"x\" {\n  input = {\n" + entries.String() + "  }\n}\n"
			if err := b.Write(filepath.Join(b.dir, dir), files); err != nil {
				return contest{}, err
			}
		}
		return contest{subject: command{"large", "tf tap diff"}, baseline: command{"small", "tf tap diff"}}, nil
	}
}

func everyKey(int) map[string]string {
	return map[string]string{"tap.hcl": `tap { path_syntax = "selector" }
resource "terraform_data" {
  set {
    path  = "/input/*"
    value = [tap.old]
  }
}
`}
}

func oneStepPerKey(keys int) map[string]string {
	steps := make([]string, keys)
	for i := range steps {
		steps[i] = fmt.Sprintf(`{"op": "move", "from": "/input/k%d", "path": "/input/moved%[1]d"}`, i)
	}
	return map[string]string{
		"steps.json": "[" + strings.Join(steps, ",\n") + "]",
		"tap.hcl":    "resource \"terraform_data\" {\n  json_patch { file = \"steps.json\" }\n}\n",
	}
}

// planInBigRepo plans 20 resources in live/prod, which has 100 siblings, as has
// live. Each of those holds 1,000 files.
func planInBigRepo(b *bench) (contest, error) {
	for i := range 2000 {
		dir := filepath.Join(b.Dir, b.dir, "big", []string{".", "live"}[i%2], fmt.Sprint("d", i/20), fmt.Sprint("d", i%20))
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return contest{}, err
		}
		for f := range 100 {
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprint("f", f)), nil, 0o600); err != nil {
				return contest{}, err
			}
		}
	}
	return contest{subject: command{"big/live/prod", "tf plan"}, baseline: command{"empty/live/prod", "tf plan"}},
		errors.Join(b.lay("big/live/prod", tree{1, 20, 1}), b.lay("empty/live/prod", tree{1, 20, 1}))
}
