package cli

import "flag"

// passedFlags collects the flags of one of tf's commands that are meant for the engine.
type passedFlags struct{ words []string }

// variableFlags declares -var and -var-file, without which an encrypted plan or state may not open.
func variableFlags(flags *flag.FlagSet) *passedFlags {
	p := &passedFlags{}
	p.pass(flags, "var", "set a variable, as `NAME=VALUE`")
	p.pass(flags, "var-file", "load variables from `FILE`")
	return p
}

func (p *passedFlags) pass(flags *flag.FlagSet, name, usage string) {
	flags.Func(name, usage, p.keep(name))
}

func (p *passedFlags) passBool(flags *flag.FlagSet, name, usage string) {
	flags.BoolFunc(name, usage, p.keep(name))
}

func (p *passedFlags) keep(name string) func(string) error {
	return func(value string) error {
		p.words = append(p.words, "-"+name+"="+value)
		return nil
	}
}
