package run

import "github.com/tapguard/tapguard/internal/report"

// TapDiff shows what the rules change, as a unified diff. With exitCode, a
// difference makes it exit as a plan with changes does under -detailed-exitcode.
func TapDiff(call Call, exitCode bool) error {
	c, err := loadPatched(call)
	if err != nil {
		return err
	}
	if !c.patched() {
		c.say(severityNone, "no rule changes anything")
		return nil
	}
	if err := report.WriteDiff(c.Stdout, c.Config.Patched, c.Config.OnDisk, c.colours(c.Stdout)); err != nil {
		return err
	}
	if exitCode {
		return Changes
	}
	return nil
}
