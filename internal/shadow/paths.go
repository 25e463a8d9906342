package shadow

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/patcher"
)

// A pathFix rewrites the expressions that would give the shadow away. It adds
// no line, so the engine's line numbers stay true.
type pathFix struct {
	shadowDir, realDir string
	// logicalDir is the real directory as abspath spells it.
	logicalDir string
	// anchored lists the file functions that must read the real directory.
	anchored []string
	// moduleDir, if set, is the value that path.module must keep.
	moduleDir string
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func (p pathFix) apply(file patcher.File) ([]byte, bool) {
	text := file.Text
	if p.moduleDir != "" {
		text = tfconfig.KeepModulePath(file, p.moduleDir)
	}
	switch {
	case !p.concerns(text):
	case strings.HasSuffix(file.Name, ".json"):
		text = jsonString.ReplaceAllFunc(text, p.fixJSONString)
	default:
		tokens, _ := hclsyntax.LexConfig(text, file.Name, hcl.InitialPos) // the engine reports errors
		text = p.fix(text, tokens)
	}
	return text, !bytes.Equal(text, file.Text)
}

func (p pathFix) concerns(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return has("abspath") || slices.ContainsFunc(p.anchored, has)
}

func (p pathFix) fixJSONString(quoted []byte) []byte {
	var template string
	if !p.concerns(quoted) || json.Unmarshal(quoted, &template) != nil {
		return quoted
	}
	tokens, _ := hclsyntax.LexTemplate([]byte(template), "", hcl.InitialPos)
	fixed := string(p.fix([]byte(template), tokens))
	if fixed == template {
		return quoted
	}
	quoted, _ = json.Marshal(fixed) // a string always marshals
	return quoted
}

// anchor returns what ends a call of replace that, in the shadow and only there,
// puts dir before a path that matches relative. A saved plan that is applied
// elsewhere thus sees its new place, as it does without tf.
func (p pathFix) anchor(relative, dir string) string {
	return fmt.Sprintf(`, "/%s/", abspath(".") == %s ? %s : "$1")`,
		relative, quote(p.shadowDir), quote(strings.ReplaceAll(dir, "$", "$$")+"/$1"))
}

// anchorFor returns the anchor for the first argument of the call that starts at
// token i, or "" if that is no call that needs one.
func (p pathFix) anchorFor(tokens hclsyntax.Tokens, i int) string {
	name := string(tokens[i].Bytes)
	isCore := !spells(tokens, i-1, "::") || spells(tokens, i-2, "core") && !spells(tokens, i-3, "::")
	switch {
	case !spells(tokens, i, name, "(") || !isCore:
		return ""
	case name == "abspath":
		return p.anchor("^([^/]|$)", p.logicalDir)
	case slices.Contains(p.anchored, name):
		return p.anchor("^([^/~]|$)", p.realDir) // these take "~" for the home directory
	default:
		return ""
	}
}

// fix anchors paths at the real directory.
func (p pathFix) fix(src []byte, all hclsyntax.Tokens) []byte {
	var tokens hclsyntax.Tokens
	for _, token := range all {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			tokens = append(tokens, token)
		}
	}
	insertAfter := map[int]string{}
	var out []byte
	copied := 0
	for i, token := range tokens {
		if anchor := p.anchorFor(tokens, i); anchor != "" {
			if last, ok := endOfArgument(tokens, i+1); ok {
				insertAfter[i+1], insertAfter[last] = "replace(", anchor
			}
		}
		if text, ok := insertAfter[i]; ok {
			out = append(append(out, src[copied:token.Range.End.Byte]...), text...)
			copied = token.Range.End.Byte
		}
	}
	return append(out, src[copied:]...)
}

// endOfArgument returns the last token of the first argument in the parentheses
// that open at the given token. An expanded list cannot be wrapped.
func endOfArgument(tokens hclsyntax.Tokens, open int) (int, bool) {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace, hclsyntax.TokenTemplateSeqEnd:
			depth--
		default:
		}
		if depth > 1 || depth == 1 && tokens[i].Type != hclsyntax.TokenComma {
			continue
		}
		last := i - 1
		// A heredoc ends with its line, so nothing can follow it there.
		return last, last > open && tokens[last].Type != hclsyntax.TokenEllipsis && tokens[last].Type != hclsyntax.TokenCHeredoc
	}
	return 0, false
}

// spells reports whether the tokens from i on are the given pieces of code, as
// opposed to text in a string.
func spells(tokens hclsyntax.Tokens, i int, words ...string) bool {
	if i < 0 || i+len(words) > len(tokens) {
		return false
	}
	for n, word := range words {
		token := tokens[i+n]
		if string(token.Bytes) != word || token.Type == hclsyntax.TokenQuotedLit || token.Type == hclsyntax.TokenStringLit {
			return false
		}
	}
	return true
}

func quote(s string) []byte { return hclwrite.TokensForValue(cty.StringVal(s)).Bytes() }
