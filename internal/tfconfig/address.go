package tfconfig

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// maxAddress keeps a hostile string from nesting deeply in HCL's parser.
const maxAddress = 4096

// An Address is the address of a managed resource or of one of its instances.
type Address struct {
	Calls      []string // the names of the module calls that lead to it
	Type, Name string

	traversal hcl.Traversal
}

// ParseAddress reads an address such as module.app["a"].uds_package.web[0].
func ParseAddress(s string) (Address, bool) {
	a := Address{traversal: parseTraversal(s)}
	// It is pairs of names, each pair with at most one key after it.
	for rest := a.traversal; len(rest) >= 2; {
		pair := namesIn(rest[:2])
		rest = rest[2:]
		if len(rest) > 0 && len(namesIn(rest[:1])) == 0 {
			rest = rest[1:]
		}
		switch {
		case len(pair) == 2 && pair[0] == "module":
			a.Calls = append(a.Calls, pair[1])
		case len(pair) == 2 && len(rest) == 0:
			a.Type, a.Name = pair[0], pair[1]
			return a, true
		default:
			return Address{}, false
		}
	}
	return Address{}, false
}

// String returns the address as the engines spell it.
func (a Address) String() string {
	return string(hclwrite.TokensForTraversal(a.traversal).Bytes())
}

func parseTraversal(s string) hcl.Traversal {
	if len(s) > maxAddress {
		return nil
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(s), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil
	}
	return traversal
}

// namesIn returns the steps of a traversal that are not keys.
func namesIn(traversal hcl.Traversal) []string {
	var names []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		}
	}
	return names
}

// blockIn returns the address of a block, given by its labels, of the module that calls lead to.
func blockIn(calls []string, labels ...string) string {
	var names []string
	for _, call := range calls {
		names = append(names, "module", call)
	}
	return strings.Join(slices.Concat(names, labels), ".")
}
