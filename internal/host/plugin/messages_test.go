package plugin

import (
	"bytes"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
)

func attribute(name, typeJSON string) []byte {
	return message{}.plus(attributeName, []byte(name)).plus(attributeType, []byte(typeJSON)).encode()
}

func nestedBlockOf(name string, nesting uint64, attribute []byte) []byte {
	block := message{}.plus(blockAttributes, attribute).encode()
	return message{numberField(nestedMode, nesting)}.plus(nestedName, []byte(name)).plus(nestedBlock, block).encode()
}

func TestResourceType(t *testing.T) {
	object := message{numberField(objectNesting, nestingSet)}.plus(objectAttributes, attribute("n", `"number"`))
	block := message{}.
		plus(blockAttributes, attribute("tags", `["map","string"]`)).
		plus(blockAttributes, message{}.plus(attributeName, []byte("vars")).plus(attributeObject, object.encode()).encode()).
		plus(blockBlocks, nestedBlockOf("single", 1, attribute("n", `"number"`))).
		plus(blockBlocks, nestedBlockOf("list", nestingList, attribute("n", `"number"`))).
		plus(blockBlocks, nestedBlockOf("mixed", nestingList, attribute("n", `"dynamic"`)))
	entry := message{}.plus(entryKey, []byte("thing")).plus(entryValue, message{}.plus(schemaBlock, block.encode()).encode())
	schema := Schema{message{}.plus(schemaResources, entry.encode())}

	n := cty.Object(map[string]cty.Type{"n": cty.Number})
	want := cty.Object(map[string]cty.Type{
		"tags": cty.Map(cty.String), "vars": cty.Set(n), "single": n, "list": cty.List(n), "mixed": cty.DynamicPseudoType,
	})
	if got, err := schema.ResourceType("thing"); err != nil || !got.Equals(want) {
		t.Errorf("got %#v, %v", got, err)
	}
	if _, err := schema.ResourceType("other"); err == nil {
		t.Error("found a resource that is not there")
	}
	if schema.Keepable() {
		t.Error("a provider that must be asked for its schema would not be")
	}
}

func dynamicValue(t testing.TB, value cty.Value) []byte {
	t.Helper()
	packed, err := msgpack.Marshal(value, value.Type())
	if err != nil {
		t.Fatal(err)
	}
	return message{}.plus(valueMsgpack, packed).encode()
}

func withSource(source string) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"source": cty.StringVal(source), "id": cty.UnknownVal(cty.String).RefineNotNull()})
}

func TestReplacingKeepsTheRest(t *testing.T) {
	const laterField = 99
	tag, digest := withSource("tag"), withSource("digest")
	sent := message{}.plus(laterField, []byte("kept")).
		plus(requestPrior, dynamicValue(t, tag)).plus(requestPlanned, dynamicValue(t, tag)).plus(requestConfig, dynamicValue(t, tag))
	request, err := ParseApplyRequest(sent.encode())
	if err != nil || !bytes.Equal(request.Encode(), sent.encode()) {
		t.Fatal("it does not survive as it is:", err)
	}
	request, err = request.Replacing(tag.Type(), "source", "tag", "digest")
	if err != nil {
		t.Fatal(err)
	}

	prior, _ := request.Prior(tag.Type())
	planned, _ := request.Planned(tag.Type())
	config, _ := request.fields.value(requestConfig, tag.Type())
	if !prior.RawEquals(tag) || !planned.RawEquals(digest) || !config.RawEquals(digest) {
		t.Errorf("prior %#v, planned %#v, config %#v", prior, planned, config)
	}
	if got := string(request.fields.bytes(laterField)); got != "kept" {
		t.Errorf("a field of a later protocol became %q", got)
	}
}

// After a failed update a provider answers with the old state, which must stay old.
func TestReplacingLeavesAnotherValue(t *testing.T) {
	old := withSource("older tag")
	for _, state := range []cty.Value{old, cty.NullVal(old.Type())} {
		answer := ApplyAnswer{message{}.plus(answerState, dynamicValue(t, state))}
		replaced, err := answer.Replacing(old.Type(), "source", "digest", "tag")
		if err != nil || !bytes.Equal(replaced.Encode(), answer.Encode()) {
			t.Errorf("%#v was changed: %v", state, err)
		}
	}
}

func TestDamagedMessageIsAnError(t *testing.T) {
	whole := message{}.plus(requestType, []byte("uds_package")).encode()
	for size := 1; size < len(whole); size++ {
		if _, err := ParseApplyRequest(whole[:size]); err == nil {
			t.Errorf("took %q for a message", whole[:size])
		}
	}
}

func TestHandshake(t *testing.T) {
	h, err := parseHandshake("1|5|tcp|127.0.0.1:10000|grpc\r\n")
	if want := (handshake{protocol: 5, network: "tcp", address: "127.0.0.1:10000"}); err != nil || h != want {
		t.Errorf("got %+v, %v", h, err)
	}
	for line, want := range map[string]string{
		"":                     "ended before",
		"usage: provider\n":    "no provider's handshake",
		"1|4|unix|/s|netrpc\n": "no provider's handshake",
		"1|7|unix|/s|grpc|\n":  "protocol 7",
		"1|6|unix|/s|grpc|*\n": "certificate",
	} {
		if _, err := parseHandshake(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}
