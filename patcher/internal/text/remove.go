package text

import "strings"

// A Removal takes a whole block out of its file.
type Removal struct {
	*Block
	By *Author
}

// Removals returns the edits that take blocks out of the document, in no order.
func (d *Document) Removals(removals []Removal) []Edit {
	if d.IsJSON() {
		return jsonRemovals(removals)
	}
	edits := make([]Edit, len(removals))
	for i, r := range removals {
		lines := r.lines
		if strings.HasPrefix(d.text[lines.End:], d.EOL) {
			lines.End += len(d.EOL) // the empty line below it
		}
		edits[i] = Edit{Extent: lines, By: []*Author{r.By}}
	}
	return edits
}

// jsonRemovals also removes the objects that are left empty, since the engine
// refuses a level of labels that has none.
func jsonRemovals(removals []Removal) []Edit {
	removedBy := map[*member]*Author{}
	lost := map[*member]int{} // how many of a member's children are removed
	for _, r := range removals {
		for m := r.member; m.parent != nil; m = m.parent {
			removedBy[m] = r.By
			lost[m.parent]++
			if lost[m.parent] < len(m.parent.children) {
				break
			}
		}
	}

	var edits []Edit
	for parent := range lost {
		if removedBy[parent] == nil {
			edits = append(edits, removeMembers(parent.children, removedBy)...)
		}
	}
	return edits
}

// removeMembers takes each removed member out with the comma after it, or with the
// comma before it if no member that stays comes later.
func removeMembers(members []*member, removedBy map[*member]*Author) []Edit {
	lastKept := len(members) - 1
	for lastKept >= 0 && removedBy[members[lastKept]] != nil {
		lastKept--
	}

	var edits []Edit
	for i, m := range members {
		if removedBy[m] == nil {
			continue
		}
		extent := m.Extent
		switch {
		case i < lastKept:
			extent.End = members[i+1].Start
		case i > 0:
			extent.Start = members[i-1].End
		}
		edits = append(edits, Edit{Extent: extent, By: []*Author{removedBy[m]}})
	}
	return edits
}
