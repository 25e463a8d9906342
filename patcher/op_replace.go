package patcher

func runReplace(e *editor, p *place) error {
	if err := p.found(); err != nil {
		return err
	}
	return runSet(e, p)
}
