package inventory

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/internal/report"
)

// WriteText writes a table, with one package a line.
func (inv Inventory) WriteText(w io.Writer) error {
	lines := []string{"No packages on " + report.Printable(inv.Cluster.String()) + "."}
	if len(inv.Packages) > 0 {
		var rows [][]string
		for _, p := range inv.Packages {
			rows = append(rows, []string{
				cmp.Or(p.ID, "?"), cmp.Or(p.Version, "-"), string(p.Status), cmp.Or(strings.Join(p.Addresses, ", "), "-"), strings.Join(p.notes(), "; "),
			})
		}
		lines = append([]string{"Packages on " + report.Printable(inv.Cluster.String()) + ":", ""},
			report.Table([]string{"PACKAGE", "VERSION", "STATUS", "ADDRESS", "NOTES"}, rows)...)
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

func (p Package) notes() []string {
	var notes []string
	if p.Problem != "" {
		notes = append(notes, p.Problem)
	}
	if p.Bundle != "" {
		notes = append(notes, "from UDS bundle "+p.Bundle)
	}
	if len(p.SharesWith) > 0 {
		notes = append(notes, "shares releases with "+strings.Join(p.SharesWith, ", "))
	}
	return notes
}

// WriteImports writes an import block and a resource block for each unmanaged
// package. declared reports whether the configuration has a resource at an address.
func (inv Inventory) WriteImports(w io.Writer, declared func(address string) bool) error {
	taken := map[string]bool{}
	for _, p := range inv.Packages {
		for _, address := range p.Addresses {
			block, _, _ := strings.Cut(address, "[")
			taken[block] = true
		}
	}
	file := hclwrite.NewEmptyFile()
	for _, p := range inv.Packages {
		if p.Status != unmanaged {
			continue
		}
		name := resourceName(p.ID)
		for n := 2; taken["uds_package."+name] || declared("uds_package."+name); n++ {
			name = fmt.Sprintf("%s_%d", resourceName(p.ID), n)
		}
		taken["uds_package."+name] = true
		if len(file.Body().Blocks()) > 0 {
			file.Body().AppendNewline()
		}
		p.appendImport(file.Body(), name)
	}
	_, err := file.WriteTo(w)
	return err
}

var notInName = regexp.MustCompile(`[^a-zA-Z0-9]+`)

func resourceName(id string) string {
	name := notInName.ReplaceAllString(id, "_")
	if name[0] >= '0' && name[0] <= '9' {
		return "_" + name
	}
	return name
}

func (p Package) appendImport(body *hclwrite.Body, name string) {
	comment(body, strings.Join(append([]string{strings.TrimSpace(p.ID + " " + p.Version)}, p.notes()...), "; "))
	if p.Bundle != "" {
		comment(body, "A bundle can deploy a package under an alias, which cannot be adopted. The plan will tell.")
	}
	block := body.AppendNewBlock("import", nil).Body()
	block.SetAttributeTraversal("to", hcl.Traversal{hcl.TraverseRoot{Name: "uds_package"}, hcl.TraverseAttr{Name: name}})
	block.SetAttributeValue("id", cty.StringVal(p.ID))
	body.AppendNewline()

	block = body.AppendNewBlock("resource", []string{"uds_package", name}).Body()
	comment(block, "Fill in the oci:// reference or the archive that it was deployed from.")
	block.SetAttributeValue("source", cty.StringVal(""))
	if p.Namespace != "" || len(p.Optional) > 0 {
		block.AppendNewline()
	}
	if p.Namespace != "" {
		block.SetAttributeValue("namespace", cty.StringVal(p.Namespace))
	}
	if len(p.Optional) > 0 {
		var names []cty.Value
		for _, component := range slices.Sorted(slices.Values(p.Optional)) {
			names = append(names, cty.StringVal(component))
		}
		block.SetAttributeValue("optional_components", cty.ListVal(names))
	}
	block.AppendNewline()
	comment(block, "If the package is signed, add its public_key or keyless identity. If not, set verify = false.")
	block.SetAttributeValue("signature_verification", cty.ObjectVal(map[string]cty.Value{"verify": cty.True}))
}

func comment(body *hclwrite.Body, text string) {
	body.AppendUnstructuredTokens(hclwrite.Tokens{{Type: hclsyntax.TokenComment, Bytes: []byte("# " + report.Printable(text) + "\n")}})
}
