package adopt

import (
	"regexp"
	"slices"
	"strings"
)

// Bundles often leave "sensitive" off a password. What looks like a secret is kept as one,
// since a wrong guess that way only moves a value into the other file.
var (
	wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	secretName   = regexp.MustCompile(`(password|passwd|passphrase|secret|token|apikey)$` +
		`|(^|_)(pass|pw|pwd|dsn)$` +
		`|(^|_)(credentials?|string_data)(_|$)` +
		`|(^|_)(access|account|api|client|encryption|license|master|private|secret|signing|ssh|tls)_key$`)
	// These hold the name of a Kubernetes Secret.
	referenceName = regexp.MustCompile(`(existing|pull)_secret$|secret_name$`)
	secretText    = regexp.MustCompile(`PRIVATE KEY-----|://[^/\s:@]*:[^/\s@]+@|(?i:(password|secret|token)"?[ \t]*[=:][ \t]*"?[^\s"])`)
)

// isSecretPath reports whether the last keys of a path of Helm values name a secret.
func isSecretPath(path ...string) bool {
	last := strings.Join(path[max(0, len(path)-2):], "_")
	name := identifier(wordBoundary.ReplaceAllString(last, "${1}_$2"))
	return secretName.MatchString(name) && !referenceName.MatchString(name)
}

// isSecretVariable reports whether a variable's name, in capitals, is that of a secret.
func isSecretVariable(name string) bool {
	return isSecretPath(name) || strings.HasSuffix(name, "_KEY")
}

// canBeSecret reports whether a value is more than a switch or a blank.
func canBeSecret(value any) bool {
	switch v := value.(type) {
	case nil, bool:
		return false
	case string:
		return !slices.Contains([]string{"", "true", "false"}, v)
	default:
		return true
	}
}

// holdsSecret reports whether a value has a secret expression anywhere in it.
func holdsSecret(value any) bool {
	return anyLeaf(value, func(leaf any) bool {
		e, ok := leaf.(expression)
		return ok && e.secret
	})
}

// anyLeaf reports whether the test holds for anything in a value that is not a list or a map.
func anyLeaf(value any, test func(any) bool) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, member := range v {
			if anyLeaf(member, test) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(v, func(element any) bool { return anyLeaf(element, test) })
	case call:
		return anyLeaf(v.argument, test)
	default:
		return test(value)
	}
}
