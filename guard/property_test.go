package guard_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tapguard/tapguard/guard"
)

// Random plans on random clusters get one verdict, whatever the order of their
// parts. Each refusal has a way out, and what a plan refuses, its apply does too.
func TestSlowRandomPlans(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 11))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	blocked := func(r guard.Result) bool {
		return slices.ContainsFunc(r.Findings, func(f guard.Finding) bool { return f.Severity == guard.Block })
	}
	refusals := 0
	const rounds = 400
	for range rounds {
		var s scenario
		for _, name := range list("a", "b", "c")[random.IntN(3):] {
			actions := pick("create", "create", "update", "update", "delete,create", "create,delete", "delete", "forget", "no-op")
			id, source := pick("podinfo", "my-podinfo", "team-a:podinfo", "chartonly", "other"), ""
			if actions == "create" {
				id = ""
			}
			if strings.Contains(actions, "ate") {
				source = pick("podinfo-1.0.0", "podinfo-2.0.0", "chartonly-1.0.0", "other-1.0.0", "hook-1.0.0", "gone-1")
			}
			c := planned(actions, name, id, source)
			if strings.Contains(actions, "create") {
				c.to("namespace", pick("", "", "team-a", "podinfo"))
			}
			s.changes = append(s.changes, c)
		}
		s.cluster = slices.DeleteFunc(list(pick(podinfo, podinfoExtra, podinfoSaysOther), podinfoTeamA, aliasPodinfo, aliasTeamA, bothChartonly, other),
			func(string) bool { return random.IntN(3) == 0 })

		in := s.input(t)
		result := guard.Check(in)
		for _, f := range result.Findings {
			if f.Severity == guard.Block && len(f.Hints) == 0 {
				t.Errorf("no way out of %q", f.Summary)
			}
		}
		slices.Reverse(in.Plan.ResourceChanges)
		slices.Reverse(in.Cluster.Records)
		if diff := cmp.Diff(result, guard.Check(in), cmpopts.IgnoreUnexported(guard.Finding{})); diff != "" {
			t.Fatalf("the order matters:\n%s", diff)
		}
		if planning(&in); blocked(guard.Check(in)) && !blocked(result) {
			t.Fatalf("only the plan is refused: %+v", guard.Check(in).Findings)
		}
		if blocked(result) {
			refusals++
		}
	}
	if refusals < rounds/10 || refusals > rounds*9/10 {
		t.Errorf("%d of %d plans were refused, which tests little", refusals, rounds)
	}
}
