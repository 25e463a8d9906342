package render

// A memo has what the documents of this job and the last one ended as. When a chart is
// rendered again with another secret or another random result, few of its documents change.
type memo struct{ current, last map[memoKey][]piece }

type memoKey struct {
	document
	labels
}

func (m *memo) startJob() { m.last, m.current = m.current, map[memoKey][]piece{} }

func (m *memo) put(key memoKey, pieces []piece) { m.current[key] = pieces }

// get returns pieces that are shared, and must not be changed.
func (m *memo) get(key memoKey) (pieces []piece, known bool) {
	if pieces, known = m.current[key]; known {
		return pieces, true
	}
	if pieces, known = m.last[key]; known {
		m.put(key, pieces)
	}
	return pieces, known
}
