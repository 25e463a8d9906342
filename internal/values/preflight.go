package values

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// Before it deploys anything, Zarf reads each text that it will run as a template, and refuses one that
// refers to a value that nothing gives. It does not run the template, so a condition around the reference does not help.

// checkActions finds such references in the actions that are templates. What an action sets is there for those after it.
func (d *deployer) checkActions(component string, actions []v1alpha1.ZarfComponentAction, given *Tree) {
	for _, action := range actions {
		if action.ShouldTemplate() {
			d.checkReferences("an action of component "+component, textOf(action), given)
		}
		for _, v := range action.SetValues {
			_ = given.set(segments(v.Key), UnknownLeaf()) // if this fails, so does the action
		}
	}
}

func textOf(action v1alpha1.ZarfComponentAction) string {
	if action.Wait == nil {
		return action.Cmd
	}
	var parts []string
	if c := action.Wait.Cluster; c != nil {
		parts = append(parts, c.Kind, c.Name, c.Namespace, c.Condition)
	}
	if n := action.Wait.Network; n != nil {
		parts = append(parts, n.Protocol, n.Address)
	}
	return strings.Join(parts, "\n")
}

// preflight makes that check for every component.
func (d *deployer) preflight() {
	given := d.values.clone()
	for _, c := range d.job.Components {
		onDeploy := c.Actions.OnDeploy
		d.checkActions(c.Name, onDeploy.Before, given)
		for _, file := range d.templatesOf(c) {
			// A file that cannot be read is reported where its content is needed.
			if text, err := d.job.Files(file.stored); err == nil {
				d.checkReferences(file.written+" of component "+c.Name, string(text), given)
			}
		}
		d.checkActions(c.Name, slices.Concat(onDeploy.After, onDeploy.OnSuccess, onDeploy.OnFailure), given)
	}
}

// templatesOf returns the files of a component that Zarf runs as templates.
func (d *deployer) templatesOf(c v1alpha1.ZarfComponent) []packagedFile {
	var files []packagedFile
	for _, m := range c.Manifests {
		files = append(files, manifestFiles(c.Name, m)...)
	}
	for _, chart := range c.Charts {
		files = append(files, d.valuesFiles(c.Name, chart)...)
	}
	for i, file := range c.Files {
		directory := path.Join(c.Name, "files", strconv.Itoa(i)) + "/"
		for _, name := range d.job.FileNames {
			if strings.HasPrefix(name, directory) {
				files = append(files, packagedFile{stored: name, written: file.Target, templated: file.IsTemplate()})
			}
		}
	}
	return slices.DeleteFunc(files, func(file packagedFile) bool { return !file.templated })
}

func (d *deployer) checkReferences(where, text string, given *Tree) {
	tree := parse.New("text")
	tree.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		d.fail("%s is no valid Go template", where)
		return
	}
	var missing []string
	for _, t := range trees {
		for _, keys := range valuesIn(t.Root) {
			if given.at(keys) == nil {
				missing = append(missing, ".Values."+strings.Join(keys, "."))
			}
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		d.fail("%s refers to %s, which nothing gives", where, strings.Join(slices.Compact(missing), ", "))
	}
}

// valuesIn returns the keys of each `.Values.a.b` and each `index .Values "a" "b"` in a template.
func valuesIn(node parse.Node) [][]string {
	var inside []parse.Node
	switch n := node.(type) {
	case *parse.FieldNode:
		if len(n.Ident) > 1 && n.Ident[0] == "Values" {
			return [][]string{n.Ident[1:]}
		}
	case *parse.CommandNode:
		if keys := indexedValue(n.Args); len(keys) > 0 {
			return [][]string{keys}
		}
		inside = n.Args
	case *parse.PipeNode:
		for _, command := range n.Cmds {
			inside = append(inside, command)
		}
	case *parse.ListNode:
		inside = n.Nodes
	case *parse.ActionNode:
		inside = []parse.Node{n.Pipe}
	case *parse.ChainNode:
		inside = []parse.Node{n.Node}
	case *parse.TemplateNode:
		inside = []parse.Node{cmp.Or(n.Pipe, &parse.PipeNode{})}
	case *parse.IfNode:
		inside = partsOfBranch(n.BranchNode)
	case *parse.WithNode:
		inside = partsOfBranch(n.BranchNode)
	case *parse.RangeNode:
		inside = partsOfBranch(n.BranchNode)
	}
	var all [][]string
	for _, part := range inside {
		all = append(all, valuesIn(part)...)
	}
	return all
}

func partsOfBranch(b parse.BranchNode) []parse.Node {
	return []parse.Node{b.Pipe, b.List, cmp.Or(b.ElseList, &parse.ListNode{})}
}

// indexedValue returns the keys of a call of index on the values, if all of them are literal.
func indexedValue(call []parse.Node) []string {
	if len(call) < 2 || call[0].String() != "index" {
		return nil
	}
	start, isField := call[1].(*parse.FieldNode)
	if !isField || start.Ident[0] != "Values" {
		return nil
	}
	keys := slices.Clone(start.Ident[1:])
	for _, argument := range call[2:] {
		key, isLiteral := argument.(*parse.StringNode)
		if !isLiteral {
			return nil
		}
		keys = append(keys, key.Text)
	}
	return keys
}
