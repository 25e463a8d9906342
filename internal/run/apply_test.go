package run

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEachFlagReachesItsSteps(t *testing.T) {
	s := newSite(t)
	got := s.run(Apply, "apply -auto-approve -var a=1 -target=x.y -parallelism=3 -backup=- -compact-warnings", "")
	want := []string{
		"plan -out=PRIVATE/plan -detailed-exitcode -var=a=1 -target=x.y -parallelism=3 -compact-warnings",
		"show -var=a=1 -json -no-color -- PRIVATE/plan",
		"apply -auto-approve -backup=- -lock=true -parallelism=3 -refresh=true -compact-warnings -var=a=1 -- PRIVATE/plan",
	}
	if diff := cmp.Diff(want, got.steps); diff != "" || got.code != 0 {
		t.Errorf("exit code %d (-want +got):\n%s%s", got.code, diff, got.stderr)
	}
}

func TestOnlyYesApplies(t *testing.T) {
	s := newSite(t)
	s.expect(s.run(Apply, "apply", "yes\n"), 0, "plan show apply")
	s.expect(s.run(Apply, "apply", "y\n"), Failed, "plan show")
	s.expect(s.run(Apply, "apply", ""), Failed, "plan show")
}

func TestNobodyIsAskedToApproveARefusal(t *testing.T) {
	s := newSite(t)
	s.deployAlias()
	got := s.run(Apply, "apply", "yes\n")
	s.expect(got, Refused, "plan show")
	if got.stdout != "" {
		t.Errorf("stdout has %q", got.stdout)
	}
}

func TestFailedPlanEndsTheApply(t *testing.T) {
	s := newSite(t)
	s.env = s.env.With("PLAN_STATUS=1")
	s.expect(s.run(Apply, "apply -auto-approve", ""), Failed, "plan")
}

func TestPlanDecidesWhetherToAsk(t *testing.T) {
	s := newSite(t)
	s.env = s.env.With("PLAN_STATUS=0")
	got := s.run(Apply, "apply", "no\n")
	s.expect(got, Failed, "plan show")
	s.contains(got.stdout, "Apply cancelled.")
}

func TestDestroyEndsAsADestroy(t *testing.T) {
	s := newSite(t)
	got := s.run(Apply, "destroy -auto-approve", "")
	s.expect(got, 0, "plan show apply")
	s.contains(got.steps[0], " -destroy")
	s.contains(got.stdout, "Destroy complete!")
}

func TestSavedPlanIsGuardedAgain(t *testing.T) {
	s := newSite(t)
	s.expect(s.run(Plan, "plan -out=saved", ""), 0, "plan show")
	s.expect(s.run(Apply, "apply saved", ""), 0, "show apply")
	s.deployAlias()
	s.expect(s.run(Apply, "apply saved", ""), Refused, "show")
}

func TestLaterStepsKeepTheWorkspace(t *testing.T) {
	s := newSite(t)
	s.env = s.env.With(`AFTER_PLAN=mkdir .terraform && echo other >.terraform/environment`)
	s.expect(s.run(Apply, "apply -auto-approve", ""), 0, "plan [default] [default]")
}

func TestStalePlanIsMadeAgainButNotForEver(t *testing.T) {
	s := newSite(t)
	s.env = s.env.With(`DURING_APPLY=printf '\nError: Saved plan is stale\n' >&2; exit 1`)
	got := s.run(Apply, "apply -auto-approve", "")
	s.expect(got, Failed, strings.TrimSpace(strings.Repeat("plan show apply ", maxPlans)))
	if n := strings.Count(got.stderr, "Saved plan is stale"); n != 1 {
		t.Errorf("the error is shown %d times", n)
	}
}

func TestStalePlanOfAProvisionerIsNotOurs(t *testing.T) {
	s := newSite(t)
	s.env = s.env.With(`DURING_APPLY=printf '\nError: local-exec provisioner error\n\nError: Saved plan is stale\n' >&2; exit 1`)
	got := s.run(Apply, "apply -auto-approve", "")
	s.expect(got, Failed, "plan show apply")
	s.contains(got.stderr, "\nError: local-exec provisioner error\n\nError: Saved plan is stale\n")
}
