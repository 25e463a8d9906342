package verdict

// An ObjectAction is the fate of a Kubernetes object.
type ObjectAction string

// The fates of an object.
const (
	Create ObjectAction = "create"
	Update ObjectAction = "update"
	Delete ObjectAction = "delete"
	Keep   ObjectAction = "keep" // it leaves the release, and stays in the cluster
)

// An ObjectChange is what becomes of one Kubernetes object.
type ObjectChange struct {
	Kind, Group, Namespace, Name string

	Action    ObjectAction
	Restarts  bool // its pod template changes
	Hook      bool
	HoldsData bool // it is deleted, and is of a kind that data-loss protects

	Fields []FieldChange // of an update
	Images []ImageChange
}

// A FieldAction is what becomes of one field.
type FieldAction string

// What can become of a field.
const (
	FieldAdded     FieldAction = "add"
	FieldChanged   FieldAction = "change"
	FieldRemoved   FieldAction = "remove"
	FieldGenerated FieldAction = "generated" // a template makes it anew, by chance or from the time
	FieldUnknown   FieldAction = "unknown"   // it cannot be worked out, and may stay as it is
)

// A FieldChange is one field of an object that changes, or may.
type FieldChange struct {
	Path   string
	Action FieldAction

	// Before and After are as in a [ValueChange]. Only an image has them unless values were asked for.
	Before, After string

	IsImage        bool
	IsVersionLabel bool
}

// An ImageChange is an image that a container gets. Before is empty for a new container. Either can be "(sensitive value)".
type ImageChange struct{ Before, After string }

// An ActionChange is one of a package's actions that may do something else than at the last deployment.
type ActionChange struct {
	Component string
	Name      string   // its description, or else the start of its command
	New       bool     // the deployed package does not have it as it is
	Variables []string // those that it uses, and that change
}
