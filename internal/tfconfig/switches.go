package tfconfig

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/unreleased"
)

// A ruleLine is where a rule starts.
type ruleLine struct {
	file string
	line int
}

func (c *Config) noteSwitch(rule hcl.Range, to unreleased.Switch) {
	c.switches[ruleLine{rule.Filename, rule.Start.Line}] = to
}

// HasRulesOff reports whether a when { env } condition switches any rule off.
func (c *Config) HasRulesOff() bool {
	return slices.Contains(slices.Collect(maps.Values(c.switches)), unreleased.Off)
}

// RulesOff returns the digests of the rules that a when { env } condition switches off.
func (c *Config) RulesOff() []string { return c.rulesSwitched(unreleased.Off) }

// RulesOn returns the digests of the rules that variables switch on. It leaves out a
// rule that is on because a variable is not set: the job that applies a plan need not
// have the environment of the job that made it.
func (c *Config) RulesOn() []string { return c.rulesSwitched(unreleased.On) }

func (c *Config) rulesSwitched(to unreleased.Switch) []string {
	if len(c.switches) == 0 {
		return nil
	}
	digests, _ := RuleDigests(c.RuleFiles) // Load has returned the same diagnostics.
	var sums []string
	for _, d := range digests {
		if c.switches[ruleLine{d.File, d.Line}] == to {
			sums = append(sums, d.Sum)
		}
	}
	return sums
}
