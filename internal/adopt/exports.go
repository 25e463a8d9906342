package adopt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
)

// follow makes later packages come after the one at the address, and take its exports from there.
func (t *translator) follow(entry *bundle.Package, address string) {
	t.addresses[entry] = address
	t.export(entry, func(name string) string {
		code := fmt.Sprintf("%s.set_variables[%s]", address, quote(strings.ToLower(name)))
		return t.marks.add(mark{export: code})
	})
}

// dependencies returns the resources that an entry waits for. In place
// of an entry that has no resource, it takes those that that entry waits for.
func (t *translator) dependencies(entry *bundle.Package) []string {
	var addresses []string
	seen := map[*bundle.Package]bool{}
	for queue := slices.Clone(entry.After); len(queue) > 0; queue = queue[1:] {
		earlier := queue[0]
		if seen[earlier] {
			continue
		}
		seen[earlier] = true
		if address, ok := t.addresses[earlier]; ok {
			addresses = append(addresses, address)
		} else {
			queue = append(queue, earlier.After...)
		}
	}
	return addresses
}

// pass goes past a package that is not being translated. It may be in state from an earlier adoption.
func (t *translator) pass(entry *bundle.Package) {
	if address, ok := t.managedInRoot(entry); ok {
		t.follow(entry, address)
		return
	}
	t.export(entry, func(name string) string { return t.unknownExport(entry, name) })
}

// leaveOut goes past a package that gets no resource. Later ones get the values of its exports, where those can be told.
func (t *translator) leaveOut(d *deployment) {
	if _, ok := t.managedInRoot(d.entry); ok {
		t.pass(d.entry)
		return
	}
	variables := t.Settings.Variables(d.entry, t.exports)
	t.export(d.entry, func(name string) string {
		if d.actionSets(name) {
			return t.unknownExport(d.entry, name)
		}
		if v, isSet := variables[name]; isSet {
			t.secrets.names[name] = t.secrets.names[name] || v.Origin == bundle.Environment
			return v.Text()
		}
		for _, v := range d.definition().Variables {
			if v.Name == name {
				return v.Default
			}
		}
		return t.unknownExport(d.entry, name)
	})
}

func (t *translator) managedInRoot(entry *bundle.Package) (string, bool) {
	address := t.Directory.Managed[idOf(entry)]
	return address, strings.HasPrefix(address, resourceType+".")
}

func (t *translator) export(entry *bundle.Package, valueOf func(name string) string) {
	values := map[string]string{}
	for _, export := range entry.Exports {
		name := strings.ToUpper(export.Name)
		values[name] = valueOf(name)
	}
	t.exports = append(t.exports, bundle.Exports{Package: entry.Name, Values: values})
}

func (t *translator) unknownExport(entry *bundle.Package, name string) string {
	missing := obstacle("it takes %s from the exports of %s, which has no resource here; give the value with -set %s=VALUE", name, entry.Name, name)
	return t.marks.add(mark{missing: missing})
}

// actionSets reports whether a variable gets its value only as the package is deployed.
func (d *deployment) actionSets(name string) bool {
	for _, c := range d.components() {
		for _, action := range deployActions(c) {
			named := func(v v1alpha1.Variable) bool { return strings.EqualFold(v.Name, name) }
			if slices.ContainsFunc(action.SetVariables, named) {
				return true
			}
		}
	}
	return false
}

func (d *deployment) exports(name string) bool {
	return slices.ContainsFunc(d.entry.Exports, func(e bundle.Export) bool { return strings.EqualFold(e.Name, name) })
}
