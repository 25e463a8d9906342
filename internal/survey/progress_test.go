package survey

import (
	"io"
	"strings"
	"testing"
)

func TestProgressIsErased(t *testing.T) {
	screen, terminal := io.Pipe()
	p := startProgress(terminal, "reading package sources", 2)
	p.done()
	first := make([]byte, 100)
	n, _ := screen.Read(first)
	go func() {
		p.stop()
		_ = terminal.Close()
	}()
	rest, _ := io.ReadAll(screen)
	if !strings.Contains(string(first[:n]), "reading package sources: 1 of 2 done") || !strings.HasSuffix(string(rest), "\r\x1b[K") {
		t.Errorf("%q, then %q", first[:n], rest)
	}
}
