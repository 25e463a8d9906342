package tfconfig

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tapguard/tapguard/patcher"
)

// A RuleDigest identifies one rule by its text.
type RuleDigest struct {
	Sum  string // SHA-256, in hexadecimal
	File string
	Line int
}

// RuleDigests returns a digest of each rule in files, in their order. Nothing is
// evaluated, so a job that lacks the rules' environment gets the same digests.
//
// A digest covers the words and symbols of one top-level block. It leaves out the file's name,
// comments and layout, the values of tap.env, and the files that json_patch reads. tap and
// guard blocks have no digest. Saved plans hold these digests, so the way that they are
// computed must not change.
func RuleDigests(files []patcher.File) ([]RuleDigest, hcl.Diagnostics) {
	var digests []RuleDigest
	for _, f := range files {
		text := bytes.ReplaceAll(f.Text, []byte("\r\n"), []byte("\n"))
		text = bytes.TrimPrefix(text, []byte("\uFEFF"))
		file, diags := hclsyntax.ParseConfig(text, f.Name, hcl.InitialPos)
		if diags.HasErrors() {
			return nil, diags
		}
		for _, block := range file.Body.(*hclsyntax.Body).Blocks {
			if block.Type == "tap" || block.Type == "guard" {
				continue
			}
			at := block.Range()
			digests = append(digests, RuleDigest{Sum: digestOf(at.SliceBytes(text)), File: f.Name, Line: at.Start.Line})
		}
	}
	return digests, nil
}

// digestOf hashes the tokens of a block that has been parsed without error. A run
// of commas and line ends between two items counts as one separator.
func digestOf(block []byte) string {
	tokens, _ := hclsyntax.LexConfig(block, "", hcl.InitialPos)
	hash := sha256.New()
	var brackets []hclsyntax.TokenType // those that are open
	previous := hclsyntax.TokenNil
	separated := false

	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenComma:
			separated = true
			continue
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			// Only between braces does a line end separate anything.
			inBraces := len(brackets) > 0 && brackets[len(brackets)-1] == hclsyntax.TokenOBrace
			separated = separated || inBraces && bytes.HasSuffix(token.Bytes, []byte("\n"))
			continue
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen:
			brackets = append(brackets, token.Type)
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen:
			brackets = brackets[:len(brackets)-1]
			separated = false
		default:
		}
		if separated && previous != hclsyntax.TokenOBrace {
			fmt.Fprint(hash, ",")
		}
		fmt.Fprintf(hash, "%d:%s", len(token.Bytes), token.Bytes)
		previous = token.Type
		separated = false
	}
	return hex.EncodeToString(hash.Sum(nil))
}
