package check

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapguard/tapguard/internal/zarf"
)

// progressEvery is how often the line is redrawn. A read that is over sooner shows nothing.
const progressEvery = 500 * time.Millisecond

// progress keeps one line on a terminal up to date while sources are read.
// It gives counts alone: a source can be sensitive, and a long line could not be erased.
type progress struct {
	read    atomic.Int64
	stopped chan struct{}
	drawing sync.WaitGroup
}

func startProgress(terminal io.Writer, locations map[string]zarf.Location) *progress {
	p := &progress{stopped: make(chan struct{})}
	if terminal == nil {
		return p
	}
	distinct := map[zarf.Location]bool{}
	for _, l := range locations {
		distinct[l] = true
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
				_, _ = fmt.Fprintf(terminal, "%stf: reading package sources: %d of %d done, %.0fs", erase, p.read.Load(), len(distinct), time.Since(start).Seconds())
			}
		}
	})
	return p
}

func (p *progress) done() { p.read.Add(1) }

// stop erases the line.
func (p *progress) stop() {
	close(p.stopped)
	p.drawing.Wait()
}
