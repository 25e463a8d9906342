package check

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/tapguard/tapguard/internal/tfconfig"
	"github.com/tapguard/tapguard/internal/verdict"
)

// stampVersion changes when an older tf would misread a stamp. New fields alone do not change it.
const stampVersion = 1

type storedStamp struct {
	Version int `json:"version"`
	verdict.Stamp
	RulesOff []string `json:"rules_off,omitempty"` // those of Rules that a when { env } condition switched off
}

func (v *Verifier) encodeStamp(stamp verdict.Stamp) ([]byte, error) {
	return json.Marshal(storedStamp{stampVersion, stamp, v.Config.RulesOff()})
}

// decodeStamp takes nil for a plan that has no stamp. A stamp that is there but empty is damaged.
func (v *Verifier) decodeStamp(data []byte) (verdict.Stamp, error) {
	if data == nil {
		return verdict.Stamp{}, nil
	}
	var stored storedStamp
	if err := json.Unmarshal(data, &stored); err != nil || stored.Version != stampVersion {
		return verdict.Stamp{}, errors.New("the plan's stamp is damaged, or is from a newer tf; make the plan again")
	}
	// The plan was made without a rule that was off then. That matters if the rule is on now.
	on := v.Config.RulesOn()
	stored.Rules = slices.DeleteFunc(stored.Rules, func(rule string) bool {
		return slices.Contains(stored.RulesOff, rule) && slices.Contains(on, rule)
	})
	return stored.Stamp, nil
}

// BlankStamp says that tf made a plan, and under which rules. It is for a plan
// that failed, or that has nothing to guard.
func (v *Verifier) BlankStamp() ([]byte, error) {
	rules, err := v.rulesInForce()
	if err != nil {
		return nil, err
	}
	return v.encodeStamp(verdict.Stamp{Rules: verdict.Digests(rules)})
}

// rulesInForce is never nil without an error, since a stamp tells "no rules" from "not recorded".
func (v *Verifier) rulesInForce() ([]verdict.Rule, error) {
	digests, diags := tfconfig.RuleDigests(v.Config.RuleFiles)
	if diags.HasErrors() {
		return nil, diags
	}
	rules := make([]verdict.Rule, len(digests))
	for i, d := range digests {
		rules[i] = verdict.Rule{Digest: d.Sum, At: verdict.Position{File: d.File, Line: d.Line}}
	}
	return rules, nil
}
