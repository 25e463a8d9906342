package guard

import (
	"regexp"
	"strings"

	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/verdict"
)

var wordEdged = regexp.MustCompile(`^\w(.*\w)?$`)

// redact hides sensitive names wherever the verdict spells one out as a word.
// A sensitive source never gets into a finding, but a namespace is part of other names.
func redact(v *verdict.Verdict, names []string) {
	var words []string
	for _, name := range names {
		word := regexp.QuoteMeta(strings.ToValidUTF8(name, "?"))
		if wordEdged.MatchString(name) {
			word = `\b` + word + `\b`
		}
		words = append(words, word)
	}
	if len(words) == 0 {
		return
	}
	secrets := regexp.MustCompile(strings.Join(words, "|"))
	secrets.Longest()
	for _, s := range verdictTexts(v) {
		*s = secrets.ReplaceAllLiteralString(*s, secret.Hidden)
	}
}

func verdictTexts(r *verdict.Verdict) []*string {
	var texts []*string
	for i := range r.Findings {
		texts = append(texts, findingTexts(&r.Findings[i])...)
	}
	for i := range r.Notes {
		texts = append(texts, &r.Notes[i])
	}
	for i := range r.Previews {
		p := &r.Previews[i]
		texts = append(texts, &p.Package)
		for j := range p.Releases {
			texts = append(texts, releaseTexts(&p.Releases[j])...)
		}
		for j := range p.Actions {
			texts = append(texts, &p.Actions[j].Component)
		}
	}
	return texts
}

func releaseTexts(c *verdict.ReleaseChange) []*string {
	texts := []*string{&c.Release, &c.Component, &c.Problem, &c.ObjectsUnknown}
	for _, values := range [][]verdict.ValueChange{c.Values, c.Effective} {
		for i := range values {
			texts = append(texts, &values[i].Path, &values[i].Before, &values[i].After)
		}
	}
	for i := range c.Objects {
		o := &c.Objects[i]
		texts = append(texts, &o.Namespace, &o.Name)
		for j := range o.Fields {
			texts = append(texts, &o.Fields[j].Path, &o.Fields[j].Before, &o.Fields[j].After)
		}
		for j := range o.Images {
			texts = append(texts, &o.Images[j].Before, &o.Images[j].After)
		}
	}
	return texts
}

func findingTexts(f *verdict.Finding) []*string {
	texts := []*string{&f.Summary, &f.Detail, &f.Deployed, &f.Source, &f.Namespace, &f.Object}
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
