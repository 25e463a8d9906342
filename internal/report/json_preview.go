package report

import (
	"encoding/json"

	"github.com/tapguard/tapguard/internal/verdict"
)

type jsonChange struct {
	Address    string        `json:"address"`
	Deposed    string        `json:"deposed,omitempty"`
	Action     string        `json:"action"`
	Package    string        `json:"package,omitempty"`
	From       string        `json:"from,omitempty"`
	To         string        `json:"to,omitempty"`
	Releases   []jsonRelease `json:"releases"`
	Incomplete string        `json:"incomplete,omitempty"`
	Actions    []jsonAction  `json:"actions,omitempty"`
}

type jsonAction struct {
	Component string   `json:"component"`
	Name      string   `json:"name"`
	New       bool     `json:"new,omitempty"`
	Variables []string `json:"variables,omitempty"`
}

type jsonRelease struct {
	Release   string                `json:"release"`
	Action    verdict.ReleaseAction `json:"action"`
	Component string                `json:"component"`
	Values    []jsonValue           `json:"values"`
	Problem   string                `json:"problem,omitempty"`

	Manifest       string       `json:"manifest,omitempty"`
	Objects        []jsonObject `json:"objects,omitzero"` // an empty list says that none changes
	ObjectsUnknown string       `json:"objects_unknown,omitempty"`
	FromState      bool         `json:"from_state,omitempty"`
	Assumed        []string     `json:"assumed,omitempty"`
}

type jsonObject struct {
	Kind      string               `json:"kind"`
	Group     string               `json:"group,omitempty"`
	Namespace string               `json:"namespace,omitempty"`
	Name      string               `json:"name"`
	Action    verdict.ObjectAction `json:"action"`
	Restarts  bool                 `json:"restarts,omitempty"`
	Hook      bool                 `json:"hook,omitempty"`
	HoldsData bool                 `json:"holds_data,omitempty"`
	Images    []string             `json:"images,omitempty"`
	Fields    []jsonValue          `json:"fields,omitempty"`
}

// A jsonValue is one Helm value, or one field of an object.
type jsonValue struct {
	Path      string          `json:"path"`
	Action    string          `json:"action"`
	Before    json.RawMessage `json:"before,omitempty"`
	After     json.RawMessage `json:"after,omitempty"`
	Sensitive bool            `json:"sensitive,omitempty"`
}

func (r Report) jsonChanges() []jsonChange {
	changes := []jsonChange{}
	for _, p := range r.Previews {
		change := jsonChange{
			Address: p.Address, Deposed: p.Deposed, Action: p.Action, Package: p.Package, From: p.From, To: p.To,
			Releases: []jsonRelease{}, Incomplete: p.Incomplete,
		}
		for _, c := range p.Releases {
			change.Releases = append(change.Releases, r.jsonRelease(c))
		}
		for _, a := range p.Actions {
			change.Actions = append(change.Actions, jsonAction(a))
		}
		changes = append(changes, change)
	}
	return changes
}

func (r Report) jsonRelease(c verdict.ReleaseChange) jsonRelease {
	release := jsonRelease{
		Release: c.Release, Action: c.Action, Component: c.Component, Values: []jsonValue{}, Problem: c.Problem,
		Manifest: c.Manifest, ObjectsUnknown: c.ObjectsUnknown, FromState: c.FromState, Assumed: c.Assumed,
	}
	for _, v := range c.Values {
		if !r.ShowValues {
			v.Before, v.After = "", ""
		}
		release.Values = append(release.Values, newJSONValue(v.Path, string(v.Action), v.Before, v.After))
	}
	if c.Rendered && c.ObjectsUnknown == "" {
		release.Objects = []jsonObject{}
	}
	for _, o := range c.Objects {
		object := jsonObject{
			Kind: o.Kind, Group: o.Group, Namespace: o.Namespace, Name: o.Name,
			Action: o.Action, Restarts: o.Restarts, Hook: o.Hook, HoldsData: o.HoldsData,
		}
		for _, image := range o.Images {
			object.Images = append(object.Images, image.After)
		}
		for _, f := range o.Fields {
			object.Fields = append(object.Fields, newJSONValue(f.Path, string(f.Action), f.Before, f.After))
		}
		release.Objects = append(release.Objects, object)
	}
	return release
}

// newJSONValue leaves out a side that is missing or hidden.
func newJSONValue(path, action, before, after string) jsonValue {
	side := func(text string) json.RawMessage {
		if !json.Valid([]byte(text)) {
			return nil
		}
		return json.RawMessage(text)
	}
	value := jsonValue{Path: path, Action: action, Before: side(before), After: side(after)}
	value.Sensitive = before != "" && value.Before == nil || after != "" && value.After == nil
	return value
}
