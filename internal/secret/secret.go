// Package secret judges what is secret.
//
// Where it can, it goes by origin: a [Trace] shows what changes when the sensitive inputs are varied.
// Where there is no trace, [Spellings] looks for the known secrets in a text.
// Under both lies a floor, [IsName] and [IsText], which goes by how a name or a text looks.
// A wrong guess there costs little: a preview hides a value, or adopt moves one to its file of secrets.
package secret

import (
	"regexp"
	"strings"
	"sync"
)

// Hidden stands in output for a value, a name or a key that is secret.
const Hidden = "(sensitive value)"

// These are compiled on first use, since most commands need none of them.
var (
	wordBoundary = lazy(`([a-z0-9])([A-Z])`)
	separators   = lazy(`[^a-z0-9]+`)
	secretName   = lazy(`passw|passphrase|pwd|secret|token|credential|private|cert|crt|string_data|(key|auth)(_|$)|(^|_)(pass|pw|dsn)(_|$)`)
	secretText   = lazy(`PRIVATE KEY-----|://[^/\s@]+@|(?i:(password|secret|token)\\?"?[ \t]*[=:][ \t]*\\?"?[^\s"\\])`)
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// IsName reports whether a key or a variable is named like a secret, as are dbPassword and TLS_KEY.
func IsName(name string) bool {
	words := strings.ToLower(wordBoundary().ReplaceAllString(name, "${1}_$2"))
	return secretName().MatchString(separators().ReplaceAllString(words, "_"))
}

// IsText reports whether a text holds a private key, a URL with a login, or a setting such as "password=x".
func IsText(text string) bool { return secretText().MatchString(text) }

var login = lazy(`://.*@([^@]*/)`)

// WithoutLogin returns a reference without the "user:password@" that someone may have put into it.
func WithoutLogin(reference string) string { return login().ReplaceAllString(reference, "://$1") }
