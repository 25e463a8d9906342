package process

import (
	"bytes"
	"strings"
	"testing"
	"testing/iotest"
)

func TestPumpEndsAtTheMarkHoweverItIsSplit(t *testing.T) {
	const output = "a line\n\x00TO\x00 binary\n\nEnter a value: "
	mark := endMark("TOKEN")
	for _, edit := range []Edit{Verbatim, HoldStale} {
		var got bytes.Buffer
		pump(&got, upTo(mark, iotest.OneByteReader(strings.NewReader(output+mark+"late"))), edit)
		if got.String() != output {
			t.Errorf("edit %d: got %q, want %q", edit, &got, output)
		}
	}
}

func TestStaleErrorIsHeldBackWhole(t *testing.T) {
	const before = "Acquiring state lock. This may take a few moments...\n"
	for edit, complaint := range map[Edit]string{
		HoldStale:        "\x1b[31m╷\x1b[0m\n\x1b[31m│\x1b[0m \x1b[1mError: \x1b[0mSaved plan is stale\x1b[0m\n│ \n│ The given plan\n╵\n",
		HoldStale | JSON: `{"@level":"error","@message":"Error: Saved plan is stale","type":"diagnostic"}` + "\n",
	} {
		var got bytes.Buffer
		seen := pump(&got, upTo(endMark("TOKEN"), strings.NewReader(before+complaint)), edit)
		if got.String() != before || string(seen.Stale) != complaint {
			t.Errorf("passed %q and held %q", &got, seen.Stale)
		}
	}
}
