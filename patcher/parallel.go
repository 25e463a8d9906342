package patcher

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/tapguard/tapguard/patcher/internal/text"
)

// withinMemory works on targets in parallel, and bounds the parser's memory. The targets in
// progress never have more bytes together than one block may have tokens.
func withinMemory(targets []*target, work func(*target)) {
	budget := semaphore.NewWeighted(text.MaxParsedTokens)
	inParallel(len(targets), func(i int) {
		size := max(targets[i].growth.Block, 0)
		for _, b := range targets[i].blocks {
			size += b.End - b.Start
		}
		weight := int64(min(size, text.MaxParsedTokens))
		_ = budget.Acquire(context.Background(), weight) // Acquire fails only when its context is cancelled.
		defer budget.Release(weight)
		work(targets[i])
	})
}

// inParallel calls work with each index below n, on all processors.
func inParallel(n int, work func(i int)) {
	var taken atomic.Int64
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			for {
				i := int(taken.Add(1)) - 1
				if i >= n {
					return
				}
				work(i)
			}
		})
	}
	wg.Wait()
}
