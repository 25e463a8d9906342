package survey

import (
	"context"
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A Lookup reads sources and releases where there is no plan yet, as the root module's provider would.
type Lookup struct {
	*zarf.Client
	surveyor Surveyor
	settings Settings
}

// NewLookup returns one for the cluster behind client. insecure stands for both of
// the provider's insecure settings, unless the configuration has a provider block.
func NewLookup(config *tfconfig.Config, getenv func(string) string, client *zarf.Client, insecure bool) *Lookup {
	settings := func(name string) cty.Value {
		if insecure && strings.HasPrefix(name, "insecure_") && !config.Index.HasProviderBlock("uds") {
			return cty.True
		}
		return config.Index.ConstantSetting("uds", name)
	}
	return &Lookup{Client: client, surveyor: Surveyor{Env: zarf.Env{Dir: config.Dir, Getenv: getenv}}, settings: settings}
}

// Source returns what a source holds, with the small files of every component.
func (l *Lookup) Source(ctx context.Context, source, architecture string) (fact.Source, error) {
	place := Place{Source: source, Pull: PullOf(l.settings, l.surveyor.Env.Getenv, architecture)}
	sources, _ := l.surveyor.readSources(ctx, []forecast.Deployment{{}}, func(forecast.Deployment) Place { return place })
	holds := sources[""]
	if holds.Package == nil {
		return holds, errors.New(holds.Problem)
	}
	l.surveyor.sources.AddComponents(ctx, map[*fact.Files][]string{holds.Files: fact.ComponentNames(holds.Package.Components)})
	return holds, nil
}

// ForcesConflicts reports whether the provider has Helm take fields from other managers.
func (l *Lookup) ForcesConflicts() bool { return l.settings.ForcesConflicts(l.surveyor.Env.Getenv) }

// Finish works out a draft's forecast, with its objects.
func (l *Lookup) Finish(ctx context.Context, draft *forecast.Draft) *forecast.Forecast {
	world := l.surveyor.newWorld(ctx, l.Client)
	defer world.close()
	return draft.FinishWithObjects(world)
}
