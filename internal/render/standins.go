package render

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"text/template"
)

// standIns replace the template functions whose results are random or depend on the time.
// Their results depend only on the order of the calls, on their arguments, and on which of the two renderings this is.
// Those of the second rendering are made to differ from those of the first.
type standIns struct {
	second bool
	calls  int
}

// getHostByName needs no stand-in. Zarf does not enable DNS, so Helm has it return "".
func (s *standIns) functions() template.FuncMap {
	functions := template.FuncMap{
		"randAlpha":    func(n int) string { return s.text(n, s.letters(), s.letters()) },
		"randAlphaNum": func(n int) string { return s.text(n, s.letters(), s.letters()+s.digits()) },
		"randAscii":    func(n int) string { return s.text(n, s.letters(), s.letters()+s.digits()) },
		"randNumeric":  func(n int) string { return s.text(n, s.digits(), s.digits()) },
		"randInt":      s.randInt,
		"randBytes":    func(n int) string { return base64.StdEncoding.EncodeToString(s.bytes(n)) },
		"uuidv4":       s.uuid,
		"shuffle":      func(text string) string { return string(reorder(s, []rune(text))) },
		"keys":         s.keys,
		"values":       s.values,
		"bcrypt":       s.bcrypt,
		"htpasswd":     s.htpasswd,
	}
	maps.Copy(functions, s.clockFunctions())
	maps.Copy(functions, s.cryptoFunctions())
	return functions
}

func either[T any](s *standIns, first, second T) T {
	if s.second {
		return second
	}
	return first
}

// The two renderings share no letter or digit, in either case. No letter here makes a word or a number that YAML knows.
func (s *standIns) letters() string { return either(s, "abcdghjkABCDGHJK", "mpqrvwxzMPQRVWXZ") }
func (s *standIns) digits() string  { return either(s, "1234", "56789") }

// source counts a call, and returns random numbers that depend on that count and on the inputs.
// Where a function is given a secret, its result must change with the secret as the real one's would.
func (s *standIns) source(inputs ...any) *rand.ChaCha8 {
	s.calls++
	return rand.NewChaCha8(sha256.Sum256(fmt.Appendln(nil, s.calls, inputs)))
}

// bytes returns n bytes. Each has every bit flipped in the second rendering.
func (s *standIns) bytes(n int, inputs ...any) []byte {
	data := make([]byte, n)
	_, _ = s.source(inputs...).Read(data) // never fails
	for i := range data {
		data[i] ^= either[byte](s, 0, 0xff)
	}
	return data
}

// text returns n characters: one from first, and the others from rest.
func (s *standIns) text(n int, first, rest string, inputs ...any) string {
	text := s.bytes(max(n, 0), inputs...)
	alphabet := first
	for i, b := range text {
		text[i] = alphabet[int(b)%len(alphabet)]
		alphabet = rest
	}
	return string(text)
}

func (s *standIns) randInt(low, high int) (int, error) {
	if high <= low {
		return 0, errors.New("invalid argument to Intn")
	}
	span := high - low
	n := rand.New(s.source()).IntN(span)
	return low + (n+either(s, 0, 1))%span, nil
}

func (s *standIns) uuid() string {
	b := s.bytes(16)
	b[6] = 0x40 | b[6]&0x0f // the version
	b[8] = 0x80 | b[8]&0x3f // the variant
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// reorder moves every item by one place in the second rendering. Reversing would leave the middle one where it is.
func reorder[T any](s *standIns, items []T) []T {
	if len(items) < 2 {
		return items
	}
	s.calls++
	by := either(s, 0, 1)
	return slices.Concat(items[by:], items[:by])
}

func (s *standIns) keys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, reorder(s, slices.Sorted(maps.Keys(dict)))...)
	}
	return keys
}

func (s *standIns) values(dict map[string]any) []any {
	values := []any{}
	for _, key := range s.keys(dict) {
		values = append(values, dict[key])
	}
	return values
}

// bcrypt has the form of a hash. A real one takes 60 ms.
func (s *standIns) bcrypt(password string) string {
	return "$2a$10$" + s.text(53, s.letters(), s.letters()+s.digits(), password)
}

func (s *standIns) htpasswd(user, password string) string {
	if strings.Contains(user, ":") {
		return "invalid username: " + user // sprig's result, which is no error
	}
	return user + ":" + s.bcrypt(password)
}
