package cli

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/zarf"
)

// guardPin prints a whole guard block, so that it can be appended to tap.hcl as it is.
func guardPin(a *app, _ *flag.FlagSet) func([]string) error {
	return func([]string) error {
		dir, err := a.workdir()
		if err != nil {
			return err
		}
		client, err := zarf.OpenCluster()
		var uid string
		if err == nil {
			uid, err = client.UID(context.Background())
		}
		if err != nil {
			return fmt.Errorf("the UID of namespace kube-system cannot be read: %w", err)
		}

		file := hclwrite.NewEmptyFile()
		block := file.Body().AppendNewBlock("guard", nil).Body().AppendNewBlock("cluster", nil).Body()
		if workspace := dir.Workspace(); workspace != "default" {
			block.SetAttributeValue("workspace", cty.StringVal(workspace))
		}
		block.SetAttributeValue("uid", cty.StringVal(uid))
		which := report.Cluster{Context: client.Context, Server: client.Server}
		_, err = fmt.Fprintf(os.Stdout, "# The cluster of %s.\n%s", report.Printable(which.String()), file.Bytes())
		return err
	}
}
