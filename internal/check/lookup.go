package check

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/zarf"
)

// A Lookup reads sources and releases where there is no plan yet, as the root module's provider would.
type Lookup struct {
	*zarf.Client
	reader reader
	pull   zarf.Pull
	doubt  string
}

// NewLookup returns one for the cluster behind client. insecure stands for both of
// the provider's insecure settings, unless the configuration has a provider block.
func NewLookup(config *tfconfig.Config, getenv func(string) string, client *zarf.Client, insecure bool) *Lookup {
	l := &Lookup{Client: client, reader: reader{env: zarf.Env{Dir: config.Dir, Getenv: getenv}}}
	l.pull, l.doubt = pullSettings(getenv, func(name string) cty.Value {
		if insecure && !config.Index.HasProviderBlock("uds") {
			return cty.True
		}
		return config.Index.ConstantSetting("uds", name)
	})
	return l
}

// Source returns what a source holds, with the small files of every component.
func (l *Lookup) Source(ctx context.Context, source, architecture string) (guard.Source, error) {
	pull := l.pull
	pull.Architecture = architecture
	location := l.reader.env.Locate(source, pull)
	doubt := l.doubt
	if location.File != "" {
		doubt = ""
	}
	holds := sourceOf(l.reader.sources.ReadAll(ctx, []zarf.Location{location}, nil)[location], doubt)
	if holds.Package == nil {
		return holds, errors.New(holds.Problem)
	}
	if location.File == "" {
		var components []string
		for _, c := range holds.Package.Components {
			components = append(components, c.Name)
		}
		l.reader.sources.AddComponents(ctx, map[*guard.Files][]string{holds.Files: components})
	}
	return holds, nil
}
