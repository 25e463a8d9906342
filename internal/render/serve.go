package render

import (
	"io"
	"os"
	"runtime/debug"

	"github.com/fxamacker/cbor/v2"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/process"
)

const role = "render"

// The child runs from init. So every program that links this package can be one, a test
// included, and a child is spared the start-up of the packages that are initialised later.
func init() {
	if process.Assume(role, os.Args) {
		serve(os.Stdin, os.Stdout)
	}
}

// serve is the child's main function. It does one job after another, and never returns.
func serve(in io.Reader, out io.Writer) {
	requests := make(chan request)
	go receive(in, requests)

	replies := cbor.NewEncoder(out)
	send := func(r reply) {
		if replies.Encode(r) != nil {
			os.Exit(1)
		}
	}
	lookup := func(ref fact.Ref) fact.Found {
		send(reply{Lookup: &ref})
		return (<-requests).Found
	}

	// Parsing makes much short-lived garbage. The soft limit below keeps the heap in bounds.
	debug.SetGCPercent(400)
	var w worker
	for ask := range requests {
		debug.SetMemoryLimit(ask.Limits.Memory / 2)
		stop := watch(ask.Limits)
		rendering := w.render(ask.Chart, ask.Job, lookup)
		stop()
		encoded, err := cbor.Marshal(rendering)
		if err != nil {
			os.Exit(1)
		}
		send(reply{Rendering: encoded})
	}
}

// receive reads on while a template runs. So the child ends as soon as its parent has, however that happened.
func receive(in io.Reader, requests chan<- request) {
	decoder := decoding.NewDecoder(in)
	for {
		var ask request
		if decoder.Decode(&ask) != nil {
			os.Exit(1)
		}
		requests <- ask
	}
}
