package survey

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// progressEvery is how often the line is redrawn. Work that is over sooner shows nothing.
const progressEvery = 500 * time.Millisecond

// progress keeps one line on a terminal up to date while slow work is done.
// It gives counts alone: a source can be sensitive, and a long line could not be erased.
type progress struct {
	total, finished atomic.Int64
	stopped         chan struct{}
	drawing         sync.WaitGroup
}

func startProgress(terminal io.Writer, work string, total int) *progress {
	p := &progress{stopped: make(chan struct{})}
	p.total.Store(int64(total))
	if terminal == nil {
		return p
	}
	p.drawing.Go(func() {
		start, erase := time.Now(), ""
		for {
			select {
			case <-p.stopped:
				_, _ = io.WriteString(terminal, erase)
				return
			case <-time.After(progressEvery):
				erase = "\r\x1b[K"
				_, _ = fmt.Fprintf(terminal, "%stf: %s: %d of %d done, %.0fs", erase, work, p.finished.Load(), p.total.Load(), time.Since(start).Seconds())
			}
		}
	})
	return p
}

func (p *progress) done() { p.finished.Add(1) }

// stop erases the line.
func (p *progress) stop() {
	close(p.stopped)
	p.drawing.Wait()
}
