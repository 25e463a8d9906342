package patcher

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

func (d *document) findJSON() hcl.Diagnostics {
	if diags := d.Check(); diags != nil {
		return diags
	}
	if strings.HasPrefix(d.text, byteOrderMark) {
		return d.errorAt(0, "Unsupported text encoding", "The engine reads no JSON file that starts with a byte order mark. Save it as plain UTF-8.")
	}
	if diags := d.checkJSON(); diags != nil {
		return diags
	}
	if err := d.jsonLevel(json.NewDecoder(strings.NewReader(d.text)), nil); err != nil {
		return d.errorAt(0, "Invalid JSON", err.Error())
	}
	return nil
}

func (f File) checkJSON() hcl.Diagnostics {
	if json.Valid(f.Text) {
		return nil
	}
	err, offset := json.Unmarshal(f.Text, new(json.RawMessage)), 0
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = max(int(syntax.Offset)-1, 0)
	}
	return f.errorAt(offset, "Invalid JSON", "The file is not JSON: "+err.Error()+".")
}

// jsonLevel reads the value that stands under header, a block's kind and first
// labels. At each level an array of objects may stand for an object.
func (d *document) jsonLevel(dec *json.Decoder, header []string) error {
	rest := strings.TrimLeft(d.text[dec.InputOffset():], " \t\r\n:,")
	start := len(d.text) - len(rest)
	labels, known := 0, true
	if len(header) > 0 {
		labels, known = labelCounts[header[0]]
	}
	switch {
	case len(header) > 0 && header[0] == "check" && len(header) <= 2:
		labels, known = 2, true // its name, then the kind of a block within
	case len(header) == 3 && header[0] == "check":
		return d.jsonLevel(dec, header[2:])
	}
	isObject, isArray := rest[0] == '{', rest[0] == '['
	if isBody := isObject && len(header) > labels; isBody || !known || !isObject && !isArray {
		err := dec.Decode(new(json.RawMessage))
		if isBody && known {
			d.blocks = append(d.blocks, &block{doc: d, kind: header[0], labels: header[1:], start: start, end: int(dec.InputOffset())})
		}
		return err
	}
	_, err := dec.Token()
	for err == nil && dec.More() {
		inner := header
		if isObject {
			var key json.Token
			if key, err = dec.Token(); err != nil {
				return err
			}
			name, _ := key.(string)
			inner = append(slices.Clip(header), name)
		}
		err = d.jsonLevel(dec, inner)
	}
	if err == nil {
		_, err = dec.Token()
	}
	return err
}
