package verdict

// A Preview is what one package's change will do to what is running.
type Preview struct {
	Address string
	Deposed string // the key of a deposed object at Address
	Action  string // "create", "update", "replace" or "delete"

	Package  string // its name; empty if that is not known yet
	From, To string // its versions; empty where there is none, or it is not known

	Releases   []ReleaseChange // what is lost comes first
	Incomplete string          // why there may be more releases than those
	Actions    []ActionChange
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

	Manifest  string        // for raw manifests, their name in the package
	Effective []ValueChange // the Values that have an effect on an object, or may

	// Objects are those that change. They are unknown if ObjectsUnknown says why, and were not looked at if Rendered is false.
	Objects        []ObjectChange
	ObjectsUnknown string
	Rendered       bool
	FromState      bool     // the release could not be read, so the old side is a rendering of what is in state
	Assumed        []string // the variables and values that an action sets, and that are assumed to stay as they are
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
