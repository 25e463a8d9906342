package report

import (
	"encoding/json"
	"io"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/internal/verdict"
)

// event is a message of the engines' machine-readable UI.
type event struct {
	Level      string            `json:"@level"`
	Message    string            `json:"@message"`
	Module     string            `json:"@module"`
	Timestamp  string            `json:"@timestamp"`
	Diagnostic tfjson.Diagnostic `json:"diagnostic"`
	Type       string            `json:"type"`
}

// WriteEvents writes each finding as a diagnostic event of the engine's -json stream.
// module is what the engine calls itself there: "tofu.ui" or "terraform.ui".
func (r Report) WriteEvents(w io.Writer, module string) error {
	enc := json.NewEncoder(w)
	for _, f := range r.Findings {
		level, label, severity := "warn", "Warning", tfjson.DiagnosticSeverityWarning
		if f.Severity == verdict.Block {
			level, label, severity = "error", "Error", tfjson.DiagnosticSeverityError
		}
		d := tfjson.Diagnostic{Severity: severity, Summary: headline(f), Detail: r.body(f, ""), Address: f.Address}
		if f.At.File != "" {
			start := tfjson.Pos{Line: f.At.Line, Column: 1}
			d.Range = &tfjson.Range{Filename: f.At.File, Start: start, End: start}
		}
		now := time.Now().Format("2006-01-02T15:04:05.000000Z07:00")
		if err := enc.Encode(event{level, label + ": " + d.Summary, module, now, d, "diagnostic"}); err != nil {
			return err
		}
	}
	return nil
}

// Diagnostic returns a finding as a provider would hand it to the engine.
// The engine wraps each line of a detail that is not indented, which would break a table.
func (r Report) Diagnostic(f verdict.Finding) (summary, detail string) {
	return headline(f), r.body(f, "  ")
}
