package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Preview is what one package's change will do to what is running.
type Preview struct {
	Address string
	Deposed string // the key of a deposed object at Address
	Action  string // "create", "update", "replace" or "delete"

	Package  string // its name; empty if that is not known yet
	From, To string // its versions; empty where there is none, or it is not known

	Releases   []ReleaseChange // what is lost comes first
	Incomplete string          // why there may be more releases than those
}

// A ReleaseAction is the fate of a Helm release.
type ReleaseAction string

// The fates of a release.
const (
	Uninstall ReleaseAction = "uninstall"
	Orphan    ReleaseAction = "orphan" // it keeps running, and no package deploys it any more
	Reinstall ReleaseAction = "reinstall"
	Upgrade   ReleaseAction = "upgrade"
	Install   ReleaseAction = "install"
)

// A ReleaseChange is what becomes of one Helm release.
type ReleaseChange struct {
	Release   string // "namespace/name"
	Action    ReleaseAction
	Component string
	Values    []ValueChange // in order of path
	Problem   string        // what could not be read, so that its values are unknown
}

// A ValueAction is what becomes of one value.
type ValueAction string

// What can become of a value.
const (
	ValueRemoved ValueAction = "remove"
	ValueChanged ValueAction = "change"
	ValueUnknown ValueAction = "unknown" // it cannot be worked out, and may stay as it is
	ValueAdded   ValueAction = "add"
)

// A ValueChange is one of a release's values that changes, or may. A list is one value.
type ValueChange struct {
	Path   string // with dots; "." is all of them. For raw manifests it starts with the object's "Kind/name"
	Action ValueAction

	// Before and After are set on each side that has a known value: to the value as
	// JSON, or to "(sensitive value)". Show them only to someone who asks for values.
	Before, After string
}

// previews returns one for each package that changes.
func (f *facts) previews() []Preview {
	var previews []Preview
	for _, p := range f.packages {
		if f.current(p) && (p.deploys() || p.removes()) {
			previews = append(previews, f.preview(p))
		}
	}
	return previews
}

func (f *facts) preview(p *instance) Preview {
	v := Preview{Address: p.address, Deposed: p.deposed, Action: p.action(), Incomplete: f.incomplete(p)}
	if p.managed() {
		v.Package, v.From = p.id().Name, p.before.text("version")
	}
	if p.sound() {
		v.From = p.record.Data.Metadata.Version
	}
	if pkg := p.source.Package; pkg != nil {
		v.Package, v.To = pkg.Metadata.Name, pkg.Metadata.Version
	}
	if _, known := p.target(); p.fate == updated && !known {
		return v
	}

	screen := p.screen()
	for _, o := range p.outcomes {
		if o.action != Install && o.action != Upgrade && p.fate == updated && p.componentsUnknown() {
			continue // it may yet be among the components
		}
		change := ReleaseChange{Release: o.String(), Action: o.action, Component: o.component}
		if o.deploys() {
			change.Values = screen.show(o.differences)
			change.Problem = o.problem()
		}
		v.Releases = append(v.Releases, change)
	}
	slices.SortStableFunc(v.Releases, func(a, b ReleaseChange) int { return cmp.Compare(a.rank(), b.rank()) })
	return v
}

func (p *instance) action() string {
	switch {
	case p.removes() && p.creates:
		return "replace"
	case p.removes():
		return "delete"
	case p.creates:
		return "create"
	}
	return "update"
}

// incomplete says why not all of p's releases are known, or is empty.
func (f *facts) incomplete(p *instance) string {
	_, known := p.target()
	switch {
	case p.deploys() && p.source.Package == nil:
		return "its source has not been read"
	case p.deploys() && !known:
		return "its namespace is not known until apply"
	case p.deploys() && p.componentsUnknown():
		return "its components are not known until apply"
	case p.managed() && !p.sound() && (f.records == nil || p.record != nil):
		return "its record has not been read"
	}
	return ""
}

// problem says what could not be read of a release that is deployed, or is empty.
func (o *outcome) problem() string {
	if o.live.Problem != "" {
		return "the release cannot be read: " + o.live.Problem
	}
	return o.unreadable
}

// rank orders releases by how much they lose.
func (c ReleaseChange) rank() int {
	has := func(action ValueAction) bool {
		return slices.ContainsFunc(c.Values, func(v ValueChange) bool { return v.Action == action })
	}
	return slices.Index([]bool{
		c.Action == Uninstall,
		c.Action == Orphan,
		c.Action == Reinstall,
		c.Action == Upgrade && has(ValueRemoved),
		c.Action == Upgrade && has(ValueChanged),
		c.Action == Upgrade && len(c.Values) > 0,
		c.Action == Install,
		true,
	}, true)
}

func dotted(path []string) string { return cmp.Or(strings.Join(path, "."), ".") }

// notes says what went unchecked without being anyone's fault.
func (f *facts) notes() []string {
	var notes []string
	if withheld := f.withheld(); len(withheld) > 0 {
		notes = append(notes, fmt.Sprintf(
			"these credentials may not read %s, so values, and what depends on a release, went unchecked; an apply checks them", releaseList(withheld)))
	}
	for _, p := range f.packages {
		if p.rendering.Problem != "" {
			notes = append(notes, fmt.Sprintf("the values of %s were not held to a schema: %s", p.label(), p.rendering.Problem))
		}
		notes = append(notes, p.uncompared...)
	}
	return notes
}

// withheld returns the releases that a plan's credentials could not read.
func (f *facts) withheld() []Release {
	var releases []Release
	for release, l := range f.Releases {
		if f.excused(l) {
			releases = append(releases, release)
		}
	}
	slices.SortFunc(releases, func(a, b Release) int { return cmp.Compare(a.String(), b.String()) })
	return releases
}

// few joins the first names, and counts the rest.
func few(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}
