package run

import "github.com/tapguard/tapguard/internal/report"

// TapDiff shows what the rules change, as a unified diff.
func TapDiff(call Call) error {
	c, err := loadPatched(call)
	if err != nil {
		return err
	}
	if !c.patched() {
		c.say(severityNone, "no rule changes anything")
	}
	return report.WriteDiff(c.Stdout, c.Config.Patched, c.Config.OnDisk, c.colours(c.Stdout))
}
