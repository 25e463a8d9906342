// Command bench runs tf and a baseline in turn on the same work, and prints a
// Markdown table of the ratios. Run it through make bench; its arguments select
// rows. docs/performance.md describes the method.
package main

import (
	"context"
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
	name, work, baseline, target string
	prepare                      func(*bench) (contest, error)
}

var rows = []row{
	{"version", "`tf version`", "`tofu version`", "≤ 1.15×", passThrough("version")},
	{"pass-through", "`tf output`", "`tofu output`", "≤ 1.15×", passThrough("output")},
	{"plan", "`plan`, 500 patched resources", "`tofu plan` on the patched files", "≤ 1.05×", patchedPlan},
	{"plan-guarded", "guarded `plan`, one package, no change", "`tofu plan`", "≤ 0.6×", guardedPlan},
	{"apply-one", "guarded `apply` creating one package", "`tofu apply`", "≤ 0.75×", guardedApply(1)},
	{"apply-cold", "the same with an empty cache", "`tofu apply`", "none", coldApply},
	{"apply", "guarded `apply` creating 20 packages", "`tofu apply`", "≤ 0.95×", guardedApply(20)},
	{"host", "patched `plan`, 3,000 reads through a hosted provider", "`tofu plan`", "memory that does not grow", hostedPlan},
	{"diff", "`tf tap diff`, 10,000 resources in 500 files", "`tofu fmt -write=false`", "≤ 1.0×, ≤ 300 MB", diffAgainstFmt},
	{"diff-10x", "the same at 10× the size", "the `diff` row", "≈ 10×", diffScaled(tree{500, 20, 1}, tree{5000, 20, 1})},
	{"diff-one-file", "the same in one file", "the `diff` row", "≈ 1×", diffScaled(tree{500, 20, 1}, tree{1, 10000, 1})},
	{"diff-rules", "the same with 100 rules", "10 rules", "≤ 10×", diffScaled(tree{500, 20, 10}, tree{500, 20, 100})},
	{"repo", "patched `plan` in a repo of 200,000 files", "in an empty repo", "≤ 1.1×", planInBigRepo},
	{"guard", "guarding 200 packages among 1,000 records", "`kubectl get secrets -o json`", "≤ 1.5×, ≤ 150 MB, paged lists", guardMany},
	{"crowd", "previewing one upgrade among 50 packages and 500 releases of ten revisions", "the same with that package alone", "≤ 1.5×, only its releases", crowdedCluster},
	{"oci", "an OCI source that three packages share", "a local source", "≤ 5 requests", ociSource},
	{"zst", "a 2 GB `.tar.zst`", "`zstd -dc`", "≤ 1.5×, ≤ 150 MB, nothing written", bigZst},
	{"zst-again", "the same, unchanged since the last run", "a 2 MB one", "≈ 1×", bigZstAgain},
	{"tar", "a 2 GB `.tar`", "a 2 MB one", "≤ 2×", bigTar},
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
	fmt.Println("| Row | Work | Baseline | `tf` | Baseline's time | Ratio (quartiles) | Peak memory | Also | Target |")
	fmt.Println("|---|---|---|--:|--:|--:|--:|---|---|")
	for _, r := range rows {
		if len(selected) > 0 && !slices.Contains(selected, r.name) {
			continue
		}
		b := &bench{Shell: shell, ctx: ctx, dir: r.name, budget: budget}
		c, err := r.prepare(b)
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
		fmt.Printf("| `%s` | %s | %s | %s | %s |\n", r.name, r.work, r.baseline, result, r.target)
	}
	return nil
}
