package guard

import (
	"regexp"
	"slices"
	"strings"
)

const hidden = "(sensitive value)"

var wordEdged = regexp.MustCompile(`^\w(.*\w)?$`)

// redact hides sensitive values wherever the result spells them out as a word.
// A sensitive source never gets into a finding, but a namespace is part of other names.
func (f *facts) redact(result *Result) {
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
	for _, s := range result.texts() {
		*s = secrets.ReplaceAllLiteralString(*s, hidden)
	}
}

func (r *Result) texts() []*string {
	var texts []*string
	for i := range r.Findings {
		texts = append(texts, r.Findings[i].texts()...)
	}
	for i := range r.Notes {
		texts = append(texts, &r.Notes[i])
	}
	for i := range r.Previews {
		p := &r.Previews[i]
		texts = append(texts, &p.Package)
		for j := range p.Releases {
			c := &p.Releases[j]
			texts = append(texts, &c.Release, &c.Component, &c.Problem)
			for k := range c.Values {
				texts = append(texts, &c.Values[k].Path, &c.Values[k].Before, &c.Values[k].After)
			}
		}
	}
	return texts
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
