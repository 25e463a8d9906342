// Command standin stands in for the UDS provider in tests, as the real one is
// no module that can be required and takes many minutes to compile.
//
// It has the same schema, makes the same plans, and leaves the same records,
// releases and ConfigMaps on a real API server; its test replays recordings of
// the real provider to hold it to that. Like the original it guards nothing.
//
// It renders only the simplest charts, runs no Go template of a package's own,
// verifies no signatures, and fails at once where the original waits for an
// unreachable cluster. Variables and values go through Zarf's own code.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

func main() {
	options := providerserver.ServeOpts{Address: "registry.terraform.io/defenseunicorns/uds"}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return uds{} }, options); err != nil {
		log.Fatal(err)
	}
}
