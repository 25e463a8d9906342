package text

import "fmt"

// HCL's parsers recurse without a bound and spend hundreds of bytes on each token,
// so text is measured before it reaches them.
const (
	Mebibyte = 1 << 20

	MaxNesting      = 500          // brackets, quotes and templates inside each other
	maxOperators    = 10_000       // in one expression, where each is a level of the syntax tree
	MaxParsedSize   = 4 * Mebibyte // of a rule file, a JSON patch or a block that rules read
	MaxParsedTokens = 1_000_000    // in one of those
)

// SizeExcess names the limit that makes text too large to parse, if one does.
func SizeExcess(text string) string {
	if len(text) > MaxParsedSize {
		return fmt.Sprintf("%d MiB", MaxParsedSize/Mebibyte)
	}
	if len(text) > MaxParsedTokens && countTokens(text) > MaxParsedTokens {
		return fmt.Sprintf("%d words and symbols", MaxParsedTokens)
	}
	return ""
}

func countTokens(text string) int {
	tokens := 0
	for s := (Scanner{Text: text}); s.more(); tokens++ {
		s.At += len(Indentation(text[s.At:]))
		word := s.name()
		if word == "" {
			s.At++
		}
	}
	return tokens
}

// NestingExcess names the limit that makes text too deep to parse, if one does.
func NestingExcess(text string, json bool) string {
	if len(text) <= MaxNesting {
		return ""
	}
	s := Scanner{Text: text, json: json}
	for s.more() {
		s.statement()
	}
	return s.excess
}
