package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/live"
)

// A trial is one run of cases on the real provider.
type trial struct {
	*bed.Shell
	all         []*testCase
	live        *live.Cluster
	falseAlarms []error
}

// The provider is kept from looking at sources in its plans, so that all of its refusals come at apply.
const tofu = "UDS_VALIDATE_PACKAGES_ON_PLAN=false tofu"

// record runs the cases, and leaves their recording in dir. It also
// fails if tf finds fault with a plan that has no change, which a recording cannot show.
func record(ctx context.Context, dir string, cases []*testCase) error {
	if !bed.RealProvider() {
		return errors.New("set TAPGUARD_TEST_PROVIDER to a build of the real provider")
	}
	shell, err := bed.NewShell(ctx, bed.MirrorLauncher)
	if err != nil {
		return err
	}
	defer shell.Close()
	shell.Env = append(shell.Env, bed.LazyGC)
	t := &trial{Shell: shell, all: cases}
	t.live, err = live.Connect(shell.Cluster.Kubeconfig)
	if err != nil {
		return err
	}
	if err := t.live.WhileControlled(ctx, t.steps); err != nil {
		return err
	}
	return errors.Join(append(t.falseAlarms, os.CopyFS(dir, os.DirFS(t.recording())))...)
}

func (t *trial) steps(ctx context.Context) error {
	for _, step := range []struct {
		name string
		do   func(context.Context) error
	}{
		{"building", t.build},
		{"deploying", t.deploy},
		{"checking a plan with no change", t.checkQuiet},
		{"editing by hand", t.edit},
		{"planning", t.plan},
		{"applying", t.apply},
	} {
		log.Println(step.name)
		if err := step.do(ctx); err != nil {
			return err
		}
	}
	return nil
}

// recording returns the path of the recording, or of a file in it.
func (t *trial) recording(file ...string) string {
	return filepath.Join(t.Dir, "work", "recording", filepath.Join(file...))
}

// build uses the Zarf that is inside the provider.
func (t *trial) build(ctx context.Context) error {
	provider, err := bed.Provider()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for _, c := range t.all {
		for _, pkg := range c.packages() {
			group.Go(func() error {
				dir := filepath.Join("src", pkg.archive())
				if err := t.Write(dir, pkg.files()); err != nil {
					return err
				}
				return t.Run(ctx, dir, fmt.Sprintf("%q zarf package create . --confirm --skip-sbom -o %q", provider, t.recording("packages")))
			})
		}
	}
	return group.Wait()
}

// configure writes the configuration, as it is before the change or after it. It goes
// beside the recording, and has a link to the packages, so that plans hold no other path.
func (t *trial) configure(after bool) error {
	config, err := json.Marshal(configuration(t.all, after))
	if err != nil {
		return err
	}
	return t.Write("work", map[string]string{"versions.tf": bed.Versions, "main.tf.json": string(config)})
}

// runApply applies without tf, and returns the provider's words for each address that failed.
func (t *trial) runApply(ctx context.Context, args string) (map[string]string, error) {
	// Much of a deployment is waiting.
	events, runErr := t.Command(ctx, "work", tofu+" apply -parallelism=16 -json "+args).Output()
	failures, err := bed.Failures(events)
	if runErr != nil && len(failures) == 0 {
		return nil, errors.Join(runErr, err)
	}
	return failures, err
}

// deploy deploys the first versions. A case whose first version fails has nothing to change, and is left out.
func (t *trial) deploy(ctx context.Context) error {
	if err := t.configure(false); err != nil {
		return err
	}
	if err := t.Run(ctx, "work", "ln -s recording/packages packages; tofu init"); err != nil {
		return err
	}
	failures, err := t.runApply(ctx, "-auto-approve")
	if err != nil {
		return err
	}
	for address, failure := range failures {
		log.Printf("leaving out %s: %s", address, failure)
	}
	t.all = slices.DeleteFunc(t.all, func(c *testCase) bool { return failures[c.address()] != "" })
	return t.configure(false)
}

// checkQuiet asks tf about what was just deployed. Nobody else has touched that, so a finding of drift would be false.
func (t *trial) checkQuiet(ctx context.Context) error {
	cmd := t.Command(ctx, "work", "tf guard check -format=json")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	text, runErr := cmd.Output()
	var r report
	if err := json.Unmarshal(text, &r); err != nil {
		return fmt.Errorf("%w\n%s", errors.Join(runErr, err), &stderr)
	}
	for _, f := range r.Findings {
		if f.Check != "unknown-input" {
			t.falseAlarms = append(t.falseAlarms, fmt.Errorf("a plan with no change has a finding of %s: %s", f.Check, f.Summary))
		}
	}
	return nil
}

func (t *trial) edit(ctx context.Context) error {
	var script, forgotten []string
	for _, c := range t.all {
		script = append(script, c.edits...)
		if c.imported {
			forgotten = append(forgotten, c.address())
		}
	}
	if len(forgotten) > 0 {
		script = append(script, "tofu state rm "+strings.Join(forgotten, " "))
	}
	return t.Run(ctx, "work", strings.Join(script, "\n"))
}

// plan plans the changes, and records the plan and the cluster.
func (t *trial) plan(ctx context.Context) error {
	if err := t.configure(true); err != nil {
		return err
	}
	if err := t.Run(ctx, "work", tofu+" plan -out=plan >plan.log; tofu show -json plan >plan.json"); err != nil {
		return err
	}
	return errors.Join(t.recordPlan(), t.live.Snapshot(ctx, t.recording("before.jsonl")))
}

// apply lets the harmful changes do their harm, and records the outcome.
func (t *trial) apply(ctx context.Context) error {
	failures, err := t.runApply(ctx, "plan")
	if err != nil {
		return err
	}
	return errors.Join(t.recordCases(failures), t.live.Snapshot(ctx, t.recording("after.jsonl")))
}

// recordPlan keeps the part of the plan that the preview rests on. Some versions of jq would round its numbers.
func (t *trial) recordPlan() error {
	text, err := os.ReadFile(filepath.Join(t.Dir, "work", "plan.json"))
	if err != nil {
		return err
	}
	var plan struct {
		Version string          `json:"format_version"`
		Changes json.RawMessage `json:"resource_changes"`
		Config  json.RawMessage `json:"configuration"`
	}
	if err := json.Unmarshal(text, &plan); err != nil {
		return err
	}
	return t.Write("work/recording", map[string]string{"plan.json": jsonText(plan)})
}

func (t *trial) recordCases(failures map[string]string) error {
	var lines []string
	for _, c := range t.all {
		recorded := c.describe()
		recorded.Failure = strings.ReplaceAll(failures[c.address()], os.TempDir(), "$TMPDIR")
		lines = append(lines, jsonText(recorded))
	}
	zarf, err := bed.ProviderZarf()
	if err != nil {
		return err
	}
	return t.Write("work/recording", map[string]string{"cases.json": "[\n" + strings.Join(lines, ",\n") + "\n]\n", "zarf.version": zarf})
}
