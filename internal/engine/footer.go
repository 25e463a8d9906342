package engine

import (
	"fmt"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/term"
)

// Footer prints the lines below a plan that has changes. The engine's own are
// switched off, as they would name tf's private plan file, and would offer to
// apply a plan that the guards have yet to see. Either path may be empty.
func (d Dialog) Footer(planPath, generatedPath string) {
	width := 78
	if columns, _, err := term.GetSize(int(d.Out.Fd())); err == nil {
		width = columns
	}
	if width > 1 {
		d.println(d.paint(grey) + "\n" + strings.Repeat("─", width-1) + d.paint(reset))
	} else {
		d.println("\n")
	}

	product, program := d.Release.Product, d.Release.Program()
	if generatedPath != "" {
		d.paragraph(width, fmt.Sprintf("%s has generated configuration and written it to %s. Please review the configuration and edit it as necessary before adding it to version control.", product, generatedPath))
	}
	if planPath == "" {
		d.paragraph(width, fmt.Sprintf(`Note: You didn't use the -out option to save this plan, so %s can't guarantee to take exactly these actions if you run "%s apply" now.`, product, program))
		return
	}
	d.paragraph(width, "Saved the plan to: "+planPath)
	d.paragraph(width, "To perform exactly these actions, run the following command to apply:")
	d.println(fmt.Sprintf("    %s apply %q", program, planPath))
}

func (d Dialog) paragraph(width int, text string) {
	if width > 1 {
		text = wordwrap.WrapString(text, uint(width-1))
	}
	d.println("\n" + text)
}
