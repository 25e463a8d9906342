// Package variables finds the root variables that the engine would ask for and
// that more than one of tf's steps needs, so that the user is asked only once.
package variables

import (
	"bytes"
	"os"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/patcher"
)

// A Variable is the part of a declaration that a prompt depends on.
type Variable struct {
	Name, Description    string
	Sensitive, Ephemeral bool
	// Unlocks is set if the encryption of state and plans depends on it.
	Unlocks  bool
	optional bool
}

// Any reports, without parsing, whether the root module could declare a
// variable that a saved plan does not carry.
func Any(root patcher.Module) bool {
	for _, file := range root.Files {
		if bytes.Contains(file.Text, []byte("ephemeral")) || bytes.Contains(file.Text, []byte("encryption")) {
			return true
		}
	}
	return os.Getenv("TF_ENCRYPTION") != ""
}

// Declared returns the root module's variables by name.
func Declared(root patcher.Module) map[string]Variable {
	unlocking := unlockers(root)
	declared := map[string]Variable{}
	for _, block := range tfconfig.Blocks(root, "variable", "variable", "name") {
		name := block.Labels[0]
		v := declared[name]
		v.Name, v.Unlocks = name, unlocking["var."+name]
		v.optional = v.optional || tfconfig.Attribute(block.Body, "default") != nil
		decode(block.Body, "description", &v.Description)
		decode(block.Body, "sensitive", &v.Sensitive)
		decode(block.Body, "ephemeral", &v.Ephemeral)
		declared[name] = v
	}
	return declared
}

func decode[T bool | string](body hcl.Body, name string, into *T) {
	if attr := tfconfig.Attribute(body, name); attr != nil {
		_ = gohcl.DecodeExpression(attr.Expr, nil, into) // the engine reports a bad one
	}
}

var reference = regexp.MustCompile(`\b(?:var|local)\.[\w\x{80}-\x{10FFFF}-]+`)

// unlockers returns the "var.NAME" and "local.NAME" that encryption depends on.
// Its blocks have no fixed shape, so their text is searched; a name too many
// only means that tf asks for it, where the engine would have.
func unlockers(root patcher.Module) map[string]bool {
	texts := map[string][]byte{}
	for _, file := range root.Files {
		texts[file.Name] = file.Text
	}
	pending := []string{os.Getenv("TF_ENCRYPTION")}
	for _, settings := range tfconfig.Blocks(root, "encryption", "terraform") {
		for _, block := range tfconfig.Nested(settings.Body, "encryption") {
			pending = append(pending, string(tfconfig.Extent(block).SliceBytes(texts[block.DefRange.Filename])))
		}
	}
	locals := map[string]string{}
	for _, block := range tfconfig.Blocks(root, "locals", "locals") {
		attrs, _ := block.Body.JustAttributes()
		for name, attr := range attrs {
			locals["local."+name] = string(attr.Expr.Range().SliceBytes(texts[attr.Range.Filename]))
		}
	}
	found := map[string]bool{}
	for i := 0; i < len(pending); i++ {
		for _, name := range reference.FindAllString(pending[i], -1) {
			if !found[name] {
				found[name] = true
				pending = append(pending, locals[name])
			}
		}
	}
	return found
}
