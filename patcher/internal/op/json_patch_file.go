package op

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/hashicorp/hcl/v2"

	"github.com/tapguard/tapguard/patcher/internal/text"
	"github.com/tapguard/tapguard/patcher/internal/tree"
)

const maxPatchSteps = 5000

// A JSONPatch is a file of RFC 6902 operations, which are called steps here.
type JSONPatch struct {
	steps []step
	data  *dataPatch // nil unless the steps suit the library
}

type step struct {
	decoded    jsonpatch.Operation
	op         string
	path, from tree.Path
	value      string // JSON
}

// ParseJSONPatch reads a patch file.
func ParseJSONPatch(f text.File) (*JSONPatch, hcl.Diagnostics) {
	const summary = "Invalid JSON patch"
	if diags := f.CheckRuleInput(); diags != nil {
		return nil, diags
	}
	if rest, marked := bytes.CutPrefix(f.Text, []byte(text.ByteOrderMark)); marked {
		f.Text = append([]byte("   "), rest...) // blanks keep the offsets right
	}
	if diags := f.CheckJSON(); diags != nil {
		return nil, diags
	}
	var sources []json.RawMessage
	if err := json.Unmarshal(f.Text, &sources); err != nil || sources == nil {
		return nil, text.Refusal(summary, f.Name+" must hold an array of operations.")
	}
	if len(sources) > maxPatchSteps {
		return nil, text.Refusal(summary, fmt.Sprintf("%s has more operations than the limit of %d.", f.Name, maxPatchSteps))
	}

	steps := make([]step, len(sources))
	offset := 0
	for i, source := range sources {
		offset += bytes.Index(f.Text[offset:], source)
		s, err := decodeStep(source)
		if err != nil {
			return nil, f.ErrorAt(offset, summary, fmt.Sprintf("Operation %d is not valid: %s.", i+1, err))
		}
		steps[i] = s
		offset += len(source)
	}
	return &JSONPatch{steps: steps, data: asDataPatch(steps)}, nil
}

// decodeStep decodes one step on its own, so that an error can point at it.
func decodeStep(source []byte) (step, error) {
	patch, err := jsonpatch.DecodePatch(slices.Concat([]byte("["), source, []byte("]")))
	if err != nil {
		// The library's own message quotes the operation, with its value.
		return step{}, errors.New(`it takes "op" (add, remove, replace, move, copy or test), "path", and the "value" or "from" that the op needs`)
	}
	s := step{decoded: patch[0], op: patch[0].Kind(), value: "null"}

	value, hasValue := s.decoded["value"]
	if !hasValue && s.op == "test" {
		return s, errors.New(`it has no "value"`)
	}
	if value != nil {
		s.value = string(*value)
	}

	// DecodePatch has checked that the paths which the op needs are there.
	path, _ := s.decoded.Path()
	s.path, err = tree.ParsePath(path, tree.ExactSyntax)
	if err == nil && (s.op == "move" || s.op == "copy") {
		from, _ := s.decoded.From()
		s.from, err = tree.ParsePath(from, tree.ExactSyntax)
	}
	return s, err
}
