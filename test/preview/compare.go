package main

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A report is the part of tf's JSON that is held to what happened. Nothing here uses tf's own code.
type report struct {
	Findings []finding
	Changes  []toldChange
}

type finding struct{ Check, Severity, Address, Object, Summary string }

type toldChange struct {
	Address, Action string
	Releases        []toldRelease
}

type toldRelease struct {
	Release, Action string
	Values          []toldField
	Objects         []toldObject
	ObjectsUnknown  string `json:"objects_unknown"`
	Assumed         []string
}

type toldObject struct {
	Group, Kind, Namespace, Name, Action string
	Restarts, Hook                       bool
	Fields                               []toldField
}

// A toldField is a field of an object, or one of a release's values.
type toldField struct {
	Path, Action  string
	Before, After json.RawMessage
	Sensitive     bool
}

// An outcome is what became of one case, and what tf had said of it.
type outcome struct {
	recordedCase
	before, after moment
	change        toldChange
	findings      []finding
}

// A result is what a comparison found, and how much it had to look at.
type result struct {
	mismatches []string
	excused    []string       // what differs where tf said that it could not know
	counts     map[string]int // by what was compared, such as "field change"
}

func (r *result) String() string {
	lines := []string{fmt.Sprintf("%d mismatches, after comparing:", len(r.mismatches))}
	for _, what := range slices.Sorted(maps.Keys(r.counts)) {
		lines = append(lines, fmt.Sprintf("%7d %s", r.counts[what], what))
	}
	return strings.Join(lines, "\n")
}

func (r *result) mismatch(format string, args ...any) {
	r.mismatches = append(r.mismatches, fmt.Sprintf(format, args...))
}

// compare holds what tf told to a recording.
func compare(recording string, said told) (*result, error) {
	var r report
	var cases []recordedCase
	text, err := os.ReadFile(filepath.Join(recording, "cases.json"))
	before, beforeErr := readMoment(filepath.Join(recording, "before.jsonl"))
	after, afterErr := readMoment(filepath.Join(recording, "after.jsonl"))
	if err := errors.Join(err, beforeErr, afterErr, json.Unmarshal(text, &cases), json.Unmarshal(said.report, &r)); err != nil {
		return nil, err
	}

	found := &result{counts: map[string]int{}}
	found.searchForSecret("json", said.report)
	for name, text := range said.others {
		found.searchForSecret(name, text)
	}
	for _, c := range cases {
		o := outcome{recordedCase: c, before: before.of(c), after: after.of(c)}
		o.findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f finding) bool { return f.Address != c.Address })
		if i := slices.IndexFunc(r.Changes, func(change toldChange) bool { return change.Address == c.Address }); i >= 0 {
			o.change = r.Changes[i]
		}
		found.counts["case"]++
		found.compareVerdict(o)
		if c.Failure == "" {
			found.compareChange(o)
		}
	}
	return found, nil
}

// searchForSecret looks for the secret in each form that the templates give it.
func (r *result) searchForSecret(where string, text []byte) {
	forms := []string{secret, strings.ToUpper(secret), base64.StdEncoding.EncodeToString([]byte(secret))}
	for line := range strings.Lines(string(text)) {
		if slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(line, form) }) {
			r.mismatch("%s shows a sensitive value: %.300s", where, strings.TrimSpace(line))
		}
	}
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

func (r *result) compareChange(o outcome) {
	untold := maps.Clone(o.before.releases)
	maps.Copy(untold, o.after.releases)
	for _, t := range o.change.Releases {
		delete(untold, t.Release)
		was, is := o.before.releases[t.Release], o.after.releases[t.Release]
		r.counts["release "+t.Action]++
		happened := fate(was, is)
		if happened != t.Action {
			r.mismatch("%s: told %s, but it was %s", t.Release, t.Action, happened)
			continue
		}
		r.compareObjects(o, t)
		raw := isRaw(t.Release)
		if is.uid != "" && happened != "orphan" && (!raw || happened != "install") {
			r.compareValues(t, was.values, is.values, raw, o.Uncertain)
		}
	}
	for name := range untold {
		happened := fate(o.before.releases[name], o.after.releases[name])
		if o.change.Address != "" || happened != "orphan" { // a case with no change leaves its releases alone
			r.mismatch("%s: told nothing, but it was %s", name, happened)
		}
	}
}
