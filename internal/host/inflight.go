package host

import (
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/host/plugin"
	"github.com/tapguard/tapguard/internal/inflight"
)

const (
	packageType     = "uds_package"
	sourceAttribute = "source"
)

// stopped answers a change that has not begun when the engine asks the provider to stop.
var stopped = inflight.Diagnostic{Error: true, Summary: "Interrupted", Detail: "The change was not begun."}

func unreadable(err error) inflight.Diagnostic {
	return inflight.Diagnostic{Error: true, Summary: "tf cannot check this change", Detail: err.Error()}
}

// apply makes a change. One to a package is put before the judge first.
func (c *client) apply(ctx context.Context, message []byte) ([]byte, error) {
	request, err := plugin.ParseApplyRequest(message)
	if err != nil {
		return nil, err
	}
	if request.TypeName() != packageType {
		return c.call(ctx, c.methods.Apply, message)
	}
	change, err := c.decode(ctx, request)
	if err != nil {
		return refusal(unreadable(err)), nil
	}

	ruling := c.server.judge.Admit(c.running, change)
	if c.stopping() {
		if !ruling.Refused {
			ruling.Done(change.Prior)
		}
		return refusal(stopped), nil
	}
	if ruling.Refused {
		return refusal(ruling.Diagnostics...), nil
	}

	answer, err := c.applyFrom(ctx, request, change.Planned, ruling.Source)
	if err != nil {
		ruling.Done(cty.NilVal)
		return nil, err
	}
	state, _ := answer.State(change.Planned.Type()) // the engine reports one that cannot be read
	ruling.Done(state)
	return withDiagnostics(answer, ruling.Diagnostics).Encode(), nil
}

// applyFrom has the provider deploy from pinned, if that is set, in place of the
// user's source. State gets the user's own text.
func (c *client) applyFrom(ctx context.Context, request plugin.ApplyRequest, planned cty.Value, pinned string) (plugin.ApplyAnswer, error) {
	if pinned == "" {
		return c.applyAsIs(ctx, request)
	}
	t, source := planned.Type(), planned.GetAttr(sourceAttribute).AsString()
	request, err := request.Replacing(t, sourceAttribute, source, pinned)
	if err != nil {
		return plugin.ApplyAnswer{}, err
	}
	answer, err := c.applyAsIs(ctx, request)
	if err != nil {
		return plugin.ApplyAnswer{}, err
	}
	// A state that cannot be read goes on as it is, and the engine says so.
	answer, _ = answer.Replacing(t, sourceAttribute, pinned, source)
	return answer, nil
}

func (c *client) applyAsIs(ctx context.Context, request plugin.ApplyRequest) (plugin.ApplyAnswer, error) {
	message, err := c.call(ctx, c.methods.Apply, request.Encode())
	if err != nil {
		return plugin.ApplyAnswer{}, err
	}
	return plugin.ParseApplyAnswer(message)
}

func (c *client) decode(ctx context.Context, request plugin.ApplyRequest) (inflight.Change, error) {
	var change inflight.Change
	schema, err := c.schema(ctx)
	if err != nil {
		return change, fmt.Errorf("reading the provider's schema: %w", err)
	}
	resource, err := schema.ResourceType(packageType)
	if err != nil {
		return change, err
	}
	change.Prior, err = request.Prior(resource)
	if err != nil {
		return change, fmt.Errorf("reading the package's state: %w", err)
	}
	change.Planned, err = request.Planned(resource)
	if err != nil {
		return change, fmt.Errorf("reading the planned change: %w", err)
	}

	own := c.configuration.Load()
	if own == nil {
		return change, nil
	}
	settings, err := schema.ProviderType()
	if err != nil {
		return change, err
	}
	change.Provider, err = plugin.ProviderConfig(own.request, settings)
	return change, err
}

func (c *client) schema(ctx context.Context) (plugin.Schema, error) {
	if known, ok := c.provider.Profile.Answers[c.methods.Schema]; ok {
		return plugin.ParseSchema(known.Message)
	}
	message, err := c.call(ctx, c.methods.Schema, nil)
	if err != nil {
		return plugin.Schema{}, err
	}
	return plugin.ParseSchema(message)
}

// refusal is an answer without a state, for which the engine keeps the one that it has.
func refusal(diagnostics ...inflight.Diagnostic) []byte {
	return withDiagnostics(plugin.ApplyAnswer{}, diagnostics).Encode()
}

func withDiagnostics(answer plugin.ApplyAnswer, diagnostics []inflight.Diagnostic) plugin.ApplyAnswer {
	for _, d := range diagnostics {
		answer = answer.WithDiagnostic(d.Error, d.Summary, d.Detail)
	}
	return answer
}
