package plugin

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is a protocol buffer split into its fields. Those that nobody looks
// at, such as the ones that a later protocol adds, are written back as they came.
type message []field

type field struct {
	id    protowire.Number
	kind  protowire.Type
	value []byte // as on the wire, without the tag
}

func parse(data []byte) (message, error) {
	var m message
	for len(data) > 0 {
		id, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return nil, fmt.Errorf("decoding a message of the provider protocol: %w", protowire.ParseError(size))
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		m = append(m, field{id, kind, data[tagSize:size]})
		data = data[size:]
	}
	return m, nil
}

func (m message) encode() []byte {
	var data []byte
	for _, f := range m {
		data = append(protowire.AppendTag(data, f.id, f.kind), f.value...)
	}
	return data
}

// all returns the values of a repeated string or message.
func (m message) all(id protowire.Number) [][]byte {
	var values [][]byte
	for _, f := range m {
		if f.id == id && f.kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(f.value) // parse has checked it
			values = append(values, value)
		}
	}
	return values
}

// bytes returns a string or a message, or nil if the field is absent.
func (m message) bytes(id protowire.Number) []byte {
	values := m.all(id)
	if len(values) == 0 {
		return nil
	}
	return values[len(values)-1]
}

// child returns a field that is a message. An absent one is empty.
func (m message) child(id protowire.Number) (message, error) { return parse(m.bytes(id)) }

// number returns an integer, an enumeration or a boolean.
func (m message) number(id protowire.Number) uint64 {
	var value uint64
	for _, f := range m {
		if f.id == id && f.kind == protowire.VarintType {
			value, _ = protowire.ConsumeVarint(f.value) // parse has checked it
		}
	}
	return value
}

// plus returns m with one more value of a repeated field.
func (m message) plus(id protowire.Number, value []byte) message {
	return append(slices.Clip(m), field{id, protowire.BytesType, protowire.AppendBytes(nil, value)})
}

// with returns m with a string or a message in place of the one that it had.
func (m message) with(id protowire.Number, value []byte) message {
	others := slices.DeleteFunc(slices.Clone(m), func(f field) bool { return f.id == id })
	return others.plus(id, value)
}

func numberField(id protowire.Number, value uint64) field {
	return field{id, protowire.VarintType, protowire.AppendVarint(nil, value)}
}
