package rollout

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A forecast holds only if the steps before it do what they are expected to. This file says where they may do more.

// A Command is an action or a hook. There is no telling what it does, but for the names that it mentions.
type Command struct {
	Label string // such as `action "Make room"`; fit to be shown
	Text  string
}

// commands returns what a step runs: its action, or the pods of its hooks. With onlyBefore, it leaves out the hooks that run last.
func (s *Step) commands(onlyBefore bool) []Command {
	if s.Command != nil {
		return []Command{*s.Command}
	}
	var commands []Command
	for _, o := range s.Objects {
		if onlyBefore && !o.Hook && !o.InCRDs {
			break
		}
		if !o.Hook || o.New.Pod() == nil {
			continue
		}
		var words []string
		for _, container := range o.New.Containers() {
			for _, list := range []string{"command", "args"} {
				items, _ := container[list].([]any)
				for _, item := range items {
					words = append(words, fmt.Sprint(item))
				}
			}
			for _, variable := range container.Items("env") {
				words = append(words, variable.Text("value"))
			}
		}
		commands = append(commands, Command{Label: "a hook of Helm release " + s.Release.String(), Text: strings.Join(words, " ")})
	}
	return commands
}

func (s *Step) commandsBefore() []Command {
	var commands []Command
	for _, earlier := range s.Earlier {
		commands = append(commands, earlier.commands(false)...)
	}
	return append(commands, s.commands(true)...)
}

// NamedBy returns the label of a command that runs first and names one of the objects. It is empty if there is none.
func (s *Step) NamedBy(objectNames ...string) string {
	return s.firstCommand(func(c Command) bool { return slices.ContainsFunc(objectNames, c.names) })
}

// PreparedBy is [Step.NamedBy], for which a command that names the step's release will also do.
func (s *Step) PreparedBy(objectNames ...string) string {
	return cmp.Or(s.NamedBy(objectNames...), s.firstCommand(func(c Command) bool { return c.namesRelease(s.Release.Name) }))
}

// SavedBy is [Step.PreparedBy] for an object that the step deletes, and is stricter. Packages
// often re-annotate their database, or name their release, for reasons that save nothing.
func (s *Step) SavedBy(objectName string) string {
	return s.firstCommand(func(c Command) bool {
		if strings.Contains(c.Text, "resource-policy") {
			return c.names(objectName) || c.namesRelease(s.Release.Name)
		}
		c.Text = marksObject.ReplaceAllString(c.Text, "")
		return c.names(objectName)
	})
}

func (s *Step) firstCommand(matches func(Command) bool) string {
	for _, command := range s.commandsBefore() {
		if matches(command) {
			return command.Label
		}
	}
	return ""
}

// names reports whether the command may change an object of that name.
func (c Command) names(name string) bool {
	return !c.onlyReads() && mentions(namespaceFlag.ReplaceAllString(c.Text, " "), name)
}

// namesRelease passes over "deploy/web", which is about an object named web, and not about a release of that name.
func (c Command) namesRelease(name string) bool {
	c.Text = typedName.ReplaceAllString(c.Text, " ")
	return c.names(name)
}

var (
	// A namespace often has the name of its release, and of the release's main object.
	namespaceFlag = regexp.MustCompile(`\s(-n|--namespace)[\s=]+\S+`)
	typedName     = regexp.MustCompile(`\s[a-z]+/[a-z0-9-]+(\s|$)`)

	// marksObject is the rest of a call of kubectl that only sets annotations or labels.
	marksObject = regexp.MustCompile(`\s(annotate|label)\s(\\\n|[^\n;&|])*`)

	readsCluster = regexp.MustCompile(`\bkubectl\b`)
	mayWrite     = regexp.MustCompile(`\b(helm|apply|create|delete|patch|replace|edit|annotate|label|scale|set|restart|undo|exec|run)\s`)
	shellOption  = regexp.MustCompile(`\bset\s+[-+]`)
	separators   = regexp.MustCompile(`[^\w.-]+`)
)

// onlyReads reports whether the command calls kubectl, and has none of the verbs that change something.
func (c Command) onlyReads() bool {
	return readsCluster.MatchString(c.Text) && !mayWrite.MatchString(shellOption.ReplaceAllString(c.Text, " "))
}

// mentions reports whether a text has a name as a whole. "web-cache" does not mention "web".
func mentions(text, name string) bool {
	padded := func(s string) string { return " " + separators.ReplaceAllString(s, " ") + " " }
	return name != "" && strings.Contains(padded(text), padded(name))
}

// FollowsUnknown reports whether something of unknown effect comes first: a release whose objects are unknown, or another sort of resource.
func (s *Step) FollowsUnknown() bool {
	return s.afterOthers || slices.ContainsFunc(s.Earlier, func(earlier *Step) bool { return earlier.Gap.Kind != NoGap })
}

// FollowsOtherResource reports whether a resource that is no package changes first.
func (s *Step) FollowsOtherResource() bool { return s.afterOthers }

// byNow returns the earlier steps, and then this one.
func (s *Step) byNow() []*Step { return slices.Concat(s.Earlier, []*Step{s}) }

// HandlesByNow reports whether this step or an earlier one has an object of a kind.
func (s *Step) HandlesByNow(kind manifest.Kind) bool {
	has := func(s *Step) bool {
		return slices.ContainsFunc(s.Objects, func(o *Object) bool { return o.Key.Kind == kind })
	}
	return slices.ContainsFunc(s.byNow(), has)
}

// FollowsUnknownOf reports whether an earlier step handles a release, with objects that are unknown.
func (s *Step) FollowsUnknownOf(release fact.Release) bool {
	return slices.ContainsFunc(s.Earlier, func(earlier *Step) bool {
		return earlier.Gap.Kind != NoGap && (earlier.Release == release || earlier.Release == fact.Release{})
	})
}

// FollowsProgram reports whether a command runs first, or a pod starts. Either can make objects and kinds that no manifest has.
func (s *Step) FollowsProgram() bool {
	return slices.ContainsFunc(s.Earlier, func(earlier *Step) bool {
		return earlier.Command != nil || slices.ContainsFunc(earlier.Objects, (*Object).startsPods)
	})
}

// FollowsProgram is [Step.FollowsProgram] for one object. Helm looks a hook's kind up only
// when the hook's turn comes, so for a hook the pods of its own release count too.
func (o *Object) FollowsProgram() bool {
	return o.Step.FollowsProgram() || o.Hook && slices.ContainsFunc(o.Step.Objects, (*Object).startsPods)
}

func (o *Object) startsPods() bool {
	return o.Action == verdict.Create && o.New.Pod() != nil || o.Restarts()
}

// FollowsChange reports whether anything is done before the object is applied that can change what admission allows.
func (o *Object) FollowsChange() bool {
	s := o.Step
	if s.FollowsUnknown() || len(s.commandsBefore()) > 0 || slices.ContainsFunc(s.Earlier, (*Step).ChangesObjects) {
		return true
	}
	return slices.ContainsFunc(s.Objects[:slices.Index(s.Objects, o)], func(before *Object) bool {
		return before.Changes() && bearsOnAdmission(before.Key.Kind)
	})
}

func bearsOnAdmission(kind manifest.Kind) bool {
	switch kind.Name {
	case "ResourceQuota", "LimitRange", "ServiceAccount", "PriorityClass", "RuntimeClass", "StorageClass", "IngressClass":
		return true
	}
	return kind.IsCustom() || kind.Group == manifest.Admission || kind.Group == manifest.RBAC
}

// Follows reports whether the step is made after another.
func (s *Step) Follows(other *Step) bool { return slices.Contains(s.Earlier, other) }

// TakesTurnsWith reports whether one of two steps is made after the other.
func (s *Step) TakesTurnsWith(other *Step) bool { return s.Follows(other) || other.Follows(s) }
