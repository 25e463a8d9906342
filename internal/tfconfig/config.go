package tfconfig

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/unreleased"
	"github.com/tapguard/tapguard/patcher"
)

// A Config is a working directory's configuration, before and after its rules.
type Config struct {
	Dir       string // absolute working directory
	RuleFiles []patcher.File
	Original  []patcher.Module  // as on disk, the root first
	Modules   []patcher.Module  // with the rules applied, and with the Copies
	Patched   []patcher.Patched // only the files that changed
	Blocks    int               // how many blocks the rules changed
	Copies    []Copy

	// OriginalIndex looks things up in Original, and Index in Modules. A file that is the same in
	// both is parsed only once.
	OriginalIndex, Index *Index

	// RuleFaults are the errors that say a rule file cannot be read or is malformed. They do not
	// depend on the configuration, on environment variables or on JSON patches.
	RuleFaults hcl.Diagnostics

	patches []patcher.File          // what json_patch operations read
	onDisk  map[string]patcher.File // by the name of a file in Modules
	rules   *patcher.Rules
	// switches has the rules with a condition on the environment.
	switches map[ruleLine]unreleased.Switch
}

// TofuFiles reports whether the engine reads .tofu files. Finding out can start
// a process, so it is called only for a module that has such a file.
type TofuFiles func() (bool, error)

// Load reads the modules of the rules' directory, and applies the rules. The Config
// is never nil, so that [Config.Sources] can render the diagnostics.
func Load(r Rules, tofu TofuFiles) (*Config, hcl.Diagnostics) {
	tree := readTree(r.dir, tofu)
	if r.ForTests && len(r.Files) > 0 {
		tree.visitTestModules()
	}
	c := &Config{Dir: r.dir.Path, RuleFiles: r.Files, Original: tree.modules, Modules: tree.modules, onDisk: map[string]patcher.File{}}
	c.OriginalIndex = NewIndex(c.Original)
	c.Index = c.OriginalIndex

	diags := c.applyRules(r, tree)
	if len(c.Patched) > 0 {
		c.Index = c.OriginalIndex.with(c.Modules)
	}
	return c, diags
}

// NoRules returns an empty set of rules, for loading the configuration in dir unpatched.
func NoRules(dir Dir) Rules { return Rules{dir: dir} }

func (c *Config) applyRules(r Rules, tree *tree) hcl.Diagnostics {
	diags := slices.Concat(r.Diags, tree.diags)
	if r.Diags.HasErrors() || len(r.Files) == 0 {
		c.RuleFaults = r.Diags
		return diags
	}

	inputs := patcher.Inputs{
		LookupEnv:       r.dir.Env.Lookup,
		ReadFile:        c.readPatch,
		Workspace:       r.dir.Workspace,
		InstalledSource: tree.installedSource,
	}
	c.switches = map[ruleLine]unreleased.Switch{}
	*unreleased.Of(&inputs) = unreleased.Options{Switched: c.noteSwitch, MaxLeftOut: maxLeftOut}
	if r.Schemas != nil {
		inputs.InSchema = r.Schemas(c.OriginalIndex)
	}
	rules, parsing := patcher.Parse(r.Files, inputs)
	c.RuleFaults = slices.DeleteFunc(slices.Clone(parsing), isNoRuleFault)
	diags = diags.Extend(parsing)
	if diags.HasErrors() {
		return diags
	}

	parts := rules.Split(c.Original)
	result, applying := rules.Apply(parts)
	diags = diags.Extend(tree.missing).Extend(applying)
	if diags.HasErrors() {
		return diags
	}
	c.rules = rules
	c.Blocks = result.Blocks
	c.arrange(parts, result.Files, tree)
	return diags
}

// maxLeftOut is how many blocks an explanation lists as left out by one rule. Without
// a limit, a rule for each of 1,000 module calls would give a million lines.
const maxLeftOut = 50

// Explain tells what each rule did. It is empty if they could not be applied.
func (c *Config) Explain() []patcher.Explanation {
	if c.rules == nil {
		return nil
	}
	explanations, _ := c.rules.Explain(c.rules.Split(c.Original)) // Load has returned the same diagnostics
	return explanations
}

// isNoRuleFault picks out warnings, and the errors about what a rule takes from outside its file.
func isNoRuleFault(d *hcl.Diagnostic) bool {
	return d.Severity != hcl.DiagError || d.Extra == unreleased.MissingInput{}
}

func (c *Config) readPatch(name string) ([]byte, error) {
	f, err := readFile(c.Dir, name, maxRuleSize)
	if err == nil {
		c.patches = append(c.patches, f)
	}
	return f.Text, err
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
