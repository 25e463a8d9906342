package tfconfig

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/internal/engine"
)

// encryptionVariable holds settings, in HCL or JSON, that OpenTofu merges over the encryption block.
const encryptionVariable = "TF_ENCRYPTION"

func (x *Index) encryptionBlocks() hcl.Blocks {
	var blocks hcl.Blocks
	for _, settings := range x.rootBlocks("terraform", "encryption") {
		blocks = append(blocks, Nested(settings.Body, "encryption")...)
	}
	return blocks
}

// EncryptPlans returns the setting under which OpenTofu encrypts a plan as it does
// state. It is empty if state is not encrypted, or if plans are already.
func (x *Index) EncryptPlans(env engine.Env) string {
	var method string // the last one that state is given
	plansEncrypted := false
	read := func(body hcl.Body, source func(hcl.Range) string) {
		plansEncrypted = plansEncrypted || len(Nested(body, "plan")) > 0
		for _, state := range Nested(body, "state") {
			if attr := Attribute(state.Body, "method"); attr != nil {
				method = source(attr.Expr.Range())
			}
		}
	}
	for _, block := range x.encryptionBlocks() {
		read(block.Body, x.source)
	}
	given := strings.TrimSpace(env.Get(encryptionVariable))
	isJSON := strings.HasPrefix(given, "{")
	name := "given"
	if isJSON {
		name += ".json"
	}
	body, diags := ParseFile(name, []byte(given))
	read(body, func(r hcl.Range) string { return string(r.SliceBytes([]byte(given))) })
	if method == "" || plansEncrypted || diags.HasErrors() {
		return ""
	}

	_ = json.Unmarshal([]byte(method), &method) // in JSON the reference is a string; in HCL this fails
	if !isJSON {
		return encryptionVariable + "=" + given + "\nplan {\nmethod = " + method + "\n}\n"
	}
	var settings map[string]json.RawMessage
	_ = json.Unmarshal([]byte(given), &settings) // it has parsed above
	settings["plan"], _ = json.Marshal(map[string]string{"method": method})
	merged, _ := json.Marshal(settings)
	return encryptionVariable + "=" + string(merged)
}
