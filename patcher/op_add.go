package patcher

import "strconv"

func runAdd(e *editor, p *place) error {
	v, err := e.reach(p)
	switch {
	case err != nil:
		return err
	case v.isBody && p.body != nil:
		return addInto(e, p, v)
	case !p.in.isList() && p.exists():
		return alreadyThere(p)
	case !p.in.isList():
		return p.put(e, v)
	case p.segment.name == "-1":
		return p.in.insert(e, strconv.Itoa(p.in.size()), v)
	case index(p.key) > p.in.size() || v.isBody && !p.exists() && p.segment.name != "-":
		return p.missing()
	default:
		return p.in.insert(e, p.key, v)
	}
}

// addInto adds a body's attributes and blocks to the block at p.
func addInto(e *editor, p *place, v *node) error {
	v.open()
	for _, it := range v.items {
		child := p.child(p.body, keySegment(it.name), it.name)
		var err error
		switch {
		case it.value.isBody:
			err = appendBlock(e, child, it.value)
		case child.exists():
			err = alreadyThere(child)
		default:
			err = child.put(e, it.value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func alreadyThere(p *place) error {
	return fail("Path already exists", "there already is a %s. To overwrite it, use set.", p)
}
