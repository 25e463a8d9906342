// Package unreleased holds what tf asks of patcher beyond its released API, which must not grow.
//
// patcher.Inputs embeds a [Slot] under a private name. Other programs cannot
// reach it, because they cannot import this package.
package unreleased

import "github.com/hashicorp/hcl/v2"

// Options are the extra inputs of patcher.Parse. The zero value gives the released behaviour.
type Options struct {
	// Switched, if set, is called by Parse for each rule that has a condition on the environment.
	Switched func(rule hcl.Range, to Switch)

	// MaxLeftOut, if set, bounds how many blocks Explain lists as left out by one rule.
	// Past it, one Outcome without an address stands for all of them.
	MaxLeftOut int
}

// A Switch is what the environment makes of a rule that has a condition on it.
type Switch int

// The positions of a switch.
const (
	Off         Switch = iota + 1 // a condition is false
	On                            // all conditions hold, and their variables are set
	OnByDefault                   // all conditions hold, but one of them because its variable is not set
)

// MissingInput is the Extra of an error of patcher.Parse that is no fault of the rule
// file: an environment variable or a JSON patch that a rule needs is not there.
type MissingInput struct{}

// A Slot carries Options.
type Slot struct{ held Options }

func (s *Slot) options() *Options { return &s.held }

// Of returns the options in a *patcher.Inputs.
func Of(inputs interface{ options() *Options }) *Options { return inputs.options() }
