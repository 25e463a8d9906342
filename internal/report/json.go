package report

import (
	"encoding/json"
	"io"
)

// jsonVersion changes when a field changes its meaning or goes. docs/guard-report.schema.json describes the document.
const jsonVersion = 1

type jsonReport struct {
	Version  int           `json:"version"`
	Blocked  bool          `json:"blocked"`
	Verified int           `json:"verified"`
	Deferred int           `json:"deferred"`
	Cluster  *Cluster      `json:"cluster"`
	Findings []jsonFinding `json:"findings"`
	Changes  []jsonChange  `json:"changes"`
	Notes    []string      `json:"notes,omitempty"`
}

type jsonFinding struct {
	Check     string       `json:"check"`
	Severity  string       `json:"severity"`
	Summary   string       `json:"summary"`
	Detail    string       `json:"detail,omitempty"`
	Address   string       `json:"address,omitempty"`
	Deposed   string       `json:"deposed,omitempty"`
	File      string       `json:"file,omitempty"`
	Line      int          `json:"line,omitempty"`
	Deployed  string       `json:"deployed_name,omitempty"`
	Source    string       `json:"source_name,omitempty"`
	Namespace string       `json:"namespace,omitempty"`
	Object    string       `json:"object,omitempty"`
	Effects   []jsonEffect `json:"effects,omitempty"`
	Hints     []jsonHint   `json:"hints,omitempty"`
	Reason    string       `json:"waiver_reason,omitempty"`
}

type jsonEffect struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

type jsonHint struct {
	Text  string `json:"text"`
	HCL   string `json:"hcl,omitempty"`
	Shell string `json:"shell,omitempty"`
}

func (r Report) writeJSON(w io.Writer) error {
	doc := jsonReport{jsonVersion, r.Blocked(), r.Verified, r.Deferred, r.Cluster, []jsonFinding{}, r.jsonChanges(), r.Notes}
	for _, f := range r.Findings {
		out := jsonFinding{
			Check: f.Check, Severity: f.Severity.String(), Summary: f.Summary, Detail: f.Detail,
			Address: f.Address, Deposed: f.Deposed, File: f.At.File, Line: f.At.Line,
			Deployed: f.Deployed, Source: f.Source, Namespace: f.Namespace, Object: f.Object,
		}
		for _, e := range f.Effects {
			out.Effects = append(out.Effects, jsonEffect(e))
		}
		for _, h := range f.Hints {
			out.Hints = append(out.Hints, jsonHint(h))
		}
		if f.Waiver != nil {
			out.Reason = f.Waiver.Reason
		}
		doc.Findings = append(doc.Findings, out)
	}
	return WriteDocument(w, doc)
}

// WriteDocument writes a value as indented JSON.
func WriteDocument(w io.Writer, document any) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(document)
}
