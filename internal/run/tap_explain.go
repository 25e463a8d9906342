package run

import "github.com/tapguard/tapguard/internal/report"

// TapExplain lists, for each rule, what it does to each block of its type.
func TapExplain(call Call) error {
	c, err := loadPatched(call)
	if err != nil {
		return err
	}
	explanations := c.Config.Explain()
	if len(explanations) == 0 {
		c.say(severityNone, "there are no rules")
	}
	return report.WriteExplanations(c.Stdout, explanations)
}
