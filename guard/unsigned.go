package guard

import (
	"fmt"
	"slices"
)

// unsigned finds a deployment whose signature nobody checks. The provider lets an
// unsigned package pass even under verify = true, so most users would only be nagged:
// the check is silent unless the policy enforces it.
func unsigned(f *facts) []Finding {
	if !slices.Contains(f.Policy.Enforce, "unsigned") {
		return nil
	}
	const detail = "Nothing would show that the package is its publisher's."
	var findings []Finding
	for _, p := range f.packages {
		if !p.deploys() {
			continue
		}
		verify := p.planned().get("signature_verification").get("verify")
		switch {
		case p.source.Package != nil && !p.source.signed():
			findings = append(findings, p.finding(Warn, fmt.Sprintf("the package of %s is not signed", p.label()), detail,
				Hint{Text: "deploy a signed build, with its public_key or keyless identity in signature_verification"}))
		case verify.value == false:
			findings = append(findings, p.finding(Warn, fmt.Sprintf("%s turns signature verification off", p.label()), detail,
				Hint{Text: "take verify = false out of signature_verification, and give it the package's public_key or keyless identity"}))
		case f.final(p) && (p.source.Package == nil || verify.isUnknown()):
			findings = append(findings, p.finding(Warn, fmt.Sprintf("whether the signature of %s will be checked is not known", p.label()), detail,
				Hint{Text: "make its source and its signature_verification known before the apply"}))
		}
	}
	return findings
}

// signed decides as Zarf does. A package that claims a signature and has none fails the provider's check.
func (s Source) signed() bool {
	if signed := s.Package.Build.Signed; signed != nil {
		return *signed
	}
	return s.Files != nil && s.Files.Signed
}
