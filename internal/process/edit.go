package process

import (
	"bytes"
	"encoding/json"
	"regexp"
)

// An Edit is a set of changes to the output of "apply PLANFILE".
type Edit int

// Verbatim changes nothing.
const Verbatim Edit = 0

const (
	// AsDestroy ends the output as "destroy" does: with its own summary, and
	// without output values.
	AsDestroy Edit = 1 << iota
	// JSON marks the output as the event stream that continues a plan's. The
	// events that the plan has sent already are dropped.
	JSON
	// HoldStale keeps back the error that the plan is stale, for a caller that will plan again.
	HoldStale
)

var applySummary = regexp.MustCompile(`^Apply complete! Resources: (?:\d+ imported, )?\d+ added, \d+ changed, (\d+ destroyed)(?:, \d+ forgotten)?\.`)

// An Editor applies an Edit to the successive lines of one stream.
type Editor struct {
	edit       Edit
	summarised bool
	reset      bool
	stale      staleFilter
}

// NewEditor returns an Editor for a new stream.
func NewEditor(edit Edit) *Editor { return &Editor{edit: edit} }

// Lines returns what to print in place of text, which holds whole lines.
func (e *Editor) Lines(text []byte) []byte {
	var out []byte
	for line := range bytes.Lines(text) {
		if e.edit&JSON != 0 {
			line = e.event(line)
		} else {
			line = e.human(line)
		}
		if e.edit&HoldStale != 0 {
			line = e.stale.pass(line)
		}
		out = append(out, line...)
	}
	return out
}

func (e *Editor) human(line []byte) []byte {
	switch {
	case e.edit&AsDestroy == 0:
		return line
	case !e.summarised:
		e.summarised = applySummary.Match(line)
		return applySummary.ReplaceAll(line, []byte("Destroy complete! Resources: $1."))
	}
	// Output values follow. Only the end of the summary's colour is kept.
	const reset = "\x1b[0m"
	first := !e.reset
	e.reset = true
	if first && bytes.HasPrefix(line, []byte(reset)) {
		return []byte(reset)
	}
	return nil
}

var summaryMessage = regexp.MustCompile(`"@message":"Apply complete![^"]*?(\d+ destroyed)[^"]*"`)

func (e *Editor) event(line []byte) []byte {
	var event struct {
		Type string `json:"type"`
	}
	if json.Unmarshal(line, &event) != nil {
		return line
	}
	destroy := e.edit&AsDestroy != 0
	switch {
	case event.Type == "version", event.Type == "planned_change", event.Type == "planned_action_invocation":
		return nil
	case event.Type == "outputs" && destroy:
		return nil
	case event.Type == "change_summary" && destroy:
		line = summaryMessage.ReplaceAll(line, []byte(`"@message":"Destroy complete! Resources: $1."`))
		return bytes.Replace(line, []byte(`"operation":"apply"`), []byte(`"operation":"destroy"`), 1)
	}
	return line
}
