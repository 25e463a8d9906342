package plugin

import (
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"
)

// The fields of ApplyResourceChange, ConfigureProvider, DynamicValue and Diagnostic.
const (
	requestType, requestPrior, requestPlanned, requestConfig = 1, 2, 3, 4
	answerState, answerDiagnostics                           = 1, 3

	configureConfig, configureDiagnostics = 2, 1

	valueMsgpack, valueJSON = 1, 2

	diagnosticSeverity, diagnosticSummary, diagnosticDetail = 1, 2, 3
	severityError, severityWarning                          = 1, 2
)

// ProviderConfig returns the settings in a request to [Methods.Configure].
func ProviderConfig(request []byte, t cty.Type) (cty.Value, error) {
	fields, err := parse(request)
	if err != nil {
		return cty.NilVal, err
	}
	return fields.value(configureConfig, t)
}

// ConfigureRefusal returns an answer to [Methods.Configure] that is one error.
func ConfigureRefusal(summary, detail string) []byte {
	return message{}.plus(configureDiagnostics, diagnostic(true, summary, detail)).encode()
}

// An ApplyRequest asks a provider to make one change to one resource.
type ApplyRequest struct{ fields message }

// ParseApplyRequest reads a request to [Methods.Apply].
func ParseApplyRequest(request []byte) (ApplyRequest, error) {
	fields, err := parse(request)
	return ApplyRequest{fields}, err
}

// TypeName returns the resource's type, such as "uds_package".
func (r ApplyRequest) TypeName() string { return string(r.fields.bytes(requestType)) }

// Prior returns the resource's state, which is null for a create.
func (r ApplyRequest) Prior(t cty.Type) (cty.Value, error) { return r.fields.value(requestPrior, t) }

// Planned returns the planned state, which is null for a delete.
func (r ApplyRequest) Planned(t cty.Type) (cty.Value, error) {
	return r.fields.value(requestPlanned, t)
}

// Replacing returns the request with one string argument changed, in both the
// plan and the configuration.
func (r ApplyRequest) Replacing(t cty.Type, name, from, to string) (ApplyRequest, error) {
	fields, err := r.fields.replacing(requestPlanned, t, name, from, to)
	if err != nil {
		return r, err
	}
	fields, err = fields.replacing(requestConfig, t, name, from, to)
	return ApplyRequest{fields}, err
}

// Encode returns the request as a message.
func (r ApplyRequest) Encode() []byte { return r.fields.encode() }

// An ApplyAnswer is what became of a change. The zero value has no new state,
// which, together with an error, makes the engine keep the old state whole.
type ApplyAnswer struct{ fields message }

// ParseApplyAnswer reads an answer to [Methods.Apply].
func ParseApplyAnswer(answer []byte) (ApplyAnswer, error) {
	fields, err := parse(answer)
	return ApplyAnswer{fields}, err
}

// State returns the resource's new state.
func (a ApplyAnswer) State(t cty.Type) (cty.Value, error) { return a.fields.value(answerState, t) }

// Replacing returns the answer with one string of the new state changed, if it is from.
func (a ApplyAnswer) Replacing(t cty.Type, name, from, to string) (ApplyAnswer, error) {
	fields, err := a.fields.replacing(answerState, t, name, from, to)
	return ApplyAnswer{fields}, err
}

// WithDiagnostic returns the answer with one more error or warning.
func (a ApplyAnswer) WithDiagnostic(isError bool, summary, detail string) ApplyAnswer {
	return ApplyAnswer{a.fields.plus(answerDiagnostics, diagnostic(isError, summary, detail))}
}

func diagnostic(isError bool, summary, detail string) []byte {
	severity := numberField(diagnosticSeverity, severityWarning)
	if isError {
		severity = numberField(diagnosticSeverity, severityError)
	}
	return message{severity}.plus(diagnosticSummary, validText(summary)).plus(diagnosticDetail, validText(detail)).encode()
}

// Encode returns the answer as a message.
func (a ApplyAnswer) Encode() []byte { return a.fields.encode() }

// validText mends what is not UTF-8, for which the engine would drop the whole answer.
func validText(s string) []byte { return []byte(string([]rune(s))) }

// value decodes a DynamicValue. An absent one is null.
func (m message) value(id protowire.Number, t cty.Type) (cty.Value, error) {
	dynamic, err := m.child(id)
	if err != nil {
		return cty.NilVal, err
	}
	if packed := dynamic.bytes(valueMsgpack); len(packed) > 0 {
		return msgpack.Unmarshal(packed, t)
	}
	if text := dynamic.bytes(valueJSON); len(text) > 0 {
		return ctyjson.Unmarshal(text, t)
	}
	return cty.NullVal(t), nil
}

// replacing changes the named attribute of a DynamicValue, if it is from. On an
// error it returns m.
func (m message) replacing(id protowire.Number, t cty.Type, name, from, to string) (message, error) {
	object, err := m.value(id, t)
	if err != nil || object.IsNull() || !object.IsKnown() {
		return m, err
	}
	attributes := object.AsValueMap()
	if current, ok := attributes[name]; !ok || !current.RawEquals(cty.StringVal(from)) {
		return m, nil
	}
	attributes[name] = cty.StringVal(to)
	packed, err := msgpack.Marshal(cty.ObjectVal(attributes), t)
	if err != nil {
		return m, err
	}
	return m.with(id, message{}.plus(valueMsgpack, packed).encode()), nil
}
