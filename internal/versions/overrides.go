package versions

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	hcl1 "github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/token"

	"github.com/tapguard/tapguard/internal/engine"
)

// reattached lists the providers in TF_REATTACH_PROVIDERS. The engine reports a bad value.
func reattached(env engine.Env, tofu bool) []string {
	var entries map[string]json.RawMessage
	_ = json.Unmarshal([]byte(env.Get("TF_REATTACH_PROVIDERS")), &entries)
	var addresses []string
	for source := range entries {
		addresses = append(addresses, fullAddress(source, tofu))
	}
	return addresses
}

// devOverrides returns the directory of each provider under dev_overrides. What
// cannot be read overrides nothing, as the engine then ignores it too.
func devOverrides(env engine.Env, tofu bool) map[string]string {
	directories := map[string]string{}
	for _, path := range cliConfigFiles(env, tofu) {
		text, _ := os.ReadFile(path)
		// The CLI configuration is in the older HCL, where keys may be quoted.
		if file, err := hcl1.ParseBytes(text); err == nil {
			for source, directory := range membersAt(file.Node, "provider_installation", "dev_overrides") {
				directories[fullAddress(source, tofu)] = directory
			}
		}
	}
	return directories
}

// membersAt returns the members of the objects at path, with "" for a value that is no string. The
// parser joins nested JSON objects into items with several keys, and leaves arrays of objects as lists.
func membersAt(node ast.Node, path ...string) map[string]string {
	members := map[string]string{}
	switch node := node.(type) {
	case *ast.ObjectType:
		return membersAt(node.List, path...)
	case *ast.ListType:
		for _, element := range node.List {
			maps.Copy(members, membersAt(element, path...))
		}
	case *ast.ObjectList:
		for _, item := range node.Items {
			var names []string
			for _, key := range item.Keys {
				name, _ := key.Token.Value().(string)
				names = append(names, name)
			}
			switch n := min(len(names), len(path)); {
			case !slices.Equal(names[:n], path[:n]):
			case n < len(names):
				members[names[n]] = textOf(item.Val)
			default:
				maps.Copy(members, membersAt(item.Val, path[n:]...))
			}
		}
	}
	return members
}

func textOf(node ast.Node) string {
	literal, isLiteral := node.(*ast.LiteralType)
	if !isLiteral || literal.Token.Type != token.STRING {
		return ""
	}
	return literal.Token.Value().(string)
}

func fullAddress(source string, tofu bool) string {
	defaults := []string{"registry.terraform.io", "hashicorp"}
	if tofu {
		defaults[0] = "registry.opentofu.org"
	}
	parts := strings.Split(strings.ToLower(source), "/")
	return strings.Join(slices.Concat(defaults[:max(0, 3-len(parts))], parts), "/")
}

// cliConfigFiles lists the files that the engine reads its settings from.
func cliConfigFiles(env engine.Env, tofu bool) []string {
	if chosen := cmp.Or(env.Get("TF_CLI_CONFIG_FILE"), env.Get("TERRAFORM_CONFIG")); chosen != "" {
		return []string{chosen}
	}
	home := env.Get("HOME")
	files := []string{filepath.Join(home, ".terraformrc")}
	dirs := []string{filepath.Join(home, ".terraform.d")}
	if tofu {
		files = slices.Insert(files, 0, filepath.Join(home, ".tofurc"))
		if xdg := env.Get("XDG_CONFIG_HOME"); xdg != "" {
			files = append(files, filepath.Join(xdg, "opentofu", "tofurc"))
			dirs = append(dirs, filepath.Join(xdg, "opentofu"))
		}
	}
	paths := []string{firstPresent(files)}
	dir := firstPresent(dirs)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tfrc") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func firstPresent(paths []string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}
