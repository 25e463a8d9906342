package tfconfig

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions are the engine functions that tf can evaluate. They are the ones usually found in
// a provider's bool settings.
var functions = map[string]function.Function{
	"can": tryfunc.CanFunc, "try": tryfunc.TryFunc, "tobool": stdlib.MakeToFunc(cty.Bool),
	"contains": stdlib.ContainsFunc, "merge": stdlib.MergeFunc, "regex": stdlib.RegexFunc,
	"lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc,
	"startswith": stringTest(strings.HasPrefix), "endswith": stringTest(strings.HasSuffix), "strcontains": stringTest(strings.Contains),
}

func stringTest(test func(s, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

// unknownFunction stands in for every other function, and gives an unknown value. An undefined
// function would be an error, which can and try would turn into a wrong answer.
var unknownFunction = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return cty.DynamicVal, nil },
})

// functionsIn returns the functions that an expression calls. In JSON syntax they cannot be listed, so there it gets none.
func functionsIn(expr hcl.Expression) map[string]function.Function {
	called := map[string]function.Function{}
	if root, native := expr.(hclsyntax.Expression); native {
		_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
				called[call.Name] = unknownFunction
				if f, known := functions[call.Name]; known {
					called[call.Name] = f
				}
			}
			return nil
		})
	}
	return called
}
