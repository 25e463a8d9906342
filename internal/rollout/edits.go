package rollout

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/internal/manifest"
)

// findEdits finds the fields that someone has changed since Helm applied them, and that the dry run set back.
func (o *Object) findEdits() {
	if o.Answer.Result == nil || o.Old == nil || o.Today == nil {
		return
	}
	for _, d := range uncovered(o.Today, o.Old) {
		// Zarf's labels are nobody's edit. A CRD loses them when another chart has it in crds/ too.
		if strings.HasPrefix(d.Path.Last(), "zarf.dev/") {
			continue
		}
		undone := !manifest.Equal(o.Today.Get(d.Path), o.Answer.Result.Get(d.Path))
		planned := slices.ContainsFunc(o.Fields, func(f Field) bool { return f.Path.Overlaps(d.Path) })
		// A field that the change sets anyway may differ only because admission rewrites it.
		if undone && (!planned || len(o.EditorsOf(d.Path)) > 0) {
			o.Edits = append(o.Edits, d.Path)
		}
	}
}

// EditorsOf returns the programs, apart from Zarf and Helm, that have last written one of some fields.
// The API server keeps no such account of a field that was removed.
func (o *Object) EditorsOf(paths ...manifest.Path) []string {
	var editors []string
	for _, entry := range o.Today.Items("metadata", "managedFields") {
		manager := entry.Text("manager")
		isOther := manager != "zarf" && manager != "helm" && !slices.Contains(editors, manager)
		if isOther && slices.ContainsFunc(paths, func(path manifest.Path) bool { return manages(entry["fieldsV1"], path) }) {
			editors = append(editors, manager)
		}
	}
	return editors
}

// manages reports whether a manager's set of fields has the field at a path.
// In that set a map's key is "f:KEY", and a list's item is "k:" and the JSON of the item's keys.
func manages(set any, path manifest.Path) bool {
	members, isSet := set.(map[string]any)
	// A map or list that is managed as a whole has no members.
	if !isSet || len(path) == 0 || len(members) == 0 {
		return isSet
	}
	if !path[0].Item {
		return manages(members["f:"+path[0].Name], path[1:])
	}
	for key, member := range members {
		// Some named items, such as ports, go by other keys than their name. Any of those may be the one.
		mayBeItem := strings.Contains(key, `"name":`+strconv.Quote(path[0].Name)) || !strings.Contains(key, `"name":`)
		if strings.HasPrefix(key, "k:") && mayBeItem && manages(member, path[1:]) {
			return true
		}
	}
	return false
}
