package fact

import "github.com/tapguard/tapguard/internal/manifest"

// An API is what a cluster serves.
type API struct {
	Version   KubeVersion
	Resources []Resource // of each kind, the preferred version comes first
	// Unlisted are the group versions whose kinds are not known, because their own server did not answer.
	Unlisted  []string
	Problem   string
	Forbidden bool // the Problem is that the credentials may not read it
}

// KubeVersion is the version that an API server gives for itself.
type KubeVersion struct{ GitVersion, Major, Minor string }

// A Resource is one kind in one API version.
type Resource struct {
	APIVersion string // such as "apps/v1"
	Kind       string // such as "Deployment"
	Plural     string // such as "deployments"
	Namespaced bool
}

// A Ref names one object or, without a name, all objects of a kind: those in a namespace, or else those in the cluster.
type Ref struct {
	Resource        Resource
	Namespace, Name string
}

// Found is the answer to a [Ref].
type Found struct {
	Objects   []manifest.Object // none if there is no such object
	Problem   string
	Forbidden bool // the Problem is that the credentials may not read it
	// Unconverted says that the Problem is the webhook which converts the kind from the version that is stored.
	Unconverted bool
}

// A DryRun asks the API server what it would make of one object, if Helm applied it.
type DryRun struct {
	Ref     Ref
	Release Release         // Helm marks the object as this release's
	Object  manifest.Object // as it is in the new manifest
	Stored  manifest.Object // as it is in the stored manifest; nil if it is not there
	Live    manifest.Object // as it is in the cluster; nil if it is not there

	ServerSide     bool // otherwise Helm sends a three-way patch
	FromClientSide bool // the revision in force was applied client-side, or this is a first install
	ForceConflicts bool
	// Anew says that Helm will create the object, though today the cluster has one of its name.
	Anew bool
}

// An Answer is the API server's answer to a [DryRun].
type Answer struct {
	Kind    AnswerKind
	Result  manifest.Object // what the object would be, if it is accepted
	Message string          // why it is not accepted. The server's words can quote values
	Fields  []string        // the fields that the server names, without a leading dot
	// Managers are the other managers of the fields, for a conflict.
	Managers []string
}

// An AnswerKind is one sort of [Answer].
type AnswerKind int

// The zero value is a dry run that was not made, so a missing answer is never a pass.
const (
	Unanswered    AnswerKind = iota // the server could not be asked, or failed
	Accepted                        // the server would take the object
	Invalid                         // a field is immutable, or its value is not allowed
	Malformed                       // a field is not in the kind's schema, or has the wrong type
	Conflict                        // another manager owns a field
	Denied                          // an admission policy, a webhook or a quota says no
	NoNamespace                     // the object's namespace does not exist
	WebhookDown                     // a webhook did not answer, or takes no dry run
	NotAuthorized                   // the credentials may not patch or create the object
)

// ZarfState is what Zarf keeps about a cluster that it has initialised. The zero value is a cluster without it.
type ZarfState struct {
	Exists bool
	// Markers are Zarf's own variables, by their markers, such as "###ZARF_REGISTRY###". One that cannot be read from the state is left out.
	Markers map[string]Marker
	// ComponentMarkers are those that Zarf gives only to a component of a certain name, such as "zarf-agent".
	ComponentMarkers map[string]map[string]Marker
	// Public is what a template of Zarf's sees as .State, without the credentials.
	Public map[string]any

	Registry  string // the address that the agent sends images to
	Agent     bool   // Zarf's agent is set up
	AgentOnly bool   // the agent changes only the pods and namespaces that opt in

	Problem   string
	Forbidden bool // the Problem is that the credentials may not read it
}

// A Marker is what Zarf puts in place of a text such as ###ZARF_VAR_DOMAIN###.
type Marker struct {
	Value      string
	AutoIndent bool // each further line of the value is indented as far as the marker
	Sensitive  bool
}
