package guard

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// sourceUnverified finds a deployment whose package cannot be known beforehand.
// A create only warns: packages are often built during their first apply.
func sourceUnverified(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if !p.deploys() || f.deferred(p) {
			continue
		}
		detail := "Whether it is deployed already, or shares a Helm release, was not checked."
		if p.managed() && p.source.Package == nil {
			detail = fmt.Sprintf("If it holds another package than %q, the provider would deploy that one instead.", p.id().Name)
		}
		switch _, known := p.target(); {
		case known:
		case p.source.Package != nil:
			findings = append(findings, p.finding(Warn, fmt.Sprintf("the namespace of %s is not known until apply", p.label()), detail))
		case p.source.Pending:
			if p.managed() && !f.Applying {
				detail += " An apply of this plan will be refused."
			}
			findings = append(findings, p.finding(blockIf(p.managed() && f.Applying), p.pendingSummary(), detail, p.targetStep()))
		default:
			findings = append(findings, p.finding(blockIf(p.managed()),
				fmt.Sprintf("the source of %s%s cannot be read: %s", p.label(), p.shownSource(), cmp.Or(p.source.Problem, "it was not looked at")),
				detail, Hint{Text: "make the source readable from here, then plan again"}))
		}
	}
	return findings
}

// deferred reports whether the source is rightly left for the apply to read.
func (f *facts) deferred(p *instance) bool { return p.source.Deferred && !f.Applying }

// undecided reports whether the apply will know more about the source than this plan does.
func (f *facts) undecided(p *instance) bool {
	return !f.Applying && p.source.Package == nil && (p.source.Deferred || p.source.Pending)
}

func (p *instance) pendingSummary() string {
	if p.after.text("source") == "" || len(p.source.Awaits) == 0 {
		return fmt.Sprintf("the source of %s is not known until apply", p.label())
	}
	return fmt.Sprintf("the source of %s%s is not known until apply: this plan changes %s", p.label(), p.shownSource(), strings.Join(p.source.Awaits, ", "))
}

func (p *instance) targetStep() Hint {
	if len(p.source.Awaits) == 0 {
		return Hint{Text: "first apply what the source depends on with -target, then plan again"}
	}
	words := []string{"tf", "apply"}
	for _, address := range p.source.Awaits {
		words = append(words, "-target="+shellWord(address))
	}
	return Hint{Text: "first apply what the source depends on, then plan again:", Shell: strings.Join(words, " ")}
}

// userinfo is the "user:password@" that someone may have put into a reference.
var userinfo = regexp.MustCompile(`://.*@([^@]*/)`)

func (p *instance) shownSource() string {
	if p.sensitive("source") {
		return ""
	}
	return " (" + userinfo.ReplaceAllString(p.after.text("source"), "://$1") + ")"
}
