package patcher

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/hashicorp/hcl/v2"
)

// A patchStep is one operation of a JSON patch.
type patchStep struct {
	op         string
	path, from []segment
	value      string // JSON
}

func parseJSONPatch(f File) ([]patchStep, hcl.Diagnostics) {
	const summary = "Invalid JSON patch"
	diags := f.checkRuleInput()
	if diags != nil {
		return nil, diags
	}
	if bytes.HasPrefix(f.Text, []byte(byteOrderMark)) { // blanks keep the offsets right
		f.Text = append([]byte("   "), f.Text[len(byteOrderMark):]...)
	}
	if diags = f.checkJSON(); diags != nil {
		return nil, diags
	}
	if !bytes.HasPrefix(bytes.TrimSpace(f.Text), []byte("[")) {
		return nil, f.errorAt(-1, summary, f.Name+" must hold an array of operations.")
	}
	var operations []json.RawMessage
	if err := json.Unmarshal(f.Text, &operations); err != nil || len(operations) > maxPatchSteps {
		return nil, f.errorAt(-1, summary, fmt.Sprintf("%s has more operations than the limit of %d.", f.Name, maxPatchSteps))
	}
	steps, offset := make([]patchStep, len(operations)), 0
	for i, text := range operations {
		offset += bytes.Index(f.Text[offset:], text)
		var err error
		if steps[i], err = parseStep(text); err != nil {
			return nil, f.errorAt(offset, summary, fmt.Sprintf("Operation %d is not valid: %s.", i+1, err))
		}
		offset += len(text)
	}
	return steps, nil
}

func parseStep(text []byte) (patchStep, error) {
	decoded, err := jsonpatch.DecodePatch(slices.Concat([]byte("["), text, []byte("]")))
	if err != nil {
		// The library's own message quotes the operation, with its value.
		return patchStep{}, errors.New(`it takes "op" (add, remove, replace, move, copy or test), "path", and the "value" or "from" that the op needs`)
	}
	operation := decoded[0]
	step := patchStep{op: operation.Kind(), value: "null"}
	if value, ok := operation["value"]; value != nil {
		step.value = string(*value)
	} else if !ok && step.op == "test" {
		return step, errors.New(`it has no "value"`)
	}
	path, _ := operation.Path() // DecodePatch has checked both
	from, _ := operation.From()
	if step.path, err = parsePath(path, exactSyntax); err == nil && (step.op == "move" || step.op == "copy") {
		step.from, err = parsePath(from, exactSyntax)
	}
	return step, err
}
