// Command standin stands in for the UDS provider in tests, as the real one is
// no module that can be required and takes many minutes to compile.
//
// It has the same schema, makes the same plans, needs the same permissions, and
// leaves the same records, releases and objects on a real API server; its test replays
// recordings of the real provider to hold it to that. Like the original it guards nothing.
//
// Releases go through Helm's own code, and variables and values through Zarf's.
// It pushes no images, waits for no workload, verifies no signatures, knows none of
// Zarf's own variables, and of a package's Go templates runs only those in actions.
// It fails at once where the original waits for an unreachable cluster.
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
