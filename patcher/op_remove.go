package patcher

func runRemove(e *editor, p *place) error {
	if p.exists() && len(p.rest) == 0 {
		p.in.remove(e, p.key)
		return nil
	}
	// A block need not have the attribute, nor a selector anything to select.
	_, inBlock := p.in.(*body)
	isAbsent := !p.exists() && (p.segment.filters || inBlock && len(p.rest) == 0)
	selectsNothing := len(p.rest) > 0 && p.rest[0].selects() && (inBlock && !p.exists() || p.expr.isNull())
	if isAbsent || selectsNothing {
		return nil
	}
	return p.found()
}
