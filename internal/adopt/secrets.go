package adopt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/secret"
)

// kubernetesField matches the fields that are named like a secret, but hold the name of a Secret or of a label.
var kubernetesField = regexp.MustCompile(`(?i)((existing|pull)_?secret|secret_?name|(tolerations|topology|expressions)_?key|keyref_(name|key))$`)

// isSecretPath reports whether a variable's name, or the last keys of a path of Helm values, name a secret.
// Bundles often leave "sensitive" off a password, and a wrong guess only moves a value into the file of secrets.
func isSecretPath(path ...string) bool {
	name := strings.Join(path[max(0, len(path)-2):], "_")
	return secret.IsName(name) && !kubernetesField.MatchString(name)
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
