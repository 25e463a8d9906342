package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (t toldObject) id() id { return id{t.Group, t.Kind, t.Namespace, t.Name} }

// compareObjects holds what was told of a release's objects to its stored manifests and to the cluster.
func (r *result) compareObjects(o outcome, t toldRelease) {
	switch {
	case t.ObjectsUnknown != "":
		r.counts["release with unknown objects"]++
		if !o.Uncertain {
			r.mismatch("%s: its objects are unknown, though everything can be known: %s", t.Release, t.ObjectsUnknown)
		}
		return
	case t.Action == "orphan":
		if len(t.Objects) > 0 {
			r.mismatch("%s: told of objects, but it was left alone", t.Release)
		}
		return
	}

	own := &result{counts: r.counts}
	was, is := o.before.releases[t.Release].objects, o.after.releases[t.Release].objects
	if t.Action == "reinstall" {
		// The objects of the uninstall are told first, and then those of the install.
		own.compareManifests(o, t.only("delete", "keep"), was, nil)
		own.compareManifests(o, t.only("create", "update"), nil, is)
	} else {
		own.compareManifests(o, t, was, is)
	}
	own.compareHooks(o, t)
	if len(own.mismatches) > 0 && len(t.Assumed) > 0 && o.Uncertain {
		r.counts["release whose stated assumption was wrong"]++
		r.excused = append(r.excused, fmt.Sprintf("excused, since it assumed %q: %s", t.Assumed, own.mismatches[0]))
		return
	}
	r.mismatches = append(r.mismatches, own.mismatches...)
}

// only returns the release with those of its objects that have one of the actions.
func (t toldRelease) only(actions ...string) toldRelease {
	t.Objects = slices.DeleteFunc(slices.Clone(t.Objects), func(o toldObject) bool { return !slices.Contains(actions, o.Action) })
	return t
}

func (r *result) compareManifests(o outcome, t toldRelease, was, is map[id]object) {
	said := map[id]toldObject{}
	for _, object := range t.Objects {
		if !object.Hook {
			said[object.id()] = object
		}
	}
	everything := maps.Clone(said)
	for _, i := range sortedIDs(was, is) {
		everything[i] = said[i]
	}

	for _, i := range sortedIDs(everything) {
		object, where := said[i], t.Release+": "+i.String()
		possible := o.actionsOf(i, was[i], is[i])
		if !slices.Contains(possible, object.Action) {
			r.mismatch("%s: told %q, but it was %q", where, object.Action, possible)
			if object.Action == "" && was[i] != nil && is[i] != nil {
				r.compareFields(where, nil, was[i], is[i], o)
			}
			continue
		}
		r.counts[strings.TrimSpace("object "+object.Action)]++
		if object.Action != "update" || was[i] == nil {
			continue
		}
		r.compareFields(where, object.Fields, was[i], is[i], o)
		if restarts := podsChange(was[i], is[i]); restarts != object.Restarts {
			r.mismatch("%s: told restarts is %t, but it was %t", where, object.Restarts, restarts)
		} else if restarts {
			r.counts["restart"]++
		}
	}
}

// actionsOf returns the words that are true of an object, which was and is in a release's manifest as given. "" is unchanged.
func (o outcome) actionsOf(i id, was, is object) []string {
	liveBefore, liveAfter := o.before.objects[i], o.after.objects[i]
	survived := liveBefore != nil && liveAfter != nil && liveBefore.GetUID() == liveAfter.GetUID()
	// What a person or an action deleted is no part of the difference between two manifests.
	meddled := liveBefore == nil || o.actionNames(i)

	switch {
	case was == nil && is == nil && liveBefore == nil && liveAfter != nil:
		return []string{"create"} // a Namespace, or a CRD in crds/
	case was == nil && is == nil:
		return nil
	case was == nil:
		return actionsOfNewcomer(survived, meddled)
	case is == nil && meddled:
		return []string{"delete", "keep"}
	case is == nil && survived:
		return []string{"keep"}
	case is == nil:
		return []string{"delete"}
	}

	possible := []string{"update"}
	if len(changedFields(was, is)) == 0 {
		possible = []string{""}
	}
	if liveBefore == nil {
		possible = append(possible, "create")
	}
	return possible
}

// actionsOfNewcomer returns the words that are true of an object that a release's manifest has gained.
func actionsOfNewcomer(survived, meddled bool) []string {
	switch {
	case survived && meddled:
		return []string{"", "update", "create"} // an action has given it to the release
	case survived:
		return []string{"", "update"} // the release has taken it over
	}
	return []string{"create"}
}

func (o outcome) actionNames(i id) bool {
	return slices.ContainsFunc(o.Actions, func(command string) bool { return slices.Contains(strings.Fields(command), i.name) })
}

func podsChange(was, is object) bool {
	if !slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, is.GetKind()) {
		return false
	}
	return slices.ContainsFunc(changedFields(was, is), func(path string) bool { return under(path, "spec.template") })
}

// compareHooks holds the hooks that were told to those that Helm ran.
func (r *result) compareHooks(o outcome, t toldRelease) {
	ran := map[id]bool{}
	for i, h := range o.after.releases[t.Release].hooks {
		if h.LastRun.Phase != "" {
			ran[i] = true
		}
	}
	for _, object := range t.Objects {
		if !object.Hook {
			continue
		}
		r.counts["hook"]++
		if !ran[object.id()] {
			r.mismatch("%s: told of the hook %s, which did not run", t.Release, object.id())
		}
		delete(ran, object.id())
	}
	for i := range ran {
		r.mismatch("%s: told nothing of the hook %s, which ran", t.Release, i)
	}
}

// compareFields checks that each told field changed as told, and that each change is in a told field.
func (r *result) compareFields(where string, said []toldField, was, is object, o outcome) {
	before, after := indexFields(was), indexFields(is)
	untold := changedFields(was, is)
	for _, f := range said {
		r.counts["field "+f.Action]++
		from, to := before[f.Path], after[f.Path]
		covered := f.Path
		switch {
		case f.Action == "unknown":
			if !o.Uncertain {
				r.mismatch("%s: %s is unknown, though everything can be known", where, f.Path)
			}
		case f.Sensitive && from.json == "" && to.json == "":
			// The key itself is secret, so only the map that holds it can be checked.
			r.counts["field with a hidden key"]++
			covered = knownPrefix(f.Path, before, after)
			if before[covered].json == after[covered].json {
				r.mismatch("%s: told %s of %s, but nothing changed there", where, f.Action, f.Path)
			}
			untold = withoutHidden(untold, covered, after, o.Imported && f.Action == "remove")
			continue
		case f.Action == "generated" && from.json != to.json:
		case f.Action != fieldAction(from, to):
			r.mismatch("%s: told %s of %s, but it went from %.200s to %.200s", where, f.Action, f.Path, from.json, to.json)
		case f.Sensitive:
			r.counts["field with hidden values"]++
			if f.Path == "spec.replicas" && !o.Imported {
				r.mismatch("%s: its replicas are hidden", where)
			}
		case shown(f.Before) != from.json || shown(f.After) != to.json:
			r.mismatch("%s: told %.200s to %.200s at %s, but it went from %.200s to %.200s", where, f.Before, f.After, f.Path, from.json, to.json)
		}
		untold = slices.DeleteFunc(untold, func(path string) bool { return under(path, covered) })
	}
	for _, path := range untold {
		r.mismatch("%s: told nothing of %s, from %.200s to %.200s", where, path, before[path].json, after[path].json)
	}
}

// withoutHidden drops the paths that a hidden key of the map at covered may stand for. With anyRemoved,
// that is also one key that goes, since after an import there is no telling which were secret.
func withoutHidden(untold []string, covered string, after map[string]field, anyRemoved bool) []string {
	goes := func(path string) bool { return under(path, covered) && after[path].json == "" }
	if i := slices.IndexFunc(untold, goes); i >= 0 && anyRemoved {
		untold = slices.Delete(untold, i, i+1)
	}
	return slices.DeleteFunc(untold, func(path string) bool {
		// "none" is what the charts have in place of a secret that is not given.
		return under(path, covered) && slices.ContainsFunc([]string{secret, secretKey, ".none"}, func(key string) bool {
			return strings.Contains(path[len(covered):], key)
		})
	})
}

// shown returns a told value as [indexFields] would have it.
func shown(told []byte) string {
	var value any
	if decodeJSON(told, &value) != nil || value == nil {
		return ""
	}
	return jsonText(withoutNulls(value))
}

func under(path, outer string) bool {
	rest, found := strings.CutPrefix(path, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// knownPrefix returns the longest part of a path that either object has.
func knownPrefix(path string, before, after map[string]field) string {
	for path != "" && before[path].json == "" && after[path].json == "" {
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return path
}

// A field is the value at one path of an object. The zero value is one that is not there.
type field struct {
	json   string
	parent string
	nested bool // it is a map or a list of named items, so its changes are those of its members
}

func fieldAction(from, to field) string {
	switch {
	case from.json == to.json:
		return "nothing"
	case from.json == "":
		return "add"
	case to.json == "":
		return "remove"
	case from.nested && to.nested:
		return "changes further in"
	}
	return "change"
}

// changedFields returns the paths at which a field was added, removed or changed as a whole.
func changedFields(was, is object) []string {
	before, after := indexFields(was), indexFields(is)
	both := maps.Clone(before)
	maps.Copy(both, after)
	var paths []string
	for path, f := range both {
		inBoth := f.parent == "" || before[f.parent].nested && after[f.parent].nested
		if action := fieldAction(before[path], after[path]); inBoth && action != "nothing" && action != "changes further in" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

var plainKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// indexFields returns every field of an object by its path.
func indexFields(o object) map[string]field {
	fields := map[string]field{}
	var visit func(path, parent string, value any)
	visit = func(path, parent string, value any) {
		members := map[string]any{}
		values, isMap := value.(map[string]any)
		for key, member := range values {
			if plainKey.MatchString(key) {
				members[strings.TrimPrefix(path+"."+key, ".")] = member
			} else {
				members[path+"["+strconv.Quote(key)+"]"] = member
			}
		}
		items := namedItems(value)
		for name, item := range items {
			members[path+"["+name+"]"] = item
		}
		fields[path] = field{jsonText(value), parent, isMap || items != nil}
		for memberPath, member := range members {
			visit(memberPath, path, member)
		}
	}
	visit("", "", withoutNulls(o.Object))
	return fields
}

// namedItems returns the items of a list by their names, or nil unless each is a map with a name of its own.
func namedItems(value any) map[string]any {
	list, _ := value.([]any)
	items := map[string]any{}
	for _, item := range list {
		fields, _ := item.(map[string]any)
		if name, named := fields["name"].(string); named {
			items[name] = item
		}
	}
	if len(list) == 0 || len(items) != len(list) {
		return nil
	}
	return items
}

// withoutNulls drops the keys that are null, which mean the same to Kubernetes as keys that are not there.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, member := range value {
			if member != nil {
				kept[key] = withoutNulls(member)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = withoutNulls(item)
		}
		return kept
	}
	return value
}
