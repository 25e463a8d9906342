package values

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"
	"text/template/parse"

	"github.com/Masterminds/sprig/v3"
	zarfyaml "github.com/goccy/go-yaml"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/render/marker"
)

// The limits on one template.
const (
	maxRendered = 16 << 20
	maxWrites   = 1_000_000
)

var (
	errTemplate = errors.New("is a Go template that fails")
	errRendered = errors.New("is a Go template whose output is past the limit of 16 MiB")
	errEndless  = fmt.Errorf("is a Go template that is past the limit of %d steps", maxWrites)
)

const (
	builtinFunctions = "and or not eq ne lt le gt ge len index slice print printf println html js urlquery"

	// unforeseeable are sprig's functions whose result depends on chance, the time or the machine.
	// The date functions take the current time for an argument that is no time.
	unforeseeable = "randAlpha randAlphaNum randAscii randNumeric randBytes randInt uuidv4 shuffle keys values " +
		"now ago date dateInZone date_in_zone htmlDate htmlDateInZone toDate mustToDate durationRound " +
		"bcrypt htpasswd encryptAES derivePassword genPrivateKey genCA genCAWithKey " +
		"genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey env expandenv getHostByName"
	// unbounded are those whose result can take any amount of memory.
	unbounded = "repeat until untilStep seq"
	// mutating are those that change a map, which what is unknown could then reach unseen.
	mutating = "set unset merge mustMerge mergeOverwrite mustMergeOverwrite"
	// replaced are those that Zarf has a version of its own of.
	replaced = "fromJson"
)

// functions are the template functions that are worked out here. The result of any other is unknown.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for name := range strings.FieldsSeq(unforeseeable + " " + unbounded + " " + mutating + " " + replaced) {
		delete(all, name)
	}
	all["toYaml"] = func(value any) string {
		text, _ := zarfyaml.Marshal(value) // Zarf too gives nothing for a value that cannot be written
		return strings.TrimSuffix(string(text), "\n")
	}
	return all
})

// execute runs a file as a Go template. An action that prints what is not known
// prints a blank. If the unknown steers the template, the whole text is one blank.
func (s *scope) execute(text string) (string, error) {
	tree := parse.New("file")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return "", errTemplate
	}
	if !s.blankOut(tree.Root, true) {
		return Blank, nil
	}
	t, err := template.New("file").Funcs(functions()).Option("missingkey=error").AddParseTree("file", tree)
	if err != nil {
		return "", errTemplate
	}
	var out boundedBuffer
	switch err := t.Execute(&out, s.data()); {
	case errors.Is(err, errRendered):
		return "", errRendered
	case errors.Is(err, errEndless):
		return "", errEndless
	case err != nil:
		return "", errTemplate
	}
	return out.String(), nil
}

type boundedBuffer struct {
	bytes.Buffer
	writes int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.writes++
	if b.writes > maxWrites {
		return 0, errEndless
	}
	if b.Len()+len(p) > maxRendered {
		return 0, errRendered
	}
	return b.Buffer.Write(p)
}

// data is what Zarf hands to a template.
func (s *scope) data() map[string]any {
	variables, constants := map[string]string{}, map[string]string{}
	for name, v := range s.variables {
		variables[name] = v.Value
	}
	for _, c := range s.pkg.Constants {
		constants[c.Name] = c.Value
	}
	return map[string]any{"Values": s.values.plain(), "Variables": variables, "Constants": constants, "Pkg": *s.pkg, "State": s.zarfState}
}

// blankOut replaces the actions that print something unknown. It returns false
// if the unknown goes further than that. atTop is whether dot is still the whole data.
func (s *scope) blankOut(list *parse.ListNode, atTop bool) bool {
	if list == nil {
		return true
	}
	branch := func(b *parse.BranchNode, insideAtTop bool) bool {
		return s.knows(b.Pipe, atTop) && s.blankOut(b.List, insideAtTop) && s.blankOut(b.ElseList, atTop)
	}
	for i, node := range list.Nodes {
		ok := true
		switch n := node.(type) {
		case *parse.ActionNode:
			if !s.knows(n.Pipe, atTop) {
				list.Nodes[i] = &parse.TextNode{NodeType: parse.NodeText, Text: []byte(blankFor(n.Pipe))}
				ok = len(n.Pipe.Decl) == 0
			}
		case *parse.IfNode:
			ok = branch(&n.BranchNode, atTop)
		case *parse.WithNode:
			ok = branch(&n.BranchNode, false)
		case *parse.RangeNode:
			ok = branch(&n.BranchNode, false)
			// Each turn of a loop writes an empty text, so that the limit stops one that prints nothing.
			n.List.Nodes = slices.Insert(n.List.Nodes, 0, parse.Node(&parse.TextNode{NodeType: parse.NodeText}))
		case *parse.TemplateNode:
			ok = false
		}
		if !ok {
			return false
		}
	}
	return true
}

// blankFor returns what stands for an action's output. Indented output is a block, which can add keys to the map around it.
func blankFor(pipe *parse.PipeNode) string {
	last := pipe.Cmds[len(pipe.Cmds)-1].Args
	start, indents := map[string]string{"indent": "", "nindent": "\n"}[last[0].String()]
	if !indents || len(last) < 2 {
		return " " + Blank
	}
	width, ok := last[1].(*parse.NumberNode)
	if !ok || width.Int64 < 0 || width.Int64 > marker.MaxLine {
		return "\n" + Blank + "\n" // no map holds this, so the whole file is unknown
	}
	return start + strings.Repeat(" ", int(width.Int64)) + Blank + ": " + Blank
}

// knows reports whether a part of a pipeline can be worked out. The template's
// own variables can, and so can a dot that has moved: blankOut lets in no other.
func (s *scope) knows(node parse.Node, atTop bool) bool {
	unknown := func(n parse.Node) bool { return !s.knows(n, atTop) }
	switch n := node.(type) {
	case *parse.PipeNode:
		return !slices.ContainsFunc(n.Cmds, func(c *parse.CommandNode) bool { return unknown(c) })
	case *parse.CommandNode:
		return !slices.ContainsFunc(n.Args, unknown)
	case *parse.ChainNode:
		return !unknown(n.Node)
	case *parse.IdentifierNode:
		return functions()[n.Ident] != nil || slices.Contains(strings.Fields(builtinFunctions), n.Ident)
	case *parse.StringNode:
		return !strings.Contains(n.Text, Blank)
	case *parse.DotNode:
		return !atTop
	case *parse.FieldNode:
		return !atTop || s.knowsField(n.Ident)
	case *parse.VariableNode:
		return n.Ident[0] != "$" || s.knowsField(n.Ident[1:])
	}
	return true
}

func (s *scope) knowsField(path []string) bool {
	if len(path) == 0 {
		return false
	}
	switch rest := path[1:]; path[0] {
	case "Values":
		value := s.values.at(rest)
		return value == nil || !value.contains(isUnknown)
	case "Variables":
		return s.knowsVariables(rest)
	case "Constants":
		return !s.blankConstants
	case "Pkg":
		return len(rest) > 0 && (rest[0] == "Metadata" || rest[0] == "Build") // a deployment rewrites the components
	case "State":
		// A map of it can also hold credentials.
		value := manifest.Object(s.zarfState).At(rest...)
		_, isMap := value.(map[string]any)
		return value != nil && !isMap
	}
	return false
}

// knowsVariables reports whether the variable that a path names is known, or all of them if it names none.
func (s *scope) knowsVariables(path []string) bool {
	if len(path) > 0 {
		v, _ := s.variable(path[0])
		return !v.Unknown
	}
	for _, v := range s.variables {
		if v.Unknown {
			return false
		}
	}
	return !s.moreVariables
}
