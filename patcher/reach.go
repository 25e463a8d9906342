package patcher

// A rule reaches a module call if its module_match and source_match choose that call.

// A callIndex finds the calls that a rule reaches.
type callIndex struct {
	sources  callSources
	calls    []indexedCall // in the order of the modules, and of each module's calls
	byLevel  catalog       // each call under every name in its path, and the root under ""
	bySource catalog
}

type indexedCall struct {
	path             string
	module, position int // indexes into the modules, and into that module's Calls
}

// A reach is those calls of one module that a rule is for.
type reach struct {
	module int
	calls  []int // indexes into the module's Calls, in order
}

// A strayCall shares its module's files with a call that a rule is for.
type strayCall struct{ included, leftOut string }

func (r *Rules) indexCalls(modules []Module) *callIndex {
	x := &callIndex{sources: r.sourcesIn(modules)}
	for i, m := range modules {
		for position, call := range m.Calls {
			item := len(x.calls)
			x.calls = append(x.calls, indexedCall{call, i, position})
			x.byLevel.add(item, levelsOrRoot(call)...)
			if x.sources != nil {
				x.bySource.add(item, x.sources.spellings(call)...)
			}
		}
	}
	x.byLevel.sort()
	x.bySource.sort()
	return x
}

func levelsOrRoot(call string) []string {
	if names := levels(call); len(names) > 0 {
		return names
	}
	return []string{""}
}

// reachOf returns the modules that a rule is for, in order.
func (x *callIndex) reachOf(r *rule) []reach {
	var reaches []reach
	for _, item := range x.shortlist(r) {
		call := x.calls[item]
		if !r.reaches(call.path, x.sources) {
			continue
		}
		if len(reaches) == 0 || reaches[len(reaches)-1].module != call.module {
			reaches = append(reaches, reach{module: call.module})
		}
		last := &reaches[len(reaches)-1]
		last.calls = append(last.calls, call.position)
	}
	return reaches
}

// shortlist returns the calls that a rule may reach.
func (x *callIndex) shortlist(r *rule) []int {
	switch {
	case r.modules != nil:
		return r.modules.shortlist(len(x.calls), x.withRarestLevel)
	case r.choosesBySource():
		return r.sources.shortlist(len(x.calls), func(glob string) catalog { return x.bySource.candidates(withoutPublicRegistry(glob)) })
	default:
		return globs{""}.shortlist(len(x.calls), x.withRarestLevel)
	}
}

// withRarestLevel returns the candidates for that level of a pattern which has the fewest.
func (x *callIndex) withRarestLevel(pattern string) catalog {
	fewest := x.byLevel
	for _, glob := range levelsOrRoot(pattern) {
		if candidates := x.byLevel.candidates(glob); len(candidates) < len(fewest) {
			fewest = candidates
		}
	}
	return fewest
}

// choosesBySource is false for a module rule, whose source_match is about the block's own source.
func (r *rule) choosesBySource() bool { return r.sources != nil && r.kind != "module" }

// reaches reports whether the rule is for the module at call.
func (r *rule) reaches(call string, sources callSources) bool {
	if r.choosesBySource() && !r.sources.matchSource(sources.spellings(call)) {
		return false
	}
	if r.modules == nil {
		return r.choosesBySource() || call == ""
	}
	return r.modules.admit(func(pattern string) bool { return matchCall(pattern, call) })
}

// stray returns a call of m that the reach leaves out, or nil if it has them all.
func (r reach) stray(m Module) *strayCall {
	for position, call := range m.Calls {
		if position == len(r.calls) || r.calls[position] != position {
			return &strayCall{included: m.Calls[r.calls[0]], leftOut: call}
		}
	}
	return nil
}
