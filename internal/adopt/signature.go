package adopt

import (
	"maps"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
	"github.com/tapguard/tapguard/internal/fact"
)

// A signature is a resource's signature_verification. Every resource has one, because later providers require it.
type signature struct {
	comment    string
	attributes map[string]any
}

func (t *translator) signature(d *deployment) signature {
	if d.entry.PublicKey != "" {
		return signature{attributes: map[string]any{"public_key": d.entry.PublicKey}}
	}
	if d.entry.Keyless != nil {
		if d.entry.Keyless.IgnoreSCT {
			t.warn("%s has insecure_ignore_sct, which the provider lacks; if its signature then fails, give it another or set verify = false", d.entry.Field)
		}
		return signature{attributes: map[string]any{"keyless": keyless(d.entry.Keyless)}}
	}

	signed, known := isSigned(d.holds)
	switch {
	case d.entry.Unverified:
		return verify(false, "The bundle turns verification off.")
	case !known:
		return verify(true, "Whether the package is signed could not be read. If it is, add its public_key or keyless identity. If not, set verify = false.")
	case signed:
		t.warn("%s is signed, and was deployed without a key to check that by; so it has verify = false until you give it one", d.id)
		return verify(false, "The package is signed. To check that, put its public_key or keyless identity here instead.")
	default:
		return verify(false, "The package is not signed.")
	}
}

func verify(on bool, comment string) signature {
	return signature{comment, map[string]any{"verify": on}}
}

// isSigned decides as Zarf does: by what the definition says, and for an older package by its files.
func isSigned(holds fact.Source) (signed, known bool) {
	if said := holds.Package.Build.Signed; said != nil {
		return *said, true
	}
	return holds.Files.Signed, holds.Files.Signed || holds.Files.Problem == ""
}

func keyless(k *bundle.Keyless) map[string]any {
	attributes := map[string]any{
		"certificate_identity":           k.Identity,
		"certificate_identity_regexp":    k.IdentityRegexp,
		"certificate_oidc_issuer":        k.Issuer,
		"certificate_oidc_issuer_regexp": k.IssuerRegexp,
		"trusted_root":                   k.TrustedRoot,
		"insecure_ignore_tlog":           k.IgnoreTlog,
		"use_signed_timestamps":          k.UseSignedTimestamps,
	}
	maps.DeleteFunc(attributes, func(_ string, value any) bool { return value == "" || value == false })
	return attributes
}

func (s signature) write(w *writer) {
	w.paragraph()
	w.comment(s.comment)
	w.attribute("signature_verification", s.attributes)
}
