package run

import (
	"testing"

	"github.com/tapguard/tapguard/internal/engine"
)

const namespaceRule = `resource "uds_package" {
  add {
    path  = "/namespace"
    value = "by-rule"
  }
}
`

func TestPlanIsSavedWithItsStamp(t *testing.T) {
	s := newSite(t)
	got := s.run(Plan, "plan -out=saved -detailed-exitcode", "")
	s.expect(got, Changes, "plan show")
	s.contains(got.stdout, "Saved the plan to: saved")
	s.contains(got.stderr, "verified 1 package")

	stamp, err := engine.ReadStamp(s.path("work/saved"))
	s.check(err)
	s.contains(string(stamp), `"cluster_uid":"5d1c"`)
}

func TestRefusedPlanRemovesTheOlderOne(t *testing.T) {
	s := newSite(t)
	s.deployAlias()
	s.write("work/saved", "an older plan")
	got := s.run(Plan, "plan -out=saved", "")
	s.expect(got, Refused, "plan show")
	s.contains(got.stderr, "[shared-release]")
	if exists(s.path("work/saved")) {
		t.Error("the older plan is still there")
	}
}

func TestPlanSeesTheRulesAndTheFilesDoNot(t *testing.T) {
	s := newSite(t)
	s.write("work/tap.hcl", namespaceRule+"guard {}\n")
	got := s.run(Plan, "plan", "")
	s.expect(got, 0, "plan show")
	s.contains(got.stderr, "rules changed 1 block")
	s.contains(s.read("planned.tf"), `"by-rule"`)
	if s.read("work/main.tf") != s.recorded("main.tf") {
		t.Error("main.tf was written")
	}
}

func TestNoStepRunsUnlessTheRulesAreSound(t *testing.T) {
	s := newSite(t)
	s.write("work/tap.hcl", "resource {\n")
	got := s.run(Plan, "plan", "")
	s.expect(got, Failed, "")
	s.contains(got.stderr, "tap.hcl:1")
}

func TestPlanThatTheEngineCannotShowIsNoPass(t *testing.T) {
	s := newSite(t)
	s.write("plan.json", s.recorded("plan.json")[:200])
	s.expect(s.run(Plan, "plan -out=saved", ""), Failed, "plan show")
	if exists(s.path("work/saved")) {
		t.Error("the plan was saved")
	}
}
