package process

import (
	"slices"
	"testing"
)

func TestDestroyEndsWithItsOwnSummary(t *testing.T) {
	const provisioner = "x (local-exec): Apply complete! Resources: 0 added, 0 changed, 9 destroyed.\n"
	for applied, want := range map[string]string{
		provisioner + "\nApply complete! Resources: 0 added, 0 changed, 2 destroyed.\n\nOutputs:\n\na = 1\n":                     provisioner + "\nDestroy complete! Resources: 2 destroyed.\n",
		"\x1b[32m\nApply complete! Resources: 0 added, 0 changed, 1 destroyed, 3 forgotten.\n\x1b[0m\x1b[32m\nOutputs:\n\x1b[0m": "\x1b[32m\nDestroy complete! Resources: 1 destroyed.\n\x1b[0m",
	} {
		if got := string(NewEditor(AsDestroy).Lines([]byte(applied))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCitations(t *testing.T) {
	var c Citations
	c.Scan([]byte("\x1b[31m│\x1b[0m \x1b[0m  on my line 1/é.tf line 12, in resource \"a\" \"b\":\n" +
		"  on main.tf line 3:\n  on main.tf line 3:\n" +
		"      + note = \"on main.tf line 4, in a value\"\n" +
		`{"range":{"filename":"a\"b.tf","start":{"line":5,"column":1}}}` + "\n"))
	if want := []Place{{"my line 1/é.tf", 12}, {"main.tf", 3}, {`a"b.tf`, 5}}; !slices.Equal(c.Places, want) {
		t.Errorf("got %v, want %v", c.Places, want)
	}
}
