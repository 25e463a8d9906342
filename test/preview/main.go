// Command preview holds the preview to what the real UDS provider does.
//
// It makes seeded cases, each a package and a change to it (packages.go,
// changes.go), and has Zarf build the packages. One configuration holds them all.
// The provider deploys it, tf previews the changes, and the provider applies those
// (this file). What Helm then has must be what was told (compare.go).
//
//	TAPGUARD_TEST_PROVIDER=/path/to/terraform-provider-uds go run ./test/preview -zarf 'uds zarf' -cases 200
//
// With -record DIR it keeps the run as a recording, which the test replays without
// the provider or Zarf.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/tapguard/tapguard/test/bed"
)

type options struct {
	zarf, record string
	first, cases int
}

func main() {
	var o options
	flag.StringVar(&o.zarf, "zarf", "zarf", "the shell command that is Zarf")
	flag.StringVar(&o.record, "record", "", "keep the run in this `directory`, which must not exist")
	flag.IntVar(&o.first, "seed", 0, "the seed of the first case; the others follow it")
	flag.IntVar(&o.cases, "cases", 200, "how many cases")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// A trial is one run in progress.
type trial struct {
	*bed.Shell
	options
	all []*testCase
}

// The provider is kept from looking at sources in its plans, so that all of its refusals come at apply.
const tofu = "UDS_VALIDATE_PACKAGES_ON_PLAN=false tofu"

func run(ctx context.Context, o options) error {
	if !bed.RealProvider() {
		return errors.New("set TAPGUARD_TEST_PROVIDER to a build of the real provider")
	}
	shell, err := bed.NewShell(ctx, bed.MirrorBinary)
	if err != nil {
		return err
	}
	defer shell.Close()
	t := &trial{Shell: shell, options: o}
	for i := range o.cases {
		t.all = append(t.all, newCase(o.first+i))
	}

	for _, step := range []struct {
		name string
		do   func(context.Context) error
	}{{"building", t.build}, {"deploying", t.deploy}, {"changing", t.change}} {
		log.Println(step.name)
		if err := step.do(ctx); err != nil {
			return err
		}
	}

	recording := filepath.Join(t.Dir, "work", "recording")
	if o.record != "" {
		if err := os.CopyFS(o.record, os.DirFS(recording)); err != nil {
			return err
		}
	}
	told, err := os.ReadFile(filepath.Join(t.Dir, "work", "told.json"))
	if err != nil {
		return err
	}
	result, err := compare(recording, told)
	if err != nil {
		return err
	}
	fmt.Println(strings.Join(append(result.mismatches, result.String()), "\n"))
	if len(result.mismatches) > 0 {
		return errors.New("the preview is not what happened")
	}
	return nil
}

func (t *trial) build(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.NumCPU())
	for _, c := range t.all {
		for _, pkg := range c.packages() {
			group.Go(func() error {
				dir := filepath.Join("src", pkg.archive())
				if err := t.Write(dir, pkg.files()); err != nil {
					return err
				}
				return t.Run(ctx, dir, t.zarf+" package create . --confirm --skip-sbom -o ../../work/recording/packages")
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

func (t *trial) deploy(ctx context.Context) error {
	if err := t.configure(false); err != nil {
		return err
	}
	// Nobody else has touched what was just deployed, so a finding of drift would be false.
	script := fmt.Sprintf(`ln -s recording/packages packages; tofu init >init.log; %[1]s apply -auto-approve >deploy.log
		%[1]s plan -out=plan -detailed-exitcode >plan.log
		tf guard check >quiet.txt; if grep warning quiet.txt | grep -v unknown-input; then cat quiet.txt; exit 1; fi`, tofu)
	var forgotten []string
	for _, c := range t.all {
		if c.imported {
			forgotten = append(forgotten, c.address())
		}
	}
	if len(forgotten) > 0 {
		script += "\ntofu state rm " + strings.Join(forgotten, " ")
	}
	return t.Run(ctx, "work", script)
}

// change plans the changes, has tf preview them, and applies them, with Helm's Secrets recorded on both sides.
func (t *trial) change(ctx context.Context) error {
	if err := errors.Join(t.configure(true), bed.Link(filepath.Join(t.Dir, "bin"), "jq")); err != nil {
		return err
	}
	releases := secretsWith("owner=helm,status!=superseded")
	script := []string{
		releases + " >recording/before.jsonl",
		secretsWith("package-deploy-info") + " >>recording/before.jsonl",
		tofu + " plan -out=plan >plan.log",
		"tofu show -json plan >plan.json",
		preview + " >told.json || test $? = 3",
		tofu + " apply -json plan >apply.log || true",
		releases + " >recording/after.jsonl",
	}
	if err := t.Run(ctx, "work", strings.Join(script, "\n")); err != nil {
		return err
	}
	return errors.Join(t.recordPlan(), t.recordCases())
}

// secretsWith returns a command that prints the Secrets with those labels, one on each line.
func secretsWith(labels string) string {
	const fields = "{apiVersion, kind, type, data, metadata: (.metadata | {name, namespace, labels, uid})}"
	return fmt.Sprintf("kubectl get secrets -A -l '%s' -o json | jq -c '.items[] | %s'", labels, fields)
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
	}
	if err := json.Unmarshal(text, &plan); err != nil {
		return err
	}
	return t.Write("work/recording", map[string]string{"plan.json": jsonText(plan)})
}

func (t *trial) recordCases() error {
	events, err := os.ReadFile(filepath.Join(t.Dir, "work", "apply.log"))
	if err != nil {
		return err
	}
	var cases caseLists
	for line := range bytes.Lines(events) {
		var event struct {
			Type string
			Hook struct{ Resource struct{ Addr string } }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return err
		}
		if event.Type == "apply_errored" {
			cases.Failed = append(cases.Failed, event.Hook.Resource.Addr)
		}
	}
	slices.Sort(cases.Failed)
	for _, c := range t.all {
		if c.uncertain() {
			cases.Uncertain = append(cases.Uncertain, c.address())
		}
	}
	return t.Write("work/recording", map[string]string{"cases.json": jsonText(cases)})
}

// preview is the command under test.
const preview = "tf guard check -format=json -show-values plan.json"
