package report

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/patcher"
)

const contextLines = 3

const (
	bold  = "\x1b[1m"
	red   = "\x1b[31m"
	green = "\x1b[32m"
	cyan  = "\x1b[36m"
	reset = "\x1b[0m"
)

// WriteDiff prints the patched files against their originals, in the form that
// patch -p1 and git apply read. Each hunk's header ends with the file and line of
// the operations that made it. onDisk returns the original of a file, unless it is new.
func WriteDiff(w io.Writer, patched []patcher.Patched, onDisk func(name string) (patcher.File, bool), colour bool) error {
	p := printer{bufio.NewWriterSize(w, 64<<10), colour}
	for _, f := range patched {
		original, exists := onDisk(f.Name)
		oldName := "/dev/null"
		if exists {
			oldName = fileName("a/" + original.Name)
		}
		p.header(bold, "--- "+oldName)
		p.header(bold, "+++ "+fileName("b/"+f.Name))
		p.hunks(original.Text, f)
	}
	return p.out.Flush()
}

type printer struct {
	out    *bufio.Writer // which keeps the first error for Flush
	colour bool
}

func (p printer) hunks(original []byte, f patcher.Patched) {
	before, after := slices.Collect(bytes.Lines(original)), slices.Collect(bytes.Lines(f.Text))
	for changes := f.Changes; len(changes) > 0; {
		n := 1
		for n < len(changes) && changes[n].OldLine-oldEnd(changes[n-1]) <= 2*contextLines {
			n++
		}
		p.hunk(before, after, changes[:n])
		changes = changes[n:]
	}
}

func oldEnd(c patcher.Change) int { return c.OldLine + c.OldLines }

func (p printer) hunk(before, after [][]byte, changes []patcher.Change) {
	first, last := changes[0], changes[len(changes)-1]
	above, below := min(contextLines, first.OldLine-1), min(contextLines, len(before)+1-oldEnd(last))
	p.header(cyan, fmt.Sprintf("@@ -%s +%s @@ %s",
		lineRange(first.OldLine-above, oldEnd(last)+below),
		lineRange(first.NewLine-above, last.NewLine+last.NewLines+below),
		operations(changes)))
	at := first.OldLine - above
	for _, c := range changes {
		p.lines("", ' ', before[at-1:c.OldLine-1])
		p.lines(red, '-', before[c.OldLine-1:][:c.OldLines])
		p.lines(green, '+', after[c.NewLine-1:][:c.NewLines])
		at = oldEnd(c)
	}
	p.lines("", ' ', before[at-1:][:below])
}

// lineRange spells the lines from start up to end. An empty range goes by the line before it.
func lineRange(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start-1)
	}
	return fmt.Sprintf("%d,%d", start, end-start)
}

// operations names each operation once, in the order of its first change.
func operations(changes []patcher.Change) string {
	type position struct {
		file string
		line int
	}
	var names []string
	seen := map[position]bool{}
	for _, c := range changes {
		for _, by := range c.By {
			if at := (position{by.Filename, by.Start.Line}); !seen[at] {
				seen[at] = true
				names = append(names, fmt.Sprintf("%s:%d", quoteIfOdd(at.file), at.line))
			}
		}
	}
	return strings.Join(names, ", ")
}

func (p printer) header(style, text string) {
	if p.colour {
		text = style + text + reset
	}
	fmt.Fprintln(p.out, text)
}

func (p printer) lines(style string, mark byte, lines [][]byte) {
	start, end := string(mark), "\n"
	if p.colour && style != "" {
		start, end = style+start, reset+end
	}
	for _, line := range lines {
		text, ended := bytes.CutSuffix(line, []byte{'\n'})
		fmt.Fprintf(p.out, "%s%s%s", start, text, end)
		if !ended {
			fmt.Fprintln(p.out, `\ No newline at end of file`)
		}
	}
}

// fileName writes a name as git does, where a tab ends one that has spaces.
func fileName(name string) string {
	name = quoteIfOdd(name)
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}

func quoteIfOdd(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}
