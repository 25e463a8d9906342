package zarf

import (
	"context"
	"errors"
	"sync"
	"time"
)

// loginPatience bounds one login, which may wait for a person at a browser.
const loginPatience = 2 * time.Minute

var errSlowLogin = refusal("the login did not end within " + loginPatience.String())

// persist calls try until it succeeds, fails in a way that will not pass, or patience is spent.
//
// The first try gets half of the patience, so that a request that hangs is sent
// again. Each later one gets all of it, so that a server that is merely slow is heard.
// Time that a try spends between [beginLogin] and [endLogin] does not count.
func persist[T any](ctx context.Context, patience time.Duration, try func(context.Context) (T, error)) (T, error) {
	return persistLonger(ctx, patience, 0, try)
}

// persistLonger is [persist] with extra time for the first try, and so for the whole.
func persistLonger[T any](ctx context.Context, patience, extra time.Duration, try func(context.Context) (T, error)) (T, error) {
	deadline := time.Now().Add(patience + extra)
	limit, pause := patience/2+extra, patience/100
	for {
		value, loggingIn, err := tryFor(ctx, limit, try)
		deadline = deadline.Add(loggingIn)
		left := time.Until(deadline)
		if err == nil || !mayPass(err) || left <= 0 {
			return value, err
		}
		if _, failed := errors.AsType[loginError](err); failed {
			// A login plugin prints its complaint each time, and may open a browser.
			deadline, pause = deadline.Add(-loggingIn), patience/2
		}
		select {
		case <-ctx.Done():
			return value, ctx.Err()
		case <-time.After(min(pause, left)):
		}
		limit, pause = patience, min(2*pause, patience/5)
	}
}

// tryFor gives try a limited time, and also returns how long it spent logging in.
func tryFor[T any](ctx context.Context, limit time.Duration, try func(context.Context) (T, error)) (T, time.Duration, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watch := startStopwatch(limit, cancel)

	type outcome struct {
		value T
		err   error
	}
	// A login plugin does not heed a context, so the try runs apart and is abandoned if it overruns.
	done := make(chan outcome, 1)
	go func() {
		value, err := try(context.WithValue(ctx, stopwatchKey{}, watch))
		done <- outcome{value, err}
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		o.err = ctx.Err()
	}
	if o.err != nil && ctx.Err() != nil {
		o.err = context.Cause(ctx)
	}
	return o.value, watch.stop(), o.err
}

// A stopwatch ends one try when its time is up.
type stopwatch struct {
	limit time.Duration
	timer *time.Timer

	mu         sync.Mutex
	loginBegan time.Time // zero unless a login is under way
	loggingIn  time.Duration
}

type stopwatchKey struct{}

func startStopwatch(limit time.Duration, cancel context.CancelCauseFunc) *stopwatch {
	w := &stopwatch{limit: limit}
	w.timer = time.AfterFunc(limit, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.loginBegan.IsZero() {
			cancel(context.DeadlineExceeded)
		} else {
			cancel(errSlowLogin)
		}
	})
	return w
}

func (w *stopwatch) stop() (loggingIn time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer.Stop()
	return w.loggingIn
}

// beginLogin stops the clock of the try that ctx belongs to.
func beginLogin(ctx context.Context) {
	if w, ok := ctx.Value(stopwatchKey{}).(*stopwatch); ok {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.loginBegan = time.Now()
		w.timer.Reset(loginPatience)
	}
}

// endLogin gives the try its time afresh. It reports whether a login was under way.
func endLogin(ctx context.Context) bool {
	w, ok := ctx.Value(stopwatchKey{}).(*stopwatch)
	if !ok {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.loginBegan.IsZero() {
		return false
	}
	w.loggingIn += time.Since(w.loginBegan)
	w.loginBegan = time.Time{}
	w.timer.Reset(w.limit)
	return true
}
