package verdict

import "slices"

// A Stamp is what a plan was checked against. It holds no secret, and survives as JSON.
type Stamp struct {
	ClusterUID string           `json:"cluster_uid,omitempty"`
	Sources    map[string]Build `json:"sources,omitempty"` // by resource address
	// Rules are the digests of the rules that the plan was made with. It is nil
	// if they were not recorded, and empty if there were none.
	Rules []string `json:"rules,omitzero"`
}

// A Build tells one build of a package from another.
type Build struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	Checksum   string `json:"aggregate_checksum"`   // covers every file but zarf.yaml
	Definition string `json:"definition,omitempty"` // a hash of zarf.yaml; empty if it was not recorded
}

// A Rule is a patch rule that is in force where a plan is checked.
type Rule struct {
	Digest string // of its text
	At     Position
}

// Digests returns the rules as a [Stamp] lists them. It is nil only if rules is.
func Digests(rules []Rule) []string {
	if rules == nil {
		return nil
	}
	digests := make([]string, len(rules))
	for i, rule := range rules {
		digests[i] = rule.Digest
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}
