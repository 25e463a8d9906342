package plugin

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

// FuzzFrames reads any bytes as a stream of frames, and each message as every kind
// that the host decodes. A stream ends cleanly only after a whole frame, and what
// the host writes back has the fields that it did not mean to change.
func FuzzFrames(f *testing.F) {
	tagged := withSource("tag")
	request := message{}.plus(requestType, []byte("uds_package")).
		plus(requestPlanned, dynamicValue(f, tagged)).
		plus(requestConfig, dynamicValue(f, tagged))
	block := message{}.
		plus(blockAttributes, attribute("source", `"string"`)).
		plus(blockBlocks, nestedBlockOf("component", nestingSet, attribute("name", `["list","string"]`)))
	schema := message{}.plus(schemaProvider, message{}.plus(schemaBlock, block.encode()).encode())

	f.Add(append(framed(request.encode()), framed(schema.encode())...))
	f.Add(framed(request.encode())[:prefixSize])
	f.Add([]byte("\x00\xff\xff\xff\xff"))

	f.Fuzz(func(t *testing.T, stream []byte) {
		reader := bytes.NewReader(stream)
		var whole []byte
		for {
			data, err := ReadMessage(reader)
			if err != nil {
				if errors.Is(err, io.EOF) != bytes.Equal(whole, stream) {
					t.Fatalf("%d of %d bytes were whole frames, and the error is %v", len(whole), len(stream), err)
				}
				return
			}
			whole = append(whole, framed(data)...)
			decodeAsEachKind(t, data)
		}
	})
}

func decodeAsEachKind(t *testing.T, data []byte) {
	t.Helper()
	if schema, err := ParseSchema(data); err == nil {
		_, _ = schema.ProviderType() // it may fail, but not panic
	}
	request, err := ParseApplyRequest(data)
	if err != nil {
		return
	}

	resource := withSource("tag").Type()
	pinned, err := request.Replacing(resource, "source", "tag", "digest")
	if err != nil {
		return
	}
	sent, err := ParseApplyRequest(pinned.Encode())
	if err != nil {
		t.Fatal("the host's own message cannot be read:", err)
	}
	if sent.TypeName() != request.TypeName() || !bytes.Equal(sent.fields.bytes(requestPrior), request.fields.bytes(requestPrior)) {
		t.Error("pinning the source changed the type or the prior state")
	}
	planned, err := sent.Planned(resource)
	if err != nil || planned.RawEquals(withSource("tag")) {
		t.Errorf("the provider would get %#v, %v", planned, err)
	}
}
