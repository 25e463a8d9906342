package adopt

import (
	_ "embed"
	"io"
	"text/template"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/report"
	"github.com/tapguard/tapguard/internal/verdict"
)

//go:embed handover.sh.tmpl
var scriptTemplate string

// A script is what the handover's template is filled with. Every name in it comes
// from the cluster, so the template passes each through "word" or "comment".
type script struct {
	Alias, Canonical fact.ID
	Context, UID     string
	Backup           string // the start of the name of the backup's directory
	Moves            []move
	Charts           []fact.Release // these keep their names
	Block            string
	FirstApply       []string // the lines that say which objects the block's first apply changes
}

// A move is a release of raw manifests, whose name is a hash of the package's.
type move struct {
	From, To fact.Release
	Revision int
	Objects  []object
}

func (s script) write(w io.Writer) error {
	functions := template.FuncMap{"word": verdict.ShellWord, "comment": report.Printable}
	return template.Must(template.New("").Funcs(functions).Parse(scriptTemplate)).Execute(w, s)
}
