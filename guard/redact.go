package guard

import (
	"regexp"
	"slices"
	"strings"
)

const hidden = "(sensitive value)"

var wordEdged = regexp.MustCompile(`^\w(.*\w)?$`)

// redact hides sensitive values wherever the findings spell them out as a word.
// A sensitive source never gets into a finding, but a namespace is part of other names.
func (f *facts) redact(findings []Finding) {
	var words []string
	for _, p := range slices.Concat(f.packages, f.drifts) {
		for _, secret := range p.secrets() {
			word := regexp.QuoteMeta(strings.ToValidUTF8(secret, "?"))
			if wordEdged.MatchString(secret) {
				word = `\b` + word + `\b`
			}
			words = append(words, word)
		}
	}
	if len(words) == 0 {
		return
	}
	secrets := regexp.MustCompile(strings.Join(words, "|"))
	secrets.Longest()
	for i := range findings {
		for _, s := range findings[i].texts() {
			*s = secrets.ReplaceAllLiteralString(*s, hidden)
		}
	}
}

func (f *Finding) texts() []*string {
	texts := []*string{&f.Summary, &f.Detail, &f.Deployed, &f.Source, &f.Namespace}
	for i := range f.Effects {
		e := &f.Effects[i]
		texts = append(texts, &e.Name, &e.Before, &e.After)
	}
	for i := range f.Hints {
		h := &f.Hints[i]
		texts = append(texts, &h.Text, &h.HCL, &h.Shell)
	}
	return texts
}
