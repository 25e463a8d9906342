package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/apparentlymart/go-textseg/v15/textseg"
)

// QuoteJSON writes text as a string of JSON.
func QuoteJSON(text string) string {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(text) // a string always encodes
	return EscapePrefixes(strings.TrimSuffix(out.String(), "\n"))
}

// EscapePrefixes returns the same JSON in a form that HCL can read. HCL steps through
// a string by graphemes, so it misses a quote or backslash that follows a prefix
// character, such as the Arabic number sign.
func EscapePrefixes(source string) string {
	if !strings.ContainsFunc(source, isPrefix) {
		return source
	}
	var out strings.Builder
	for _, r := range source {
		if !isPrefix(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// isPrefix reports whether r forms one grapheme with the character after it.
func isPrefix(r rune) bool {
	if r < utf8.RuneSelf {
		return false
	}
	pair := []byte(string(r) + `"`)
	length, _, _ := textseg.ScanGraphemeClusters(pair, true)
	return length == len(pair)
}
