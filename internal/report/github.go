package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tapguard/tapguard/internal/verdict"
)

// The escapes of GitHub's workflow commands.
var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (r Report) writeAnnotations(w io.Writer) error {
	var b strings.Builder
	for _, f := range r.Findings {
		command := map[verdict.Severity]string{verdict.Block: "error", verdict.Warn: "warning", verdict.Waived: "notice"}[f.Severity]
		place := ""
		if f.At.File != "" {
			place = fmt.Sprintf("file=%s,line=%d,", propertyEscaper.Replace(Printable(r.repositoryPath(f.At.File))), f.At.Line)
		}
		message := strings.TrimSpace(Printable(title(f)) + "\n\n" + r.body(f, ""))
		fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", command, place, f.Check, messageEscaper.Replace(message))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// WriteActions annotates each finding's line for GitHub Actions, and appends the
// report to the job summary, if there is a path for that. Without findings it writes nothing.
func (r Report) WriteActions(annotations io.Writer, summaryPath string) error {
	if err := r.writeAnnotations(annotations); err != nil || summaryPath == "" || len(r.Findings) == 0 {
		return err
	}
	summary, err := os.OpenFile(summaryPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	earlier, err := summary.Seek(0, io.SeekEnd)
	if err == nil {
		// The step may have left a line open, which the heading would continue.
		_, err = io.WriteString(summary, "\n"+r.markdown(maxSummary-int(earlier)-1))
	}
	return errors.Join(err, summary.Close())
}
