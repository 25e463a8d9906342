package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/manifest"
)

// Spellings finds known secrets in text whose origin cannot be traced. The zero value knows none.
type Spellings struct {
	lines []string
}

// Add takes a secret. It goes by line, since YAML can indent or fold the lines of a value.
func (s *Spellings) Add(text string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			s.lines = append(s.lines, line)
		}
	}
}

// AddValue takes each text and number in a decoded JSON value.
func (s *Spellings) AddValue(value any) {
	switch v := value.(type) {
	case nil, bool: // hiding every true would hide nothing worth knowing
	case string:
		s.Add(v)
	case []any:
		for _, item := range v {
			s.AddValue(item)
		}
	case map[string]any:
		for _, field := range v {
			s.AddValue(field)
		}
	default:
		s.Add(manifest.JSON(v))
	}
}

// Empty reports whether it knows no secret.
func (s Spellings) Empty() bool { return len(s.lines) == 0 }

// short is the length below which a secret is too likely to be part of other words by chance.
const short = 4

var everydayWord = lazy(`^([a-z]{1,10}|.{1,6})$`)

// Distinctive returns the secrets that no text holds by chance. A password can be a word such as "postgres", which many names hold.
func (s Spellings) Distinctive() Spellings {
	return Spellings{lines: slices.DeleteFunc(slices.Clone(s.lines), everydayWord().MatchString)}
}

// spellingsOf returns the forms in which a secret usually turns up.
func spellingsOf(line string) []string {
	quoted := manifest.JSON(line)
	return []string{line, quoted[1 : len(quoted)-1], base64.RawStdEncoding.EncodeToString([]byte(line))}
}

// In reports whether a text holds a secret, in any case, escaped or in base64. A short secret counts only as the whole text.
func (s Spellings) In(text string) bool {
	text = strings.ToLower(text)
	for _, line := range s.lines {
		for _, spelling := range spellingsOf(line) {
			spelling = strings.ToLower(spelling)
			if strings.Trim(text, `"=`) == spelling || len(line) >= short && strings.Contains(text, spelling) {
				return true
			}
		}
	}
	return false
}

// Scrub replaces each secret in a message. A secret that could be an everyday word is replaced only as a whole word.
func (s Spellings) Scrub(message string) string {
	return s.scrub(message, everydayWord().MatchString)
}

// ScrubWords is [Spellings.Scrub] for values that a message can only quote whole. It replaces none inside a longer word.
func (s Spellings) ScrubWords(message string) string {
	return s.scrub(message, func(string) bool { return true })
}

func (s Spellings) scrub(message string, onlyAsWord func(spelling string) bool) string {
	lower := strings.ToLower(message)
	var patterns []string
	for _, line := range s.lines {
		for _, spelling := range spellingsOf(strings.ToValidUTF8(line, "?")) {
			if !strings.Contains(lower, strings.ToLower(spelling)) {
				continue
			}
			pattern := regexp.QuoteMeta(spelling)
			if onlyAsWord(spelling) && wordEdged().MatchString(spelling) {
				pattern = `\b` + pattern + `\b`
			}
			patterns = append(patterns, pattern)
		}
	}
	if len(patterns) == 0 {
		return message
	}
	all := regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
	all.Longest()
	return all.ReplaceAllLiteralString(message, Hidden)
}

var wordEdged = lazy(`^\w(.*\w)?$`)
