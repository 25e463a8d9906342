package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Flag is one option, in whichever spelling it was given.
type Flag struct {
	Name     string
	Value    string
	HasValue bool
	dashes   string // kept because the engines match -no-color and its like by exact text
}

// String spells the flag as a single argument.
func (f Flag) String() string {
	if f.HasValue {
		return f.dashes + f.Name + "=" + f.Value
	}
	return f.dashes + f.Name
}

// Flags are options in the order given; of a repeated one the last counts.
type Flags []Flag

// ParseFlags splits a command's arguments into flags and operands. A flag that tf
// does not know is taken to have no separate value.
func ParseFlags(args []string) (flags Flags, operands []string, err error) {
	return parse(args, routes)
}

// ParseShowFlags is Parse for "show", where -state and -config take no value.
func ParseShowFlags(args []string) (flags Flags, operands []string, err error) {
	valued := route{valued: true}
	return parse(args, map[string]route{"json": {}, "plan": valued, "module": valued, "var": valued, "var-file": valued})
}

func parse(args []string, routes map[string]route) (flags Flags, operands []string, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		// The engine lifts view flags out first, so they may follow operands.
		isOperand := operands != nil || arg == "-" || !isFlag(arg)
		if isOperand && !isView(arg) {
			operands = append(operands, arg)
			continue
		}
		if arg == "--" {
			operands = []string{}
			continue
		}
		flag := Flag{dashes: "-"}
		if strings.HasPrefix(arg, "--") {
			flag.dashes = "--"
		}
		flag.Name, flag.Value, flag.HasValue = strings.Cut(arg[len(flag.dashes):], "=")
		rule, known := routes[flag.Name]
		switch {
		case rule.valued && !flag.HasValue:
			i++
			if i == len(args) {
				return nil, nil, fmt.Errorf("flag needs an argument: -%s", flag.Name)
			}
			flag.Value, flag.HasValue = args[i], true
		case known && !rule.valued && flag.HasValue:
			if _, err := strconv.ParseBool(flag.Value); err != nil {
				return nil, nil, fmt.Errorf("invalid boolean value %q for -%s", flag.Value, flag.Name)
			}
		}
		flags = append(flags, flag)
	}
	return flags, operands, nil
}

func isView(arg string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(arg, "-"), "=")
	return isFlag(arg) && routes[name].view
}

// Value returns the flag's value, or "" if it is not given.
func (fs Flags) Value(name string) string {
	for _, f := range slices.Backward(fs) {
		if f.Name == name {
			return f.Value
		}
	}
	return ""
}

// On reports whether a boolean flag is given and true.
func (fs Flags) On(name string) bool { return fs.boolean(name, false) }

// Off reports whether a boolean flag is given and false.
func (fs Flags) Off(name string) bool { return !fs.boolean(name, true) }

func (fs Flags) boolean(name string, unset bool) bool {
	for _, f := range slices.Backward(fs) {
		if f.Name == name {
			on, _ := strconv.ParseBool(f.Value) // checked by Parse
			return on || !f.HasValue
		}
	}
	return unset
}

// Only returns the flags with one of the names.
func (fs Flags) Only(names ...string) Flags {
	return fs.where(func(f Flag) bool { return slices.Contains(names, f.Name) })
}

// Without returns the flags with none of the names.
func (fs Flags) Without(names ...string) Flags {
	return fs.where(func(f Flag) bool { return !slices.Contains(names, f.Name) })
}

// WithOn returns the flags followed by -name.
func (fs Flags) WithOn(name string) Flags {
	return append(slices.Clip(fs), Flag{Name: name, dashes: "-"})
}

// With returns the flags followed by -name=value.
func (fs Flags) With(name, value string) Flags {
	return append(slices.Clip(fs), Flag{Name: name, Value: value, HasValue: true, dashes: "-"})
}

func (fs Flags) where(keep func(Flag) bool) Flags {
	return slices.DeleteFunc(slices.Clone(fs), func(f Flag) bool { return !keep(f) })
}

// Line builds the arguments of one engine command. "--" precedes the
// operands, so that no flag, known or not, can swallow a plan file and turn
// the apply of a guarded plan into a fresh one.
func (fs Flags) Line(command string, operands ...string) []string {
	line := []string{command}
	for _, f := range fs {
		line = append(line, f.String())
	}
	if len(operands) > 0 {
		line = append(append(line, "--"), operands...)
	}
	return line
}
