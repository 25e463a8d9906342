package patcher

import "strconv"

func runSet(e *editor, p *place) error {
	v, err := e.reach(p)
	if err != nil {
		return err
	}
	if blocks := p.asBlocks(); v.isBody && blocks != nil && blocks.size() > 0 {
		for _, key := range blocks.keys() {
			if err := blocks.set(e, key, v); err != nil {
				return err
			}
		}
		return nil
	}
	if p.in.isList() && !p.exists() {
		// As in TAP, an index past the end appends an element, but never a block.
		if v.isBody && p.segment.name != "-" {
			return p.missing()
		}
		p.key = strconv.Itoa(p.in.size())
	}
	return p.put(e, v)
}
