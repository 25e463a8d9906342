package engine

import (
	"slices"
	"strings"
)

// With returns env with each NAME=VALUE setting in place of any it had.
func With(env []string, settings ...string) []string {
	for _, setting := range settings {
		name, _, _ := strings.Cut(setting, "=")
		env = append(Without(env, name), setting)
	}
	return env
}

// Without returns env without the named variables.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(names, name)
	})
}
