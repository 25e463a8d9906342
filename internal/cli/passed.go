package cli

import "flag"

// passedFlags declares those flags of one of tf's commands that are meant for the engine.
type passedFlags struct {
	flags *flag.FlagSet
	args  *[]string // where they are collected
}

// passVariables declares -var and -var-file, without which an encrypted plan or state may not open.
func passVariables(flags *flag.FlagSet, args *[]string) passedFlags {
	p := passedFlags{flags, args}
	p.value("var", "set a variable, as `NAME=VALUE`")
	p.value("var-file", "load variables from `FILE`")
	return p
}

func (p passedFlags) value(name, usage string) { p.flags.Func(name, usage, p.collect(name)) }

func (p passedFlags) boolean(name, usage string) { p.flags.BoolFunc(name, usage, p.collect(name)) }

func (p passedFlags) collect(name string) func(string) error {
	return func(value string) error {
		*p.args = append(*p.args, "-"+name+"="+value)
		return nil
	}
}
