package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/internal/adopt"
	"github.com/tapguard/tapguard/internal/report"
)

// GuardAdopt is "tf guard adopt".
type GuardAdopt struct {
	Deployed
	Packages []string // only these, if there are any
}

// Run carries out the command.
func (g GuardAdopt) Run(call Call) error {
	c, err := load(call, "")
	if err != nil {
		return err
	}
	adoption, written, err := g.adopt(context.Background(), c)
	if err != nil {
		c.sayEach(err)
		return Failed
	}

	var rows [][]string
	for _, p := range adoption.Packages {
		rows = append(rows, []string{p.ID.String(), cmp.Or(p.Version, "-"), cmp.Or(p.Address, "left out")})
	}
	fmt.Fprintf(c.Stdout, "%s\n\n", strings.Join(report.Table([]string{"PACKAGE", "VERSION", "ADDRESS"}, rows), "\n"))
	fmt.Fprintf(c.Stdout, "%s\n\n", strings.Join(adoption.FirstApply, "\n"))
	fmt.Fprintf(c.Stdout, "Wrote %s. Nothing in the cluster has changed.\n", strings.Join(written, " and "))
	if slices.Contains(written, adopt.SecretsFile) {
		fmt.Fprintf(c.Stdout, "%s holds secrets: keep it out of version control.\n", adopt.SecretsFile)
	}
	if len(adoption.Notes) > 0 {
		fmt.Fprintf(c.Stdout, "%s ends with notes on what was not carried over, or cannot be told before the apply.\n", adopt.ConfigurationFile)
	}
	fmt.Fprintln(c.Stdout, "Next, run tf init and tf apply.")

	for _, p := range adoption.Packages {
		if p.Reason != "" {
			c.say(severityWarning, report.Printable(fmt.Sprintf("%s is left out: %s", p.ID, p.Reason)))
		}
		if p.Command != "" {
			c.say(severityHint, "this prints a script to take it over: "+report.Printable(p.Command))
		}
	}
	c.sayWarnings(adoption.Warnings, adoption.Changes)
	return nil
}

// adopt writes the files, and returns their names too.
func (g GuardAdopt) adopt(ctx context.Context, c *Context) (*adopt.Adoption, []string, error) {
	if err := adopt.CheckVacant(c.Dir.Path); err != nil {
		return nil, nil, err
	}
	g.Bundle = cmp.Or(g.Bundle, c.defaultBundle())
	in, err := c.adoptionInput(ctx, g.Deployed)
	if err != nil {
		return nil, nil, err
	}
	adoption, err := adopt.Bundle(ctx, in, g.Packages)
	if err != nil {
		return nil, nil, err
	}
	written, err := adoption.Write(c.Dir.Path)
	return adoption, written, err
}
