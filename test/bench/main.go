// Command bench runs tf, or a tool like it, and a baseline in turn on the same work, and prints a
// Markdown table of the ratios. Run it through make bench; its arguments select
// rows. docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tapguard/tapguard/test/bed"
)

// A row is one piece of work. prepare lays it out in the directory of its name.
type row struct {
	name, work, baseline string
	prepare              func(*bench) (contest, error)
}

var rows = []row{
	{"version", "`tf version`", "`tofu version`", passThrough("version")},
	{"pass-through", "`tf output`", "`tofu output`", passThrough("output")},
	{"plan", "`tf plan`, 500 patched resources", "`tofu plan` on the patched files", patchedPlan},
	{"plan-guarded", "guarded `tf plan`, one package, no change", "`tofu plan`", guardedPlan},
	{"apply-one", "guarded `tf apply` creating one package", "`tofu apply`", guardedApply(1)},
	{"apply-cold", "the same with an empty cache", "`tofu apply`", coldApply},
	{"apply", "guarded `tf apply` creating 20 packages", "`tofu apply`", guardedApply(20)},
	{"host", "patched `tf plan`, 3,000 reads through a hosted provider", "`tofu plan`", hostedPlan},

	{"tap-output", "`output` through TAP", "`tofu output`", tapOutput},
	{"tap-plan", "the `plan` row's work through TAP", "`tofu plan` on the patched files", tapPlan},
	{"terragrunt-output", "`output` through Terragrunt", "`tofu output`", terragruntOutput},
	{"terragrunt-plan", "the `plan` row's work through Terragrunt, as an override file", "`tofu plan` on the patched files", terragruntPlan},
	{"terragrunt-apply", "the `apply-one` row's work through Terragrunt, unguarded", "`tofu apply`", terragruntApply},

	{"diff", "`tf tap diff`, 10,000 resources in 500 files", "`tofu fmt -write=false`", diffAgainstFmt},
	{"diff-10x", "the same at 10× the size", "the `diff` row", diffScaled(tree{500, 20, 1}, tree{5000, 20, 1})},
	{"diff-one-file", "the same in one file", "the `diff` row", diffScaled(tree{500, 20, 1}, tree{1, 10000, 1})},
	{"diff-rules", "the same with 100 rules", "10 rules", diffScaled(tree{500, 20, 10}, tree{500, 20, 100})},
	{"diff-per-call", "`tf tap diff`, 1,000 calls of one module and a rule for each", "100 of each", perCall("tf tap diff")},
	{"explain-per-call", "`tf tap explain` on the same", "100 of each", perCall("tf tap explain")},
	{"diff-keys", "a `*` over an object of 20,000 keys", "2,000 keys", diffOfObject(20_000, everyKey)},
	{"diff-json-patch", "a `json_patch` of 5,000 operations on as many keys", "500 of each", diffOfObject(5000, oneStepPerKey)},
	{"repo", "patched `tf plan` in a repo of 200,000 files", "in an empty repo", planInBigRepo},

	{"guard", "guarding 200 packages among 1,000 records", "`kubectl get secrets -o json`", guardMany},
	{"crowd", "previewing one upgrade among 50 packages and 500 releases of ten revisions", "the same with that package alone", crowdedCluster(0)},
	{"crowd-shared", "the same with 50 of those releases in the package's namespace", "the same with that package alone", crowdedCluster(50)},
	{"oci", "an OCI source that three packages share", "a local source", ociSource},
	{"zst", "a 2 GB `.tar.zst`", "`zstd -dc`", bigZst},
	{"zst-again", "the same, unchanged since the last run", "a 2 MB one", bigZstAgain},
	{"tar", "a 2 GB `.tar`", "a 2 MB one", bigTar},

	{"objects-small", "previewing a chart of 5 objects", "helm-diff", againstHelmDiff(5)},
	{"objects-medium", "the same with 25 objects", "helm-diff", againstHelmDiff(25)},
	{"objects-large", "the same with 100 objects", "helm-diff", againstHelmDiff(100)},
	{"objects-10x", "the same with 1,000 objects", "100 objects", tenTimesTheObjects},
	{"objects-distant", "checking 400 changed objects, with the dry run, on a cluster 50 ms away", "the same on loopback", distantCluster},
}

// A bench is the shell that all rows share, and the row being prepared.
type bench struct {
	*bed.Shell
	ctx    context.Context
	dir    string
	budget time.Duration
}

func main() {
	if len(os.Args) > 2 && os.Args[1] == probeFlag {
		os.Exit(probe(os.Args[2:]))
	}
	budget := flag.Duration("each", 15*time.Second, "how long to measure each row")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, flag.Args(), *budget)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, selected []string, budget time.Duration) error {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	for _, name := range selected {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no row %q, only %s", name, strings.Join(names, " "))
		}
	}
	shell, err := bed.NewShell(ctx, bed.MirrorBinary)
	if err != nil {
		return err
	}
	defer shell.Close()

	engine, err := shell.Command(ctx, ".", "tofu version | head -n 1").Output()
	if err != nil {
		return err
	}
	provider := "the stand-in provider"
	if bed.RealProvider() {
		provider = "the real provider"
	}
	fmt.Printf("%s, %s, %s/%s, %d cores\n\n", strings.TrimSpace(string(engine)), provider, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| Row | Work | Baseline | Time | Baseline's time | Ratio (quartiles) | Peak memory | Also |")
	fmt.Println("|---|---|---|--:|--:|--:|--:|---|")
	for _, r := range rows {
		if len(selected) > 0 && !slices.Contains(selected, r.name) {
			continue
		}
		b := &bench{Shell: shell, ctx: ctx, dir: r.name, budget: budget}
		c, err := r.prepare(b)
		if errors.Is(err, errNoPeer) && len(selected) == 0 {
			fmt.Fprintf(os.Stderr, "bench: %s is left out: %v\n", r.name, err)
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		result, err := b.compare(c)
		if c.close != nil {
			c.close()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		fmt.Printf("| `%s` | %s | %s | %s |\n", r.name, r.work, r.baseline, result)
	}
	return nil
}
