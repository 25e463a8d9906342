package walk

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/live"
)

var (
	walks = flag.Int("walks", 4, "how many walks to take")
	steps = flag.Int("steps", 4, "the length of each")
	seed  = flag.Int("seed", 0, "the seed of the first walk; the others follow it")
	only  = flag.String("only", "", "take just the walks of these seeds, such as 128,142")
)

const maxHints = 3

// A walker takes all the walks of a run.
type walker struct {
	*bed.Shell
	t       *testing.T
	cluster *live.Cluster
	gate    *gate
	estates []*estate
	counts  map[string]int // how often each thing happened
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestThereIsAlwaysAWayOut(t *testing.T) {
	w := newWalker(t)
	err := w.cluster.WhileControlled(t.Context(), func(ctx context.Context) error {
		for i := range *steps {
			if err := w.step(ctx); err != nil {
				return fmt.Errorf("step %d: %w", i+1, err)
			}
		}
		return nil
	})
	for _, what := range slices.Sorted(maps.Keys(w.counts)) {
		t.Logf("%5d %s", w.counts[what], what)
	}
	must(t, err)
	for _, what := range []string{"block", "apply that was cut off"} {
		if w.counts[what] == 0 {
			t.Errorf("these walks had no %s, so they show little", what)
		}
	}
}

func newWalker(t *testing.T) *walker {
	shell, err := bed.NewShell(t.Context(), bed.MirrorLauncher)
	must(t, err)
	t.Cleanup(shell.Close)
	shell.Env = append(shell.Env, bed.LazyGC)
	w := &walker{Shell: shell, t: t, counts: map[string]int{}}
	for _, n := range seeds(t) {
		w.estates = append(w.estates, newEstate(n))
	}
	w.cluster, err = live.Connect(shell.Cluster.Kubeconfig)
	must(t, err)
	w.gate, err = startGate(shell.Cluster.Kubeconfig, filepath.Join(shell.Dir, gateKubeconfig))
	must(t, err)
	t.Cleanup(w.gate.Close)

	must(t, bed.Link(filepath.Join(shell.Dir, "bin"), "helm", "jq"))
	must(t, shell.Write(workDir, map[string]string{"versions.tf": bed.Versions}))
	must(t, linkPackages(shell))
	must(t, shell.Run(t.Context(), workDir, "tofu init"))
	return w
}

func seeds(t *testing.T) []int {
	var all []int
	if *only != "" {
		must(t, json.Unmarshal([]byte("["+*only+"]"), &all))
		return all
	}
	for i := range *walks {
		all = append(all, *seed+i)
	}
	return all
}

// walking returns the estates whose walks go on.
func (w *walker) walking() []*estate { return going(w.estates) }

func going(estates []*estate) []*estate {
	return slices.DeleteFunc(slices.Clone(estates), func(e *estate) bool { return e.retired })
}

// retire reports a broken rule, and ends the estate's walk. No later command targets it.
func (w *walker) retire(e *estate, format string, args ...any) {
	w.t.Errorf("%s: %s\n%s", e.name, fmt.Sprintf(format, args...), strings.Join(e.diary, "\n"))
	w.counts["walk that broke a rule"]++
	e.retired, e.config, e.step = true, config{}, step{}
}

// step makes a move in each estate, gets it past tf, and applies it.
func (w *walker) step(ctx context.Context) error {
	if err := w.move(ctx); err != nil {
		return err
	}
	if err := w.getPast(ctx); err != nil {
		return err
	}
	faults := map[string]*fault{}
	for _, e := range w.walking() {
		if e.chance(20) {
			faults[e.name] = &fault{cuts: true, after: e.dice.IntN(16)}
		} else if e.chance(15) {
			faults[e.name] = &fault{after: e.dice.IntN(4)}
		}
	}
	w.gate.arm(faults)
	return w.applyPassed(ctx, "KUBECONFIG=~/"+gateKubeconfig+" tf", w.walking())
}

func (w *walker) move(ctx context.Context) error {
	stored, stateErr := w.stored()
	all, listErr := w.cluster.List(ctx)
	if err := errors.Join(stateErr, listErr); err != nil {
		return err
	}
	var forgotten []string
	for _, e := range w.walking() {
		e.step = step{before: viewOf(e, all), hadShop: stored[e.address(shop)] != ""}
		name, address := e.move(stored)
		w.counts["step"]++
		w.counts["step: "+name]++
		e.step.asked = e.intent()
		if address != "" {
			forgotten = append(forgotten, address)
			delete(stored, address)
		}
		for _, pkg := range packageNames {
			e.adopting[pkg] = e.adopting[pkg] || stored[e.address(pkg)] == ""
			if !e.step.before.hasRecord(e.imports[pkg]) {
				delete(e.imports, pkg) // the engine refuses to import what is not there
			}
		}
	}
	return w.forget(ctx, forgotten)
}

// getPast follows hints until tf blocks no estate.
func (w *walker) getPast(ctx context.Context) error {
	w.gate.arm(nil)
	for unsettled, first := w.walking(), true; len(unsettled) > 0; first = false {
		blocks, err := w.check(ctx, unsettled)
		if err != nil {
			return err
		}
		var blocked, onTheirWay []*estate
		for _, e := range unsettled {
			if f, isBlocked := blocks[e.name]; isBlocked {
				e.note("  blocked: %s [%s]", f.Summary, f.Check)
				blocked = append(blocked, e)
			} else if len(e.step.later) > 0 {
				onTheirWay = append(onTheirWay, e)
			}
		}
		if first {
			err = w.rehearse(ctx, blocked, blocks)
		} else {
			err = w.applyPassed(ctx, "tf", onTheirWay)
		}
		if err != nil {
			return err
		}

		for _, e := range going(onTheirWay) {
			e.config, e.step.later = e.step.later[0], e.step.later[1:]
		}
		for _, e := range going(blocked) {
			f := blocks[e.name]
			w.counts["hint of "+f.Check]++
			if e.step.hints == maxHints {
				w.retire(e, "it is still blocked after %d hints", maxHints)
			} else if err := w.follow(ctx, e, f); err != nil {
				w.retire(e, "the first hint of %s cannot be followed: %v", f.Check, err)
			}
		}
		unsettled = going(slices.Concat(blocked, onTheirWay))
	}
	return nil
}

// rehearse has the bare engine apply what tf blocked, looks for the harm, and puts everything back.
func (w *walker) rehearse(ctx context.Context, blocked []*estate, blocks map[string]finding) error {
	if len(blocked) == 0 {
		return nil
	}
	if err := w.Run(ctx, workDir, "touch "+stateFile+"; cp "+stateFile+" kept"); err != nil {
		return err
	}
	failures, err := w.apply(ctx, "tofu", blocked)
	if err != nil {
		return err
	}
	all, err := w.cluster.List(ctx)
	if err != nil {
		return err
	}
	for _, e := range blocked {
		f := blocks[e.name]
		harm := e.harm(e.step.before, viewOf(e, all), failures[e.name])
		e.note("  the bare engine: %v %.300s", harm, failures[e.name])
		w.counts["block"]++
		w.counts[fmt.Sprintf("block by %s, where the bare engine %v", f.Check, harm)]++
		if len(harm) == 0 {
			w.retire(e, "%s blocks a change that does no harm", f.Check)
		}
	}
	return errors.Join(w.putBack(ctx, going(blocked)), w.Run(ctx, workDir, "mv kept "+stateFile))
}

// putBack gives estates the objects that they had when the step began.
func (w *walker) putBack(ctx context.Context, estates []*estate) error {
	// The cluster is listed again after each pass, since a deleted CRD takes its objects with it.
	for _, pass := range []func(e *estate, now view) error{
		func(e *estate, now view) error { return w.cluster.Delete(ctx, now.lacking(e.step.before)) },
		func(e *estate, now view) error { return w.cluster.Restore(ctx, e.step.before.lacking(now)) },
		func(e *estate, now view) error {
			e.step.before = now // What was made again has a new UID.
			return nil
		},
	} {
		all, err := w.cluster.List(ctx)
		if err != nil {
			return err
		}
		for _, e := range estates {
			if err := pass(e, viewOf(e, all)); err != nil {
				return err
			}
		}
	}
	return nil
}

// applyPassed applies what tf has let through, and checks that no harm comes of it.
func (w *walker) applyPassed(ctx context.Context, tf string, estates []*estate) error {
	if len(estates) == 0 {
		return nil
	}
	failures, err := w.apply(ctx, tf, estates)
	if err != nil {
		return err
	}
	all, err := w.cluster.List(ctx)
	if err != nil {
		return err
	}
	for _, e := range estates {
		failure, strike := failures[e.name], w.gate.strike(e.name)
		e.note("  apply %v: %s %.300s", e.config, strike, failure)
		switch lost := e.unannounced(viewOf(e, all)); {
		case len(lost) > 0:
			w.retire(e, "it lost %v, which was neither asked for nor named", lost)
		case failure != "" && strike == "":
			w.retire(e, "tf let through an apply that failed: %s", failure)
		case strike != "":
			w.counts["apply that "+strike]++
			maps.Copy(e.passed, e.config)
		default:
			w.counts["apply that succeeded"]++
			e.passed, e.adopting, e.imports = maps.Clone(e.config), map[string]bool{}, map[string]string{}
		}
	}
	return nil
}
