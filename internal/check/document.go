package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A Document is a file that is given to tf guard check: a saved plan, or JSON that tf wrote.
type Document struct {
	Name     string
	Bytes    []byte
	IsJSON   bool               // false for a saved plan, which only the engine can read
	Versions map[string]*string // its provider_versions; nil if it has none
	IsPlan   bool               // it is the JSON of a plan, not of state or of schemas
	isSchema bool
}

// present is a JSON value of which only the presence matters.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

// ReadDocument tells what kind of file it is from its content.
func ReadDocument(name string, data []byte) (Document, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	d := Document{Name: name, Bytes: data}
	var keys struct {
		Versions  map[string]*string `json:"provider_versions"`
		Planned   present            `json:"planned_values"`
		Changes   present            `json:"resource_changes"`
		Schemas   present            `json:"provider_schemas"`
		Encrypted present            `json:"encrypted_data"`
	}
	switch {
	case bytes.HasPrefix(data, []byte("PK")):
		return d, nil
	case bytes.IndexByte(data[:min(len(data), 4)], 0) >= 0:
		return d, fmt.Errorf("%s looks like UTF-16 or UTF-32; save it as UTF-8", name)
	}
	err := json.Unmarshal(data, &keys)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return d, fmt.Errorf("%s is neither a saved plan nor whole JSON: it goes wrong at byte %d", name, syntax.Offset)
	} else if err != nil {
		return d, fmt.Errorf("%s is not JSON that tf or the engine wrote", name)
	}
	if !keys.Encrypted {
		d.IsJSON, d.Versions, d.IsPlan, d.isSchema = true, keys.Versions, bool(keys.Planned || keys.Changes), bool(keys.Schemas)
	}
	return d, nil
}

// Schema says whether a schema export belongs to a plan: whether both have the same providers at the same known versions.
func Schema(schema, plan Document) (report.Report, error) {
	switch {
	case !plan.IsJSON || plan.isSchema:
		return report.Report{}, fmt.Errorf("%s is not the JSON of a plan; make that with tf show -json", plan.Name)
	case !schema.IsJSON || schema.IsPlan:
		return report.Report{}, fmt.Errorf("%s is not a schema export; make one with tf providers schema -json", schema.Name)
	}
	all := map[string]*string{}
	for _, d := range []Document{plan, schema} {
		if d.Versions == nil {
			return report.Report{}, fmt.Errorf("%s has no provider_versions; make it with tf, not with the engine itself", d.Name)
		}
		maps.Copy(all, d.Versions)
	}

	r := report.Report{Fallback: fmt.Sprintf("%s belongs to %s: their provider versions agree", schema.Name, plan.Name)}
	for _, provider := range slices.Sorted(maps.Keys(all)) {
		if inPlan, inSchema := plan.version(provider), schema.version(provider); inPlan != inSchema || all[provider] == nil {
			r.Findings = append(r.Findings, verdict.Finding{
				Check:    "schema-mismatch",
				Severity: verdict.Block,
				Summary:  fmt.Sprintf("provider %s is %s in %s, and %s in %s", provider, inPlan, plan.Name, inSchema, schema.Name),
				Hints:    []verdict.Hint{{Text: "export the schema where the plan was made, with the providers that tf init installed:", Shell: "tf providers schema -json"}},
			})
		}
	}
	return r, nil
}

func (d Document) version(provider string) string {
	switch version, listed := d.Versions[provider]; {
	case !listed:
		return "missing"
	case version == nil:
		return "of unknown version"
	default:
		return *version
	}
}
