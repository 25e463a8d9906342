package guard

import (
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// unsigned finds a deployment whose signature nobody checks. The provider lets an
// unsigned package pass even under verify = true, so most users would only be nagged:
// the check is silent unless the policy enforces it.
func unsigned(f *forecast.Forecast) []verdict.Finding {
	if !slices.Contains(f.Policy.Enforce, "unsigned") {
		return nil
	}
	const detail = "Nothing would show that the package is its publisher's."
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !p.Deploys() {
			continue
		}
		switch {
		case p.Source.Package != nil && !isSigned(p.Source):
			findings = append(findings, about(p, Warn, fmt.Sprintf("the package of %s is not signed", p.Label()), detail,
				Hint{Text: "deploy a signed build, with its public_key or keyless identity in signature_verification"}))
		case p.After.VerifyOff:
			findings = append(findings, about(p, Warn, fmt.Sprintf("%s turns signature verification off", p.Label()), detail,
				Hint{Text: "take verify = false out of signature_verification, and give it the package's public_key or keyless identity"}))
		case f.IsLastCheck(p) && (p.Source.Package == nil || p.After.VerifyUnknown):
			findings = append(findings, about(p, Warn, fmt.Sprintf("whether the signature of %s will be checked is not known", p.Label()), detail,
				Hint{Text: "make its source and its signature_verification known before the apply"}))
		}
	}
	return findings
}

// isSigned decides as Zarf does. A package that claims a signature and has none fails the provider's check.
func isSigned(s fact.Source) bool {
	if signed := s.Package.Build.Signed; signed != nil {
		return *signed
	}
	return s.Files != nil && s.Files.Signed
}
