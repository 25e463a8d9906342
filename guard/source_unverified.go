package guard

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/verdict"
)

// sourceUnverified finds a deployment whose package cannot be known. It only warns
// of what the apply may yet settle: packages are often built during their first apply.
func sourceUnverified(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !p.Deploys() || f.SourceLeftForApply(p) {
			continue
		}
		switch _, known := p.Target(); {
		case known:
		case p.Source.Package != nil:
			findings = append(findings, pendingNamespace(f, p))
		case p.Source.Pending:
			findings = append(findings, pendingSource(f, p))
		default:
			findings = append(findings, unreadSource(f, p))
		}
	}
	return findings
}

const checkedInFlight = "It is checked when its turn comes."

func uncheckedCreate(f *forecast.Forecast) string {
	if f.CheckedAgain {
		return checkedInFlight
	}
	return "Whether it is deployed already, or shares a Helm release, was not checked."
}

func renameRisk(p *forecast.Package) string {
	return fmt.Sprintf("If it holds another package than %q, the provider would deploy that one instead.", p.ID().Name)
}

// pendingNamespace refuses a replacement that would be checked only after its delete.
func pendingNamespace(f *forecast.Forecast, p *forecast.Package) verdict.Finding {
	summary := fmt.Sprintf("the namespace of %s is not known until apply", p.Label())
	if p.Fate != change.DeletedFirst || !f.CheckedAgain {
		return about(p, Warn, summary, uncheckedCreate(f))
	}
	return about(p, blockIf(f.Applying), summary,
		"The provider uninstalls the package first. If that namespace then turned out to be taken, nothing would be installed in its place.",
		targetStep(p, "namespace"))
}

func pendingSource(f *forecast.Forecast, p *forecast.Package) verdict.Finding {
	switch {
	case f.IsLastCheck(p) && (p.Managed() || f.InFlight != nil):
		return about(p, Block, pendingSummary(p), renameRisk(p), targetStep(p, "source"))
	case p.Removes():
		return about(p, Warn, pendingSummary(p), renameRisk(p)+" An apply of this plan will be refused.", targetStep(p, "source"))
	case f.CheckedAgain:
		return about(p, Warn, pendingSummary(p), checkedInFlight)
	case p.Managed():
		return about(p, Warn, pendingSummary(p), renameRisk(p)+" The apply checks that when its turn comes, or refuses the plan if it cannot.", targetStep(p, "source"))
	}
	return about(p, Warn, pendingSummary(p), uncheckedCreate(f), targetStep(p, "source"))
}

func unreadSource(f *forecast.Forecast, p *forecast.Package) verdict.Finding {
	summary := fmt.Sprintf("the source of %s%s cannot be read: %s", p.Label(), shownSource(p), cmp.Or(p.Source.Problem, "it was not looked at"))
	hint := Hint{Text: "make the source readable from here, then plan again"}
	switch {
	case p.Managed():
		return about(p, Block, summary, renameRisk(p), hint)
	case p.Source.Absent && f.InFlight == nil:
		return about(p, Warn, summary, uncheckedCreate(f), hint)
	}
	return about(p, Block, summary, "There is no telling whether its package is deployed already, or shares a Helm release.", hint)
}

func pendingSummary(p *forecast.Package) string {
	if p.After.Source.Value == "" || len(p.Source.Awaits) == 0 {
		return fmt.Sprintf("the source of %s is not known until apply", p.Label())
	}
	return fmt.Sprintf("the source of %s%s is not known until apply: this plan changes %s", p.Label(), shownSource(p), strings.Join(p.Source.Awaits, ", "))
}

// targetStep shows how to make an argument known.
func targetStep(p *forecast.Package, argument string) Hint {
	if len(p.Source.Awaits) == 0 {
		return Hint{Text: "first apply what the " + argument + " depends on with -target, then plan again"}
	}
	words := []string{"tf", "apply"}
	for _, address := range p.Source.Awaits {
		words = append(words, "-target="+verdict.ShellWord(address))
	}
	return Hint{Text: "first apply what the " + argument + " depends on, then plan again:", Shell: strings.Join(words, " ")}
}

func shownSource(p *forecast.Package) string {
	if p.SourceIsSensitive() || p.After.Source.Value == "" {
		return ""
	}
	return " (" + secret.WithoutLogin(p.After.Source.Value) + ")"
}
