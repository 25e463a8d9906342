package tfconfig

import (
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher"
)

// A Config is a working directory's configuration, before and after its rules.
type Config struct {
	Dir       string // absolute working directory
	RuleFiles []patcher.File
	Original  []patcher.Module  // as on disk, the root first
	Modules   []patcher.Module  // with the rules applied
	Patched   []patcher.Patched // only the files that changed
	Blocks    int               // how many blocks the rules changed

	patches []patcher.File // what json_patch operations read
}

// Load reads the modules of the rules' directory, and applies the rules. With tofu
// it chooses files as OpenTofu does, otherwise as Terraform does. The Config is
// never nil, so that [Config.Sources] can render the diagnostics.
func Load(r Rules, tofu bool) (*Config, hcl.Diagnostics) {
	tree := readTree(r.dir, tofu)
	c := &Config{Dir: r.dir, RuleFiles: r.Files, Original: tree.modules, Modules: tree.modules}
	diags := slices.Concat(r.Diags, tree.diags)
	if diags.HasErrors() || len(c.RuleFiles) == 0 {
		return c, diags
	}

	rules, more := patcher.Parse(c.RuleFiles, patcher.Inputs{LookupEnv: os.LookupEnv, ReadFile: c.readPatch})
	if diags = diags.Extend(more); diags.HasErrors() {
		return c, diags
	}
	result, more := rules.Apply(c.Original)
	if diags = diags.Extend(tree.missing).Extend(more); diags.HasErrors() {
		return c, diags
	}
	c.Patched, c.Blocks, c.Modules = result.Files, result.Blocks, withPatches(c.Original, result.Files)
	return c, diags
}

func (c *Config) readPatch(name string) ([]byte, error) {
	f, err := readFile(c.Dir, name, maxRuleSize)
	if err == nil {
		c.patches = append(c.patches, f)
	}
	return f.Text, err
}

func withPatches(modules []patcher.Module, patched []patcher.Patched) []patcher.Module {
	texts := make(map[string][]byte, len(patched))
	for _, p := range patched {
		texts[p.Name] = p.Text
	}
	modules = slices.Clone(modules)
	for i := range modules {
		modules[i].Files = slices.Clone(modules[i].Files)
		for j, f := range modules[i].Files {
			if text, ok := texts[f.Name]; ok {
				modules[i].Files[j].Text = text
			}
		}
	}
	return modules
}

// Sources returns the files as they are on disk, for [hcl.NewDiagnosticTextWriter].
// They carry their bytes and no parsed body.
func (c *Config) Sources() map[string]*hcl.File {
	files := slices.Concat(c.RuleFiles, c.patches)
	for _, m := range c.Original {
		files = append(files, m.Files...)
	}
	sources := make(map[string]*hcl.File, len(files))
	for _, f := range files {
		sources[f.Name] = &hcl.File{Bytes: f.Text}
	}
	return sources
}

// Origin traces a line that the engine or a guard names back to the user's own
// file. If a rule wrote the line, rule is the operation that did, and
// originalLine is where in the user's file it applied.
func (c *Config) Origin(file string, line int) (originalLine int, rule *hcl.Range) {
	for _, p := range c.Patched {
		if p.Name == file {
			return p.Origin(line)
		}
	}
	return line, nil
}
