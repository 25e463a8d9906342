package op

import "github.com/tapguard/tapguard/patcher/internal/tree"

func (r *run) add(p *tree.Place) error {
	v, err := r.valueAtEnd(p)
	switch {
	case err != nil:
		return err
	case v.IsBody && p.Body != nil:
		return r.addInto(p, v)
	case !p.In.IsList():
		return r.addKey(p, v)
	case p.Segment.Name == "-1":
		return tree.Append(r.editor, p.In, v)
	case v.IsBody && !p.Exists() && p.Segment.Name != "-":
		return p.Missing()
	default:
		return p.Insert(r.editor, v)
	}
}

func (r *run) addKey(p *tree.Place, v *tree.Node) error {
	if p.Exists() {
		return tree.Fail("Path already exists", "there already is a %s. To overwrite it, use set.", p)
	}
	p.PinKey(r.editor)
	return p.Insert(r.editor, v)
}

// addInto adds a body's attributes and blocks to the block at p.
func (r *run) addInto(p *tree.Place, body *tree.Node) error {
	r.warnIfDynamic(p)
	for _, it := range body.Items() {
		add := r.addKey
		if it.Value.IsBody {
			add = r.appendBlock
		}
		if err := add(p.Child(p.Body, it.Name), it.Value); err != nil {
			return err
		}
	}
	return nil
}
