package secret

import (
	"strconv"
	"unicode"

	"github.com/tapguard/tapguard/internal/manifest"
)

// A Variation changes secrets, so that whatever they go into changes with them.
type Variation int

// The variations are made one at a time. Flipping a switch can take whole objects away,
// and would then hide what the other secrets do inside those.
const (
	Unvaried Variation = iota
	Texts              // each letter and digit is replaced with another, which keeps a text's shape
	Switches           // true becomes false, and false becomes true
	// Omitted leaves every secret out. It is the fallback for a chart that refuses another variation,
	// as one does that parses a secret or allows only certain values.
	Omitted
)

// Text returns the variation of a text. An empty text holds no secret, and stays empty.
func (v Variation) Text(text string) string {
	isSwitch := text == "true" || text == "false"
	switch {
	case v == Omitted:
		return ""
	case v == Switches && isSwitch:
		return strconv.FormatBool(text == "false")
	case v != Texts || isSwitch || text == "":
		return text
	}

	varied := []rune(text)
	for i, c := range varied {
		// Another letter after a backslash would be no valid escape in YAML.
		if i == 0 || varied[i-1] != '\\' {
			varied[i] = next(c)
		}
	}
	if string(varied) == text {
		return text + "x"
	}
	return string(varied)
}

func next(c rune) rune {
	switch {
	case c == 'z' || c == 'Z' || c == '9':
		return c - 1
	case c > unicode.MaxASCII:
		return 'x'
	case unicode.IsLetter(c) || unicode.IsDigit(c):
		return c + 1
	}
	return c
}

// Value returns the variation of a decoded JSON value. It varies the keys for which isSecretKey holds.
func (v Variation) Value(value any, isSecretKey func(string) bool) any {
	if v == Omitted {
		return nil
	}
	switch value := value.(type) {
	case string:
		return v.Text(value)
	case bool:
		return value != (v == Switches)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = v.Value(item, isSecretKey)
		}
		return list
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			if isSecretKey(key) {
				key = v.Text(key)
			}
			fields[key] = v.Value(field, isSecretKey)
		}
		return fields
	}
	if v != Texts {
		return value
	}
	return nextNumber(value)
}

func nextNumber(value any) any {
	switch n := value.(type) {
	case int64:
		return n + 1
	case uint64:
		return n + 1
	case float64:
		return n + max(1, n/10)
	}
	return value
}

// Object returns a Secret or a ConfigMap with its data varied, or nil if it is omitted. It returns any other object as it is.
func (v Variation) Object(o manifest.Object) manifest.Object {
	switch {
	case v == Omitted && (o.Kind() == manifest.Secret || o.Kind() == manifest.ConfigMap):
		return nil
	case v != Texts:
		return o
	case o.Kind() == manifest.ConfigMap:
		return o.With(manifest.PathOf("data"), v.Value(o["data"], func(string) bool { return false }))
	case o.Kind() != manifest.Secret:
		return o
	}
	data := o.SecretData()
	for key, text := range data {
		data[key] = v.Text(text)
	}
	return o.WithSecretData(data)
}
