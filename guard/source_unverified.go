package guard

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// sourceUnverified finds a deployment whose package cannot be known. It only warns
// of what the apply may yet settle: packages are often built during their first apply.
func sourceUnverified(f *facts) []Finding {
	var findings []Finding
	for _, p := range f.packages {
		if !p.deploys() || f.deferred(p) {
			continue
		}
		switch _, known := p.target(); {
		case known:
		case p.source.Package != nil:
			findings = append(findings, f.pendingNamespace(p))
		case p.source.Pending:
			findings = append(findings, f.pendingSource(p))
		default:
			findings = append(findings, f.unreadSource(p))
		}
	}
	return findings
}

const checkedInFlight = "It is checked when its turn comes."

func (f *facts) uncheckedCreate() string {
	if f.CheckedAgain {
		return checkedInFlight
	}
	return "Whether it is deployed already, or shares a Helm release, was not checked."
}

func (p *instance) renameRisk() string {
	return fmt.Sprintf("If it holds another package than %q, the provider would deploy that one instead.", p.id().Name)
}

// pendingNamespace refuses a replacement that would be checked only after its delete.
func (f *facts) pendingNamespace(p *instance) Finding {
	summary := fmt.Sprintf("the namespace of %s is not known until apply", p.label())
	if p.fate != deletedFirst || !f.CheckedAgain {
		return p.finding(Warn, summary, f.uncheckedCreate())
	}
	return p.finding(blockIf(f.Applying), summary,
		"The provider uninstalls the package first. If that namespace then turned out to be taken, nothing would be installed in its place.",
		p.targetStep("namespace"))
}

func (f *facts) pendingSource(p *instance) Finding {
	switch {
	case f.final(p) && (p.managed() || f.InFlight != nil):
		return p.finding(Block, p.pendingSummary(), p.renameRisk(), p.targetStep("source"))
	case p.removes():
		return p.finding(Warn, p.pendingSummary(), p.renameRisk()+" An apply of this plan will be refused.", p.targetStep("source"))
	case f.CheckedAgain:
		return p.finding(Warn, p.pendingSummary(), checkedInFlight)
	case p.managed():
		return p.finding(Warn, p.pendingSummary(), p.renameRisk()+" The apply checks that when its turn comes, or refuses the plan if it cannot.", p.targetStep("source"))
	}
	return p.finding(Warn, p.pendingSummary(), f.uncheckedCreate(), p.targetStep("source"))
}

func (f *facts) unreadSource(p *instance) Finding {
	summary := fmt.Sprintf("the source of %s%s cannot be read: %s", p.label(), p.shownSource(), cmp.Or(p.source.Problem, "it was not looked at"))
	hint := Hint{Text: "make the source readable from here, then plan again"}
	switch {
	case p.managed():
		return p.finding(Block, summary, p.renameRisk(), hint)
	case p.source.Absent && f.InFlight == nil:
		return p.finding(Warn, summary, f.uncheckedCreate(), hint)
	}
	return p.finding(Block, summary, "There is no telling whether its package is deployed already, or shares a Helm release.", hint)
}

// deferred reports whether the source is rightly left for the apply to read.
func (f *facts) deferred(p *instance) bool { return p.source.Deferred && !f.Applying }

// undecided reports whether a later check will know more about the source than this one does.
func (f *facts) undecided(p *instance) bool {
	return !f.final(p) && p.source.Package == nil && (f.deferred(p) || p.source.Pending)
}

func (p *instance) pendingSummary() string {
	if p.after.text("source") == "" || len(p.source.Awaits) == 0 {
		return fmt.Sprintf("the source of %s is not known until apply", p.label())
	}
	return fmt.Sprintf("the source of %s%s is not known until apply: this plan changes %s", p.label(), p.shownSource(), strings.Join(p.source.Awaits, ", "))
}

// targetStep shows how to make an argument known.
func (p *instance) targetStep(argument string) Hint {
	if len(p.source.Awaits) == 0 {
		return Hint{Text: "first apply what the " + argument + " depends on with -target, then plan again"}
	}
	words := []string{"tf", "apply"}
	for _, address := range p.source.Awaits {
		words = append(words, "-target="+shellWord(address))
	}
	return Hint{Text: "first apply what the " + argument + " depends on, then plan again:", Shell: strings.Join(words, " ")}
}

// userinfo is the "user:password@" that someone may have put into a reference.
var userinfo = regexp.MustCompile(`://.*@([^@]*/)`)

func (p *instance) shownSource() string {
	if p.sensitive("source") || p.after.text("source") == "" {
		return ""
	}
	return " (" + userinfo.ReplaceAllString(p.after.text("source"), "://$1") + ")"
}
