package adopt

import (
	"fmt"
	"slices"
)

// remarks are what an adoption has to say beside its blocks.
//
// A warning asks the user to do something, so a correct adoption has none. All else
// is a note, which is written as a comment, for whoever reviews the blocks.
type remarks struct {
	warnings, notes []string
	effects         []effect
	changes         bool // the first apply would change a setting, or be refused
}

func (r *remarks) warn(format string, args ...any) {
	r.warnings = appendNew(r.warnings, fmt.Sprintf(format, args...))
}

func (r *remarks) note(format string, args ...any) {
	r.notes = appendNew(r.notes, fmt.Sprintf(format, args...))
}

func appendNew(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

// addResult adds what the guards made of a deployment's resource.
func (r *remarks) addResult(d *deployment, v trialResult) {
	r.effects = append(r.effects, v.effects...)
	for _, change := range v.changes {
		r.changes = true
		r.warn("%s", change)
	}
	for _, doubt := range v.doubts {
		r.note("%s", doubt)
	}

	// What could not be read was not compared, and the adoption is then not known to be correct.
	if problem := d.holds.Files.Problem; problem != "" {
		r.warn("the values of %s were not compared with the cluster's: %s", d.id, problem)
	}
	for _, release := range d.record.Releases() {
		if problem := d.live[release].Problem; problem != "" {
			r.warn("release %s of %s cannot be read, so its values were not compared: %s", release, d.id, problem)
		}
	}
}

func (r *remarks) writeNotes(w *writer) {
	if len(r.notes) == 0 {
		return
	}
	w.paragraph()
	w.comment("Notes, on what was not carried over and on what only the apply can tell:")
	for _, note := range r.notes {
		w.line("#")
		w.comment(note + ".")
	}
}
