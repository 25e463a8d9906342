package run

import (
	"context"
	"fmt"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/report"
)

// GuardPin prints a whole guard block, so that it can be appended to tap.hcl as it is.
func GuardPin(call Call) error {
	c, err := locate(call)
	if err != nil {
		return err
	}
	client, err := c.openCluster()
	var uid string
	if err == nil {
		uid, err = client.UID(context.Background())
	}
	if err != nil {
		return fmt.Errorf("the UID of namespace kube-system cannot be read: %w", err)
	}

	file := hclwrite.NewEmptyFile()
	block := file.Body().AppendNewBlock("guard", nil).Body().AppendNewBlock("cluster", nil).Body()
	if c.Dir.Workspace != "default" {
		block.SetAttributeValue("workspace", cty.StringVal(c.Dir.Workspace))
	}
	block.SetAttributeValue("uid", cty.StringVal(uid))
	which := report.Cluster{Context: client.Context, Server: client.Server}
	_, err = fmt.Fprintf(c.Stdout, "# The cluster of %s.\n%s", report.Printable(which.String()), file.Bytes())
	return err
}
