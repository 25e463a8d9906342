package forecast

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/verdict"
)

// Key returns an object's identity as it may be shown.
func (s Screen) Key(o *rollout.Object) manifest.Key {
	name, namespace := s.now.OfName(o.Key)
	oldName, oldNamespace := s.then.OfName(o.Key)
	// An object without a name is shown by its generateName.
	if o.Key.Name == "" && o.New.GenerateName() != "" && !s.secrets.Empty() {
		path := manifest.PathOf("metadata", "generateName")
		if s.now.OfValue(o.Key, path, o.New.GenerateName()) != secret.Public {
			name = secret.Sensitive
		}
	}
	return manifest.Key{Kind: o.Key.Kind, Namespace: s.name(o.Key.Namespace, namespace, oldNamespace), Name: s.name(o.Name(), name, oldName)}
}

// OtherKey returns the identity of an object from outside the release, as it may be shown.
func (s Screen) OtherKey(key manifest.Key) manifest.Key {
	key.Name = s.name(key.Name, secret.Untraced, secret.Untraced)
	return key
}

// name returns a name or a key as it may be shown, given its origin on each side.
func (s Screen) name(text string, now, then secret.Origin) string {
	origin := cmp.Or(now, then)
	if origin == secret.Sensitive || origin == secret.Untraced && (s.secretKeys[text] || s.secrets.Distinctive().In(text)) {
		return secret.Hidden
	}
	return text
}

// FieldPath returns the path of an object's field as it may be shown.
func (s Screen) FieldPath(o *rollout.Object, path manifest.Path) string {
	shown := slices.Clone(path)
	for i, step := range path {
		now, then := s.now.OfKey(o.Key, path[:i+1]), s.then.OfKey(o.Key, path[:i+1])
		// After an import the old secrets are unknown. A key that gives way to a secret one may well be such a secret.
		if then == secret.Untraced && s.now.HasSecretKey(o.Key, path[:i]) {
			then = secret.Sensitive
		}
		shown[i].Name = s.name(step.Name, now, then)
	}
	return shown.String()
}

// Field returns a field's change as it may be shown. It has the values only if withValues, or if the field is an image.
func (s Screen) Field(o *rollout.Object, f rollout.Field, withValues bool) verdict.FieldChange {
	shown := verdict.FieldChange{Path: s.FieldPath(o, f.Path), Action: f.Action, IsImage: f.Path.IsImage()}
	shown.IsVersionLabel = f.Path.IsVersionLabel() && f.Action == verdict.FieldChanged
	switch {
	case f.Inexact || !withValues && !shown.IsImage:
	case f.Reordered:
		shown.Before, shown.After = s.itemNames(o, f.Path, f.Before), s.itemNames(o, f.Path, f.After)
	default:
		shown.Before, shown.After = s.sides(o, f.Difference)
	}
	return shown
}

func (s Screen) itemNames(o *rollout.Object, path manifest.Path, list any) string {
	items, _ := manifest.Steps(list)
	names := make([]string, len(items))
	for i, item := range items {
		at := append(slices.Clip(path), item)
		names[i] = s.name(item.Name, s.now.OfKey(o.Key, at), s.then.OfKey(o.Key, at))
	}
	return manifest.JSON(names)
}

// sides returns a field's old and new value as JSON, or hidden. A side that lacks the field is empty.
func (s Screen) sides(o *rollout.Object, d manifest.Difference) (before, after string) {
	text := func(value any, public bool) string {
		switch {
		case value == nil:
			return ""
		case !public || s.looksSecret(o, d.Path, value):
			return secret.Hidden
		}
		return manifest.JSON(value)
	}
	isPublic := d.After == nil || s.now.OfValue(o.Key, d.Path, d.After) == secret.Public
	after = text(d.After, isPublic)

	origin := s.then.OfValue(o.Key, d.Path, d.Before)
	// What is in the cluster and in no manifest can have come from anywhere.
	vouched := origin == secret.Untraced && o.Old != nil && s.vouchesFor(manifest.JSON(d.Before), after, d.Path.IsImage())
	return text(d.Before, isPublic && (origin == secret.Public || vouched)), after
}

// Image returns the image at a path of an object, and the one that it replaces, as they may be shown.
func (s Screen) Image(o *rollout.Object, path manifest.Path) verdict.ImageChange {
	before, after := s.sides(o, manifest.Difference{Path: path, Before: o.Old.Get(path), After: o.New.Get(path)})
	return verdict.ImageChange{Before: strings.Trim(before, `"`), After: strings.Trim(after, `"`)}
}

// looksSecret reports whether any part of a field is a Secret's data, or is under the floor.
func (s Screen) looksSecret(o *rollout.Object, path manifest.Path, value any) bool {
	// A role's rules are about Secrets and tokens, and hold none.
	if o.Key.Kind.Group == manifest.RBAC && path.Last() == "rules" && len(path) == 1 {
		return s.secrets.Distinctive().In(manifest.JSON(value))
	}
	for at, leaf := range manifest.Leaves(path, value) {
		name := at.Last()
		if n := len(at); n > 1 && name == "value" {
			name = at[n-2].Name // as in env[DB_PASSWORD].value
		}
		if o.Key.Kind == manifest.Secret && at.IsData() || s.isUnderFloor(name, leaf) {
			return true
		}
	}
	return false
}

var (
	// The API server repeats a refused value. Its own types are in braces or brackets, and end before ": ".
	quotedValue = regexp.MustCompile(`(Invalid|Unsupported|Duplicate) value: ("(\\.|[^"\\])*"|\S*[{\[].*?[}\]]|[^\s:]+)(: |$)`)
	quotedType  = regexp.MustCompile(`, got &?value\.\w+\{.*\}`)
)

// Message returns the API server's words about an object, without the values that it quotes.
func (s Screen) Message(o *rollout.Object, message string) string {
	const longest = 300
	var hidden secret.Spellings
	for _, side := range []struct {
		object manifest.Object
		trace  secret.Trace
	}{{o.New, s.now}, {o.Old, s.then}} {
		for path, leaf := range manifest.Leaves(nil, map[string]any(side.object)) {
			// An old value that stays is as public as the new one.
			origin := cmp.Or(side.trace.OfValue(o.Key, path, leaf), s.now.OfValue(o.Key, path, leaf))
			isOwnName := len(path) == 1 || path.Within(manifest.PathOf("metadata", "name")) && s.Key(o).Name != secret.Hidden
			if !isOwnName && (origin == secret.Sensitive || origin == secret.Untraced && !s.secrets.Empty() || s.looksSecret(o, path, leaf)) {
				hidden.AddValue(leaf)
			}
			for i, step := range path {
				if side.trace.OfKey(o.Key, path[:i+1]) == secret.Sensitive {
					hidden.Add(step.Name)
				}
			}
		}
		for _, text := range side.object.SecretData() {
			hidden.Add(text)
		}
	}

	// Below its first line a message can have a diff of the whole object.
	message, _, _ = strings.Cut(s.secrets.Scrub(hidden.ScrubWords(message)), "\n")
	message = quotedValue.ReplaceAllString(message, "$1 value$4")
	message = quotedType.ReplaceAllString(message, "")
	if runes := []rune(message); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return message
}
