package forecast

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// Path returns the dotted path of a difference.
func (s Screen) Path(d values.Difference) string {
	path := slices.Clone(d.Path)
	for i, key := range path {
		// A key that only the live values have can be an old secret.
		wasSecret := d.After == nil && !secret.IsName(key) && s.secrets.Distinctive().In(key)
		if wasSecret || s.secretKeys[key] {
			path[i] = secret.Hidden
		}
	}
	return cmp.Or(strings.Join(path, "."), ".")
}

// Value returns a difference as it may be shown.
func (s Screen) Value(d values.Difference) verdict.ValueChange {
	shown := verdict.ValueChange{Path: s.Path(d), Action: ActionOf(d)}
	sensitive := d.After != nil && d.After.Secret ||
		slices.ContainsFunc(s.inSecrets, func(reaching values.Difference) bool { return slices.Equal(reaching.Path, d.Path) })
	text := func(t *values.Tree, public bool) string {
		if sensitive || !public || s.isUnderFloor(secretNameIn(d.Path, t.Leaf), t.Leaf) {
			return secret.Hidden
		}
		return t.JSON()
	}
	if d.After != nil && !d.After.Unknown {
		shown.After = text(d.After, true)
	}
	if d.Before == nil || shown.Action == verdict.ValueUnknown {
		return shown
	}

	public := s.vouchesFor(d.Before.JSON(), shown.After, false)
	if last := s.lastValues.At(d.Path); last != nil && !last.Unknown && last.JSON() == d.Before.JSON() {
		public = !last.Secret
	}
	shown.Before = text(d.Before, public)
	return shown
}

// secretNameIn returns the key of a path by which a leaf looks secret, if any.
// A text under "auth" may well be a secret. A number is one only if its own key says so.
func secretNameIn(path []string, leaf any) string {
	_, isText := leaf.(string)
	_, isList := leaf.([]any)
	for i, key := range path {
		if secret.IsName(key) && (isText || isList || i == len(path)-1) {
			return key
		}
	}
	return ""
}
