package tfconfig

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/tapguard/tapguard/patcher"
)

// ParseFile parses a file by the syntax that its name implies.
func ParseFile(name string, text []byte) (hcl.Body, hcl.Diagnostics) {
	if strings.HasSuffix(name, ".json") {
		file, diags := json.Parse(text, name)
		return file.Body, diags
	}
	file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	return file.Body, diags
}

// mergeOrder returns the files with the override files last, as the engines merge them.
func mergeOrder(files []patcher.File) []patcher.File {
	var primary, overrides []patcher.File
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file.Name), ".json")
		if strings.HasSuffix("_"+strings.TrimSuffix(name, path.Ext(name)), "_override") {
			overrides = append(overrides, file)
		} else {
			primary = append(primary, file)
		}
	}
	return append(primary, overrides...)
}

// Nested returns the blocks of one type in body.
func Nested(body hcl.Body, blockType string, labels ...string) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: blockType, LabelNames: labels}}})
	return content.Blocks
}

// Attribute returns the named attribute of body, or nil.
func Attribute(body hcl.Body, name string) *hcl.Attribute {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
	return content.Attributes[name]
}

// Extent returns the range of a block's body.
func Extent(block *hcl.Block) hcl.Range {
	if body, ok := block.Body.(*hclsyntax.Body); ok {
		return body.Range()
	}
	return hcl.RangeOver(block.DefRange, block.Body.MissingItemRange()) // JSON: from brace to brace
}

// backendBlocks returns the root module's backend and cloud blocks, overrides last.
func (x *Index) backendBlocks() hcl.Blocks {
	var backends hcl.Blocks
	for _, settings := range x.rootBlocks("terraform", "terraform") {
		backends = slices.Concat(backends, Nested(settings.Body, "backend", "type"), Nested(settings.Body, "cloud"))
	}
	return backends
}

// ConfiguresState reports whether the root module has a backend, a cloud block or encryption.
func (x *Index) ConfiguresState() bool { return len(x.backendBlocks())+len(x.encryptionBlocks()) > 0 }

// RemoteBackend returns the root module's cloud block or "remote" backend, by
// which plans are made on another machine, or nil.
func (x *Index) RemoteBackend() *hcl.Block {
	if !x.rootMentions("cloud", "remote") {
		return nil
	}
	backends := x.backendBlocks()
	if len(backends) == 0 {
		return nil
	}
	last := backends[len(backends)-1] // an override replaces the ones before it
	if last.Type == "backend" && last.Labels[0] != "remote" {
		return nil
	}
	return last
}
