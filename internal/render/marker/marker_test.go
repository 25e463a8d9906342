package marker

import (
	"errors"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/fact"
)

func TestFill(t *testing.T) {
	markers := map[string]fact.Marker{
		"###ZARF_VAR_A###":     {Value: "a"},
		"###ZARF_VAR_INNER###": {Value: "###ZARF_VAR_A###"},
		"###ZARF_VAR_LINES###": {Value: "1\n2", AutoIndent: true},
		"###ZARF_VAR_FLAT###":  {Value: "1\n2"},
	}
	for text, want := range map[string]string{
		"":                                        "",
		"x: ###ZARF_VAR_A###\r\ny":                "x: a\ny\n",
		"####ZARF_VAR_A######ZARF_VAR_A###":       "#aa\n",
		"###ZARF_VAR_UNSET### ###ZARF_VAR_a###":   "###ZARF_VAR_UNSET### ###ZARF_VAR_a###\n",
		"###ZARF_VAR_INNER###":                    "###ZARF_VAR_A###\n",
		"  ###ZARF_VAR_LINES###":                  "  1\n  2\n",
		"  ###ZARF_VAR_FLAT###":                   "  1\n2\n",
		"  ###ZARF_VAR_A###-###ZARF_VAR_LINES###": "  a-1\n 2\n",
	} {
		if got, err := Fill(text, markers); got != want || err != nil {
			t.Errorf("Fill(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestFillStopsAtALongLine(t *testing.T) {
	longest := strings.Repeat("x", MaxLine-1)
	if _, err := Fill(longest+"\n", nil); err != nil {
		t.Errorf("the longest line: %v", err)
	}
	if _, err := Fill(longest+"x", nil); !errors.Is(err, ErrLongLine) {
		t.Errorf("one byte more: %v", err)
	}
}
