package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// maxMemory bounds what a [Memory] holds, which an apply keeps to its end.
const maxMemory = 32 << 20

// A Memory keeps renderings, since an apply checks a change up to three times, and mostly with the same jobs.
// It goes by all that a child is told of a job. So it keeps no rendering for which a template has asked the cluster.
//
// Its zero value is ready, and it is safe for concurrent use.
// It holds secrets, also as JSON, in which form it is handed to the check in flight.
type Memory struct {
	mu         sync.Mutex
	renderings map[string][]byte // as the child sent them, so that no two callers share a map
	size       int
}

// inKeyOrder encodes equal maps alike.
var inKeyOrder, _ = cbor.EncOptions{Sort: cbor.SortBytewiseLexical}.EncMode()

// keyOf returns a hash of a request. It is empty if the request cannot be encoded, and so cannot be rendered either.
func keyOf(ask request) string {
	ask.Job.Chart = nil // its digest stands for it
	hash := sha256.New()
	if inKeyOrder.NewEncoder(hash).Encode(ask) != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// get returns the rendering that has a key, or nil.
func (m *Memory) get(key string) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.renderings[key]
}

// put does nothing once the memory is full.
func (m *Memory) put(key string, rendering []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.renderings[key] != nil || m.size+len(rendering) > maxMemory {
		return
	}
	if m.renderings == nil {
		m.renderings = map[string][]byte{}
	}
	m.renderings[key] = rendering
	m.size += len(rendering)
}

// MarshalJSON implements [json.Marshaler].
func (m *Memory) MarshalJSON() ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return json.Marshal(m.renderings)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Memory) UnmarshalJSON(text []byte) error {
	var renderings map[string][]byte
	err := json.Unmarshal(text, &renderings)
	for key, rendering := range renderings {
		m.put(key, rendering)
	}
	return err
}
