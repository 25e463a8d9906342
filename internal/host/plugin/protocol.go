package plugin

import (
	"fmt"
	"path"
	"slices"
)

// A Protocol is a major version of the provider protocol: 5 or 6.
type Protocol int

// A Method is the path of a gRPC call.
type Method string

// afterConfigure are the calls that reach what a provider manages. They have the
// same names in both protocols.
var afterConfigure = []string{
	"ReadResource", "PlanResourceChange", "ApplyResourceChange", "ImportResourceState", "ReadDataSource", "ListResource",
	"OpenEphemeralResource", "RenewEphemeralResource", "CloseEphemeralResource", "PlanAction", "InvokeAction",
}

// NeedsConfiguration reports whether an engine makes the call only to a provider that it has configured.
func (m Method) NeedsConfiguration() bool {
	return slices.Contains(afterConfigure, path.Base(string(m)))
}

func (p Protocol) method(inFive, inSix string) Method {
	name := inSix
	if p == 5 {
		name = inFive
	}
	return Method(fmt.Sprintf("/tfplugin%d.Provider/%s", p, name))
}

// Methods are the calls of one protocol that a host must tell from the rest.
type Methods struct {
	Schema, IdentitySchemas, Configure, Apply, Stop Method
}

// Methods returns the protocol's names for them.
func (p Protocol) Methods() Methods {
	return Methods{
		Schema:          p.method("GetSchema", "GetProviderSchema"),
		IdentitySchemas: p.method("GetResourceIdentitySchemas", "GetResourceIdentitySchemas"),
		Configure:       p.method("Configure", "ConfigureProvider"),
		Apply:           p.method("ApplyResourceChange", "ApplyResourceChange"),
		Stop:            p.method("Stop", "StopProvider"),
	}
}

// go-plugin's own services, which every provider has beside its protocol.
const (
	// Stdio streams what the provider prints after its handshake.
	Stdio Method = "/plugin.GRPCStdio/StreamStdio"
	// Broker arranges further connections. No provider uses it.
	Broker Method = "/plugin.GRPCBroker/StartStream"

	shutdown Method = "/plugin.GRPCController/Shutdown"
)
