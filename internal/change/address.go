package change

import (
	"regexp"
	"strings"
)

var instanceKey = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|\d+)\]`)

// Block returns an address without its instance keys, which is the address of the block that declares it.
func Block(address string) string { return instanceKey.ReplaceAllString(address, "") }

// Covers reports whether pattern is address, perhaps with some instance keys left out.
func Covers(pattern, address string) bool {
	done := 0
	for _, key := range instanceKey.FindAllStringIndex(address, -1) {
		rest, ok := strings.CutPrefix(pattern, address[done:key[0]])
		if !ok {
			return false
		}
		pattern = strings.TrimPrefix(rest, address[key[0]:key[1]])
		done = key[1]
	}
	return address != "" && pattern == address[done:]
}
