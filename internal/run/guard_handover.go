package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/tapguard/tapguard/internal/adopt"
	"github.com/tapguard/tapguard/internal/fact"
)

// GuardHandover is "tf guard handover".
type GuardHandover struct {
	Deployed
	Alias, Source string
}

// Run carries out the command.
func (g GuardHandover) Run(call Call) error {
	alias, ok := fact.ParseID(g.Alias)
	switch {
	case !ok:
		return fmt.Errorf("%q is not a package's NAME or NAMESPACE:NAME", g.Alias)
	case g.Bundle == "" && (g.Config != "" || len(g.Set) > 0):
		return errors.New("-config and -set give values to a bundle, and need -bundle")
	}
	c, err := load(call, "")
	if err != nil {
		return err
	}
	script, err := g.script(context.Background(), c, alias)
	if err != nil {
		c.sayEach(err)
		return Failed
	}
	if _, err := c.Stdout.Write(script.Text); err != nil {
		return err
	}
	c.sayWarnings(script.Warnings, script.Changes)
	return nil
}

func (g GuardHandover) script(ctx context.Context, c *Context, alias fact.ID) (*adopt.Script, error) {
	in, err := c.adoptionInput(ctx, g.Deployed)
	if err != nil {
		return nil, err
	}
	return adopt.Handover(ctx, in, alias, g.Source)
}
