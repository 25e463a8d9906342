package guard

// unpatchedPlan finds a saved plan that would apply the configuration as written, without its rules.
func unpatchedPlan(f *facts) []Finding {
	if !f.Unpatched {
		return nil
	}
	return []Finding{{
		Severity: Block,
		Summary:  "rules change this configuration, but the saved plan was not made by tf",
		Detail:   "A plan carries its own copy of the configuration, so applying this one would leave out every rule.",
		Hints:    []Hint{{Text: "make the plan again with tf plan -out, and apply that one"}},
	}}
}
