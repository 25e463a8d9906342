// Command tf stands in for tofu or terraform. It patches the configuration by
// the rules in tap.hcl, checks each change to a UDS package against the live
// cluster, and adds exact provider versions to plan and schema JSON.
package main

import (
	"os"

	"github.com/tapguard/tapguard/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
