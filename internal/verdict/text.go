package verdict

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tapguard/tapguard/internal/fact"
)

// Few joins the first names, and counts the rest.
func Few(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// Names returns the name of each item.
func Names[T fmt.Stringer](items []T) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.String()
	}
	return names
}

// ReleaseList names one or more releases in a sentence.
func ReleaseList(releases []fact.Release) string {
	if len(releases) == 1 {
		return "Helm release " + releases[0].String()
	}
	return "Helm releases " + Few(Names(releases))
}

var plainWord = regexp.MustCompile(`^[\w./:@=-]+$`)

// ShellWord returns s as one word of a POSIX shell.
func ShellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
