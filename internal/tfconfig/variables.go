package tfconfig

import (
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"

	"github.com/tapguard/tapguard/internal/engine"
)

// A Variable is the part of a root variable's declaration that a prompt depends on.
type Variable struct {
	Name, Description    string
	Sensitive, Ephemeral bool
	// Early is set if the engine needs the value before it can open a plan or
	// state: encryption depends on it, or it is declared const.
	Early    bool
	optional bool
}

// MayNeedVariablesAgain reports, without parsing, whether the root module could
// declare a variable that a saved plan does not carry.
func (x *Index) MayNeedVariablesAgain(env engine.Env) bool {
	return x.rootMentions("ephemeral", "encryption", "const") || env.Get(encryptionVariable) != ""
}

// Variables returns the root module's variables by name.
func (x *Index) Variables(env engine.Env) map[string]Variable {
	forEncryption := x.encryptionReferences(env)
	declared := map[string]Variable{}
	for _, block := range x.rootBlocks("variable", "variable") {
		name := block.Labels[0]
		v := declared[name] // an override file may add to it
		v.Name = name
		v.optional = v.optional || Attribute(block.Body, "default") != nil
		decodeArgument(block.Body, "description", &v.Description)
		decodeArgument(block.Body, "sensitive", &v.Sensitive)
		decodeArgument(block.Body, "ephemeral", &v.Ephemeral)
		decodeArgument(block.Body, "const", &v.Early)
		v.Early = v.Early || forEncryption["var."+name]
		declared[name] = v
	}
	return declared
}

func decodeArgument[T bool | string](body hcl.Body, name string, into *T) {
	if attr := Attribute(body, name); attr != nil {
		_ = gohcl.DecodeExpression(attr.Expr, nil, into) // the engine reports a bad one
	}
}

var namedValue = regexp.MustCompile(`\b(?:var|local)\.[\w\x{80}-\x{10FFFF}-]+`)

// encryptionReferences returns the "var.NAME" and "local.NAME" that encryption depends on.
// Encryption blocks have no fixed shape, so their text is searched. A false match is harmless:
// tf then asks for a variable that the engine would have asked for.
func (x *Index) encryptionReferences(env engine.Env) map[string]bool {
	texts := []string{env.Get(encryptionVariable)}
	for _, block := range x.encryptionBlocks() {
		texts = append(texts, x.source(Extent(block)))
	}
	locals := map[string]string{}
	for _, block := range x.rootBlocks("locals", "locals") {
		attrs, _ := block.Body.JustAttributes()
		for name, attr := range attrs {
			locals["local."+name] = x.source(attr.Expr.Range())
		}
	}

	found := map[string]bool{}
	for i := 0; i < len(texts); i++ { // texts grows
		for _, name := range namedValue.FindAllString(texts[i], -1) {
			if !found[name] {
				found[name] = true
				texts = append(texts, locals[name])
			}
		}
	}
	return found
}
