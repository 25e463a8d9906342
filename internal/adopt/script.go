package adopt

import (
	_ "embed"
	"io"
	"regexp"
	"strings"
	"text/template"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/report"
)

//go:embed handover.sh.tmpl
var scriptTemplate string

// A script is what the handover's template is filled with. Every name in it comes
// from the cluster, so the template passes each through "word" or "comment".
type script struct {
	Alias, Canonical guard.ID
	Context, UID     string
	Backup           string // the start of the name of the backup's directory
	Moves            []move
	Charts           []guard.Release // these keep their names
	Block            string
}

// A move is a release of raw manifests, whose name is a hash of the package's.
type move struct {
	From, To guard.Release
	Revision int
	Objects  []object
}

func (s script) write(w io.Writer) error {
	functions := template.FuncMap{"word": shellWord, "comment": report.Printable}
	return template.Must(template.New("").Funcs(functions).Parse(scriptTemplate)).Execute(w, s)
}

var plainWord = regexp.MustCompile(`^[a-zA-Z0-9._/:@-]+$`)

// shellWord quotes a text so that sh takes it as one word, and expands nothing in it.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
