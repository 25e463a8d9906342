package rollout

import (
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
)

// A World answers the questions that a rollout has. It is safe for concurrent use.
type World interface {
	API() fact.API
	ZarfState() fact.ZarfState
	Find([]fact.Ref) []fact.Found
	DryRun([]fact.DryRun) []fact.Answer
	Render(fact.RenderJob, fact.Lookup) fact.Rendering
	// Expect announces releases to be checked, and Done reports one of them.
	Expect(releases int)
	Done()
}

// A Sequence is steps that are made in order, such as the deployment of one package.
type Sequence struct {
	Steps []*Step
	// After are all the sequences that end before this one begins, in an order in which they can be made.
	After []*Sequence
	// AfterOthers says that resources other than packages change first. There is no telling what those do to the cluster.
	AfterOthers bool

	done chan struct{}
}

// A Step is one thing that Zarf does. It has a Command or a Job, or else it uninstalls a release.
type Step struct {
	Address string // of the resource that it is for
	Release fact.Release
	Command *Command
	Job     *Job

	// Stored and StoredHooks are those of the revision in force. StoredJob, if it is set, is rendered to stand in for them.
	Stored, StoredHooks []manifest.Object
	StoredJob           *Job

	// Imagined says that the step is not part of the change. It shows what an uninstall would do, and no other step sees it.
	Imagined bool

	Method
	Gap Gap // if it is set beforehand, the step is not played

	// The rest is set by [Play].
	Rendering fact.Rendering
	Objects   []*Object // in the order in which Helm handles them, with those that do not change
	Skipped   []*Object // those in crds/, which an upgrade skips
	Missed    []string  // the names that the templates looked up and did not find
	Earlier   []*Step

	player      *player
	afterOthers bool
	api         fact.API // what the cluster serves at the step's turn
	byKey       map[manifest.Key]*Object
	readsData   bool // a template looked up a Secret or a ConfigMap
}

// A Job is a release to render.
type Job struct {
	fact.RenderJob
	// Knows reports whether a marker in the rendered text has a value. One that an action will set counts.
	Knows func(marker string) bool
}

// A Method is how Helm applies a release.
type Method struct {
	ServerSide     bool
	FromClientSide bool
	ForceConflicts bool
	DryRun         bool // whether to ask the API server
}

// A Gap is why a step's objects are unknown. The zero value is none.
type Gap struct {
	Kind   GapKind
	Reason string // fit to be shown
}

// A GapKind is one sort of [Gap].
type GapKind int

// The sorts of gap.
const (
	NoGap       GapKind = iota
	NotYet              // only the apply will know
	Reported            // another check reports the cause
	Forbidden           // the credentials may not read something
	Unrendered          // the chart is past a limit, or cannot be read
	Unanswered          // the API server did not answer
	Unconverted         // an object cannot be read while its kind's conversion webhook is down
)

// GapOfRead returns the gap that a failed read leaves.
func GapOfRead(problem string, forbidden bool) Gap {
	if forbidden {
		return Gap{Forbidden, problem}
	}
	return Gap{Unanswered, problem}
}

// Fails reports whether Helm would stop before it touches an object.
func (s *Step) Fails() bool { return s.Rendering.Failure.Summary != "" }

// IsKnown reports whether the step's objects are known.
func (s *Step) IsKnown() bool { return s.Gap.Kind == NoGap && !s.Fails() }

// IsInstall reports whether the step makes a release's first revision.
func (s *Step) IsInstall() bool { return s.Job != nil && s.Job.Revision <= 1 }

// ChangesObjects reports whether the step creates, updates or deletes an object of the release.
func (s *Step) ChangesObjects() bool {
	return slices.ContainsFunc(s.Objects, func(o *Object) bool { return !o.Hook && o.Changes() })
}
