package text

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// A member is a property or an element on the way from the top of a JSON file to
// the body of a block. Its extent includes a property's key, and no comma.
type member struct {
	Extent
	parent   *member // nil for the whole file
	children []*member
}

func (d *Document) findJSON() hcl.Diagnostics {
	if diags := d.Check(); diags != nil {
		return diags
	}
	if strings.HasPrefix(d.text, ByteOrderMark) {
		return d.ErrorAt(0, "Unsupported text encoding", "The engine reads no JSON file that starts with a byte order mark. Save it as plain UTF-8.")
	}
	if diags := d.CheckJSON(); diags != nil {
		return diags
	}
	o := jsonOutliner{doc: d, dec: json.NewDecoder(strings.NewReader(d.text))}
	if err := o.readValue(&member{}, nil); err != nil {
		return d.ErrorAt(0, "Invalid JSON", err.Error())
	}
	return nil
}

// A jsonOutliner finds blocks in JSON, where a block's kind and each of its labels
// are a level of objects. At each level an array of objects may stand for an object.
type jsonOutliner struct {
	doc *Document
	dec *json.Decoder
}

// nextStart returns the offset of the next key or value.
func (o jsonOutliner) nextStart() int {
	rest := strings.TrimLeft(o.doc.text[o.dec.InputOffset():], " \t\r\n:,")
	return len(o.doc.text) - len(rest)
}

// readValue reads the value of m, which stands under header: a block's kind and
// its first labels.
func (o jsonOutliner) readValue(m *member, header []string) error {
	if len(header) == 3 && header[0] == "check" {
		header = header[2:] // a block within a check block
	}
	start := o.nextStart()
	isObject, isArray := o.doc.text[start] == '{', o.doc.text[start] == '['
	labels, known := 0, true
	if len(header) > 0 {
		labels, known = labelCounts[header[0]]
	}
	isBody := known && isObject && len(header) > labels
	mayHoldBlocks := known && (isObject || isArray) && (!isBody || header[0] == "check")

	var err error
	if mayHoldBlocks {
		err = o.readMembers(m, header, isObject)
	} else {
		err = o.dec.Decode(new(json.RawMessage))
	}
	m.End = int(o.dec.InputOffset())
	if isBody {
		b := &Block{Doc: o.doc, Kind: header[0], Labels: header[1:], Extent: Extent{start, m.End}, member: m}
		o.doc.Blocks = append(o.doc.Blocks, b)
	}
	return err
}

// readMembers reads an object or an array, with its brackets.
func (o jsonOutliner) readMembers(parent *member, header []string, isObject bool) error {
	if _, err := o.dec.Token(); err != nil {
		return err
	}
	for o.dec.More() {
		m := &member{Extent: Extent{Start: o.nextStart()}, parent: parent}
		parent.children = append(parent.children, m)
		inner := header
		if isObject {
			key, err := o.dec.Token()
			if err != nil {
				return err
			}
			name, _ := key.(string)
			inner = append(slices.Clip(header), name)
		}
		if err := o.readValue(m, inner); err != nil {
			return err
		}
	}
	_, err := o.dec.Token()
	return err
}
