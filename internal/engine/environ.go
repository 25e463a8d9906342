package engine

import (
	"slices"
	"strings"
)

// An Env is an environment, as NAME=VALUE settings. Its methods never change it.
type Env []string

// Lookup returns a variable's value, and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for _, setting := range e {
		if own, value, _ := strings.Cut(setting, "="); own == name {
			return value, true
		}
	}
	return "", false
}

// Get returns a variable's value, or "" if it is not set.
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// With returns the environment with each setting in place of any of that name.
func (e Env) With(settings ...string) Env {
	for _, setting := range settings {
		e = append(e.Without(nameOf(setting)), setting)
	}
	return e
}

// Without returns the environment without the named variables.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(setting string) bool {
		return slices.Contains(names, nameOf(setting))
	})
}

func nameOf(setting string) string {
	name, _, _ := strings.Cut(setting, "=")
	return name
}
