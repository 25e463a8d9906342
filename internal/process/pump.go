package process

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"syscall"
)

// upTo yields what src holds before mark, or before its end, as it arrives.
func upTo(mark string, src io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var held []byte // may be the start of the mark
		buffer := make([]byte, 64<<10)
		for {
			n, err := src.Read(buffer) // a terminal ends with EIO, a pipe with EOF
			text, _, marked := bytes.Cut(append(held, buffer[:n]...), []byte(mark))
			if marked || err != nil {
				yield(text)
				return
			}
			held = nil
			if i := bytes.LastIndexByte(text, mark[0]); i >= 0 && bytes.HasPrefix([]byte(mark), text[i:]) {
				held = bytes.Clone(text[i:])
				text = text[:i]
			}
			if !yield(text) {
				return
			}
		}
	}
}

// pump copies chunks to dst. A line that has no end yet, such as a prompt, is
// passed on at once unless there is an edit to make.
func pump(dst io.Writer, chunks iter.Seq[[]byte], edit Edit) Relayed {
	var seen Relayed
	write := func(text []byte) {
		if _, err := dst.Write(text); errors.Is(err, syscall.EPIPE) {
			seen.Broken = true
		}
	}
	var citations Citations
	editor := NewEditor(edit)
	takeLines := func(lines []byte) {
		citations.Scan(lines)
		if edit != Verbatim {
			write(editor.Lines(lines))
		}
	}

	var unfinished []byte
	for chunk := range chunks {
		if edit == Verbatim {
			write(chunk)
		}
		end := bytes.LastIndexByte(chunk, '\n') + 1
		if end > 0 {
			takeLines(append(unfinished, chunk[:end]...))
			unfinished = nil
		}
		unfinished = append(unfinished, chunk[end:]...)
	}
	takeLines(unfinished)
	write(editor.stale.blank)

	seen.Cited = citations.Places
	seen.Stale = editor.stale.complaint
	return seen
}
