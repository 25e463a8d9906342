package guard

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/verdict"
)

// eachObject yields every object that a judged change handles, with its step.
func eachObject(f *forecast.Forecast) iter.Seq2[forecast.Step, *rollout.Object] {
	return func(yield func(forecast.Step, *rollout.Object) bool) {
		for s := range f.EachStep() {
			for _, o := range s.Objects {
				if !yield(s, o) {
					return
				}
			}
		}
	}
}

// shown returns an object's identity as it may be shown.
func shown(s forecast.Step, o *rollout.Object) manifest.Key { return s.Outcome.Screen.Key(o) }

// aboutObject returns a finding about one object. It only warns if a command that runs first may have prepared the ground.
func aboutObject(s forecast.Step, o *rollout.Object, severity Severity, summary, detail string, hints ...Hint) verdict.Finding {
	finding := withObject(s, o, about(s.Package, severity, summary, detail, hints...))
	if severity != Block {
		return finding
	}
	return unlessPrepared(s.PreparedBy(o.Key.Name), finding)
}

func withObject(s forecast.Step, o *rollout.Object, finding verdict.Finding) verdict.Finding {
	finding.Object, finding.ObjectKey = shown(s, o).String(), o.Key
	return finding
}

// unlessPrepared turns a block into a warning if a command may have removed its cause. command is that command's label, or is empty.
func unlessPrepared(command string, finding verdict.Finding) verdict.Finding {
	if command == "" {
		return finding
	}
	return softened(finding, fmt.Sprintf("This only warns, because %s runs first and names it. tf cannot tell what that does.", command))
}

// softened turns a block into a warning, and adds a sentence that says why.
func softened(finding verdict.Finding, why string) verdict.Finding {
	if finding.Severity == Block {
		finding.Severity = Warn
		finding.Detail = strings.TrimSpace(finding.Detail + " " + why)
	}
	return finding
}

// releaseOf names a step's release in a sentence.
func releaseOf(s forecast.Step) string {
	if s.Outcome.Manifest != "" {
		return fmt.Sprintf("manifest %s (Helm release %s)", s.Outcome.Manifest, s.Release)
	}
	return "Helm release " + s.Release.String()
}

// halfWay says what a failure at a step leaves behind.
func halfWay(s forecast.Step) string {
	if len(s.Package.Uninstalled()) > 0 {
		return failureDetail(s.Package)
	}
	return fmt.Sprintf("The apply would stop at %s, and what was deployed before it would stay.", releaseOf(s))
}

// kubectl returns a command for one object, such as "kubectl annotate secret login --namespace web a=b".
func kubectl(verb string, key manifest.Key, arguments ...string) string {
	words := []string{"kubectl", verb, strings.ToLower(key.Kind.String()), key.Name}
	if key.Namespace != "" {
		words = append(words, "--namespace", key.Namespace)
	}
	words = append(words, arguments...)
	for i, word := range words {
		words[i] = verdict.ShellWord(word)
	}
	return strings.Join(words, " ")
}

const keepAnnotation = manifest.ResourcePolicy + "=keep"

// handOver returns the command that gives an object to a release. With keep, the release that had it does not delete it.
func handOver(key manifest.Key, heir Release, keep bool) string {
	arguments := []string{"--overwrite", manifest.ReleaseName + "=" + heir.Name, manifest.ReleaseNamespace + "=" + heir.Namespace}
	if keep {
		arguments = append(arguments, keepAnnotation)
	}
	return kubectl("annotate", key, arguments...)
}

// peerWhere returns what another step does to the same object, if that is what is wanted. Otherwise it returns nil.
func peerWhere(o *rollout.Object, wanted func(*rollout.Object) bool) *rollout.Object {
	if i := slices.IndexFunc(o.Peers, wanted); i >= 0 {
		return o.Peers[i]
	}
	return nil
}

func isApplied(o *rollout.Object) bool { return o.New != nil }

func isDeleted(o *rollout.Object) bool { return o.Action == verdict.Delete }

func fieldPaths(s forecast.Step, o *rollout.Object, paths []manifest.Path) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = s.Outcome.Screen.FieldPath(o, path)
	}
	return verdict.Few(names)
}

// mayHoldData reports whether data-loss protects an object. A CRD counts whether or not it has objects.
func mayHoldData(f *forecast.Forecast, o manifest.Object) bool {
	_, stores := f.StoresData(o)
	return stores || o.Kind() == manifest.CRD
}
