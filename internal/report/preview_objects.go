package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A section is a part of a preview. They are in the order in which an operator needs them.
type section int

const (
	ofLostData section = iota
	ofLostReleases
	ofDeletes
	ofKept
	ofRestarts
	ofImages
	ofDefinitions
	ofPermissions
	ofUpdates
	ofCreates
	ofHooks
	ofActions
	ofReleases
)

// objectRows returns a row for each object that changes. It only counts those whose version labels alone do, unless values are shown.
func (r Report) objectRows(releases []verdict.ReleaseChange) (rows []row, labelled int) {
	type identity struct{ group, kind, namespace, name string }
	identify := func(o verdict.ObjectChange) identity { return identity{o.Group, o.Kind, o.Namespace, o.Name} }
	var objects []verdict.ObjectChange
	deleted, created := map[identity]bool{}, map[identity]bool{}
	for _, c := range releases {
		for _, o := range c.Objects {
			objects = append(objects, o)
			deleted[identify(o)] = deleted[identify(o)] || o.Action == verdict.Delete
			created[identify(o)] = created[identify(o)] || o.Action == verdict.Create && !o.Hook
		}
	}

	for _, o := range objects {
		remade := deleted[identify(o)] && created[identify(o)] && !o.Hook
		switch {
		case remade && o.Action == verdict.Create:
		case onlyVersionLabels(o) && !o.Restarts && !r.ShowValues:
			labelled++
		default:
			row := r.objectRow(o)
			if remade {
				row.detail = strings.TrimPrefix(row.detail+", and made again", ", ")
			}
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.section, b.section) })
	return rows, labelled
}

func onlyVersionLabels(o verdict.ObjectChange) bool {
	return o.Action == verdict.Update && !slices.ContainsFunc(o.Fields, func(f verdict.FieldChange) bool { return !f.IsVersionLabel })
}

func (r Report) objectRow(o verdict.ObjectChange) row {
	shown := row{
		verb: verbOf(o), subject: o.Kind + " " + objectName(o), detail: objectDetail(o),
		section: sectionOf(o), kinds: []string{o.Kind}, names: []string{objectName(o)}, lost: o.Action == verdict.Delete || o.HoldsData,
	}
	if r.ShowValues && len(o.Fields) > 0 {
		shown.detail = ""
		for _, f := range o.Fields {
			shown.under = append(shown.under, changeLines(string(f.Action), f.Path, f.Before, f.After)...)
		}
	}
	return shown
}

func verbOf(o verdict.ObjectChange) string {
	switch {
	case o.Hook:
		return "hook"
	case o.Restarts:
		return "restart"
	}
	return string(o.Action)
}

func objectName(o verdict.ObjectChange) string {
	if o.Namespace == "" {
		return o.Name
	}
	return o.Namespace + "/" + o.Name
}

func sectionOf(o verdict.ObjectChange) section {
	switch {
	case o.HoldsData:
		return ofLostData
	case o.Hook:
		return ofHooks
	case o.Action == verdict.Delete:
		return ofDeletes
	case o.Action == verdict.Keep:
		return ofKept
	case o.Restarts:
		return ofRestarts
	case len(o.Images) > 0:
		return ofImages
	case o.Kind == manifest.CRD.Name:
		return ofDefinitions
	case o.Group == manifest.RBAC:
		return ofPermissions
	case o.Action == verdict.Create:
		return ofCreates
	}
	return ofUpdates
}

// objectDetail says in a few words what changes in an object.
func objectDetail(o verdict.ObjectChange) string {
	switch {
	case o.HoldsData:
		return "holds data"
	case o.Action == verdict.Keep:
		return "leaves the release, and stays"
	case onlyVersionLabels(o):
		return "version labels"
	}
	var parts []string
	for _, image := range o.Images {
		parts = append(parts, imageDetail(image))
	}
	for _, f := range o.Fields {
		if !f.IsVersionLabel && (!f.IsImage || f.After == "") {
			parts = append(parts, fieldDetail(o, f))
		}
	}
	return firstOf(slices.Compact(parts))
}

// imageDetail leaves out the registry and the path that two images share.
func imageDetail(image verdict.ImageChange) string {
	if image.Before == "" {
		return "image " + image.After
	}
	if path.Dir(image.Before) == path.Dir(image.After) {
		return fmt.Sprintf("image %s -> %s", path.Base(image.Before), path.Base(image.After))
	}
	return fmt.Sprintf("image %s -> %s", image.Before, image.After)
}

var (
	inPod    = regexp.MustCompile(`^spec\.(jobTemplate\.spec\.)?template\.(spec|metadata)\.`)
	inSchema = regexp.MustCompile(`^spec\.versions\[[^\]]*\]\.schema\..*`)
)

func fieldDetail(o verdict.ObjectChange, f verdict.FieldChange) string {
	if o.Kind == manifest.CRD.Name && inSchema.MatchString(f.Path) {
		return "schema"
	}
	short := inPod.ReplaceAllString(f.Path, "")
	if f.Action == verdict.FieldChanged {
		return short
	}
	return fmt.Sprintf("%s (%s)", short, f.Action)
}

// firstOf joins as many parts as fit in a column, and counts the rest.
func firstOf(parts []string) string {
	const width = 72
	text := ""
	for i, part := range parts {
		switch {
		case i == 0:
			text = part
		case len(text)+len(part) > width:
			return fmt.Sprintf("%s and %d more", text, len(parts)-i)
		default:
			text += ", " + part
		}
	}
	return text
}

// changeLines returns one value's or field's change. A text of several lines is shown as a diff.
func changeLines(action, name, before, after string) []string {
	head := fmt.Sprintf("%-7s %s", action, name)
	var oldText, newText string
	isText := func(side string, text *string) bool { return side == "" || json.Unmarshal([]byte(side), text) == nil }
	hasLines := func(text string) bool { return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") }
	if isText(before, &oldText) && isText(after, &newText) && (hasLines(oldText) || hasLines(newText)) {
		return append([]string{head + ":"}, textDiff(oldText, newText)...)
	}
	if sides := slices.DeleteFunc([]string{before, after}, func(side string) bool { return side == "" }); len(sides) > 0 {
		head += ": " + strings.Join(sides, " -> ")
	}
	return []string{head}
}

func textDiff(before, after string) []string {
	const headerLines = 3 // they name the two files
	lines := strings.Split(strings.TrimSuffix(string(diff.Diff("", []byte(before), "", []byte(after))), "\n"), "\n")
	lines = lines[min(headerLines, len(lines)):]
	for i, line := range lines {
		lines[i] = "  " + strings.ReplaceAll(line, "\t", "    ")
	}
	return lines
}
