package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// A report is the part of tf's JSON that is held to what happened. Nothing here uses tf's own code.
type report struct {
	Findings []struct{ Check, Address, Summary string }
	Changes  []struct {
		Address  string
		Releases []toldRelease
	}
}

type toldRelease struct {
	Release, Action string
	Values          []struct {
		Path, Action  string
		Before, After json.RawMessage
	}
}

// caseLists is a recording's cases.json. It has addresses.
type caseLists struct {
	Failed    []string // the provider's apply did
	Uncertain []string // these use what no preview can know
}

// A release is the last revision of one, with its values flattened to dotted paths.
type release struct {
	uid    string
	first  bool
	values map[string]string // as JSON
}

// A result is what a comparison found, and how much it had to look at.
type result struct {
	mismatches             []string
	cases, failed, unknown int
	fates, values          map[string]int // by action
}

func (r *result) String() string {
	return fmt.Sprintf("%d mismatches in %d changes, of which %d failed as foretold; releases %v; values %v and %d unknown",
		len(r.mismatches), r.cases, r.failed, r.fates, r.values, r.unknown)
}

func (r *result) mismatch(format string, args ...any) {
	r.mismatches = append(r.mismatches, fmt.Sprintf(format, args...))
}

// compare holds tf's report to a recording.
func compare(recording string, told []byte) (*result, error) {
	var r report
	var cases caseLists
	text, err := os.ReadFile(filepath.Join(recording, "cases.json"))
	before, beforeErr := readReleases(filepath.Join(recording, "before.jsonl"))
	after, afterErr := readReleases(filepath.Join(recording, "after.jsonl"))
	if err := errors.Join(err, beforeErr, afterErr, json.Unmarshal(text, &cases), json.Unmarshal(told, &r)); err != nil {
		return nil, err
	}

	found := &result{fates: map[string]int{}, values: map[string]int{}}
	if bytes.Contains(told, []byte(secret)) {
		found.mismatch("the report shows a sensitive value")
	}
	previewed := map[string]bool{}
	for _, change := range r.Changes {
		found.cases++
		previewed[change.Address] = true
		failed, reason := slices.Contains(cases.Failed, change.Address), r.finding("deploy-would-fail", change.Address)
		switch {
		case failed != (reason != ""):
			found.mismatch("%s: failed is %t, and tf said %q", change.Address, failed, reason)
		case failed:
			found.failed++
		default:
			own := func(name string) bool { return addressOf(name) == change.Address }
			found.compareChange(change.Releases, only(before, own), only(after, own), slices.Contains(cases.Uncertain, change.Address))
		}
	}
	// What has no preview must not have changed.
	for name, live := range after {
		if !previewed[addressOf(name)] && before[name].uid != live.uid {
			found.mismatch("%s changed without a preview", name)
		}
	}
	return found, nil
}

func (r report) finding(check, address string) string {
	for _, f := range r.Findings {
		if f.Check == check && f.Address == address {
			return f.Summary
		}
	}
	return ""
}

// addressOf returns the case that a release belongs to.
func addressOf(release string) string {
	return "uds_package." + release[:strings.IndexAny(release, "-/")]
}

func only(all map[string]release, wanted func(name string) bool) map[string]release {
	some := maps.Clone(all)
	maps.DeleteFunc(some, func(name string, _ release) bool { return !wanted(name) })
	return some
}

func fate(before, after release) string {
	switch {
	case before.uid == "" && after.uid == "":
		return "nothing"
	case before.uid == "":
		return "install"
	case after.uid == "":
		return "uninstall"
	case before.uid == after.uid:
		return "orphan"
	case after.first:
		return "reinstall"
	}
	return "upgrade"
}

func (r *result) compareChange(told []toldRelease, before, after map[string]release, uncertain bool) {
	untold := maps.Clone(before)
	maps.Copy(untold, after)
	for _, t := range told {
		delete(untold, t.Release)
		was, is := before[t.Release], after[t.Release]
		r.fates[t.Action]++
		raw := strings.Contains(t.Release, "/zarf-")
		switch happened := fate(was, is); {
		case happened != t.Action:
			r.mismatch("%s: told %s, but it was %s", t.Release, t.Action, happened)
		case happened == "uninstall" || happened == "orphan" || raw && happened == "install":
		default:
			r.compareValues(t, was.values, is.values, raw, uncertain)
		}
	}
	for name := range untold {
		r.mismatch("%s: told nothing, but it was %s", name, fate(before[name], after[name]))
	}
}

func within(path, outer string) bool { return outer == "." || strings.HasPrefix(path+".", outer+".") }

func (r *result) compareValues(t toldRelease, before, after map[string]string, raw, uncertain bool) {
	happened := differences(before, after)
	if raw {
		// Only the places that hold a variable are previewed, and an object that goes has none.
		maps.DeleteFunc(happened, func(_, action string) bool { return action == "remove" })
	}
	for _, v := range t.Values {
		if v.Action == "unknown" {
			continue
		}
		r.values[v.Action]++
		if happened[v.Path] != v.Action {
			r.mismatch("%s: told %s of %s, but it went from %q to %q", t.Release, v.Action, v.Path, before[v.Path], after[v.Path])
		}
		if v.Before != nil && canonical(v.Before) != before[v.Path] || v.After != nil && canonical(v.After) != after[v.Path] {
			r.mismatch("%s: told %s to %s at %s, but it went from %s to %s", t.Release, v.Before, v.After, v.Path, before[v.Path], after[v.Path])
		}
		delete(happened, v.Path)
	}
	for _, v := range t.Values {
		if v.Action != "unknown" {
			continue
		}
		r.unknown++
		if !uncertain {
			r.mismatch("%s: %s is unknown, though everything can be known", t.Release, v.Path)
		}
		maps.DeleteFunc(happened, func(path, _ string) bool { return within(path, v.Path) })
	}
	for path, action := range happened {
		r.mismatch("%s: told nothing of the %s of %s, from %q to %q", t.Release, action, path, before[path], after[path])
	}
}

// differences returns the action at each path that changed. An empty map that gains or loses keys is no change of its own.
func differences(before, after map[string]string) map[string]string {
	hasBelow := func(values map[string]string, outer string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(values)), func(path string) bool { return strings.HasPrefix(path, outer+".") })
	}
	actions := map[string]string{}
	for path, was := range before {
		switch is, stays := after[path]; {
		case stays && is != was:
			actions[path] = "change"
		case !stays && (was != "{}" || !hasBelow(after, path)):
			actions[path] = "remove"
		}
	}
	for path, is := range after {
		if _, existed := before[path]; !existed && (is != "{}" || !hasBelow(before, path)) {
			actions[path] = "add"
		}
	}
	return actions
}

func decodeJSON(text []byte, into any) error {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	return dec.Decode(into)
}

func canonical(text []byte) string {
	var value any
	_ = decodeJSON(text, &value) // it is part of a document that was decoded
	return jsonText(value)
}

func flatten(prefix string, values map[string]any, into map[string]string) {
	for key, value := range values {
		if inner, _ := value.(map[string]any); len(inner) > 0 {
			flatten(prefix+key+".", inner, into)
		} else {
			into[prefix+key] = jsonText(value)
		}
	}
}

// readReleases reads Helm's Secrets from a file that has one Secret on each line.
func readReleases(file string) (map[string]release, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	releases := map[string]release{}
	for line := range bytes.Lines(text) {
		var secret kube.Object
		if err := json.Unmarshal(line, &secret); err != nil {
			return nil, err
		}
		labels := secret.Metadata.Labels
		if labels["status"] != "deployed" {
			continue
		}
		values, err := storedValues(secret.Data["release"])
		if err != nil {
			return nil, err
		}
		releases[secret.Metadata.Namespace+"/"+labels["name"]] = release{secret.Metadata.UID, labels["version"] == "1", values}
	}
	return releases, nil
}

// storedValues returns a release's values, and the data of its ConfigMaps, which only raw manifests have here.
func storedValues(encoded string) (map[string]string, error) {
	text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded))))
	if err != nil {
		return nil, err
	}
	var stored struct {
		Config   map[string]any
		Manifest string
	}
	dec := json.NewDecoder(text)
	dec.UseNumber()
	if err := dec.Decode(&stored); err != nil {
		return nil, err
	}
	values := map[string]string{}
	flatten("", stored.Config, values)
	for document := range strings.SplitSeq(stored.Manifest, "---\n") {
		var o kube.Object
		if err := yaml.Unmarshal([]byte(document), &o); err != nil {
			return nil, err
		}
		for key, value := range o.Data {
			values["ConfigMap/"+o.Metadata.Name+".data."+key] = jsonText(strings.TrimRight(value, " \n")) // Helm trims some
		}
	}
	return values, nil
}
