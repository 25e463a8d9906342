package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/process"
)

// endless tells its parent that it has started, by a lookup, and then never ends.
const endless = `{{ $_ := lookup "v1" "Secret" "shop" "a" }}{{ range 1000000000000 }}{{ end }}`

func newRenderer(t *testing.T, l limits) *Renderer {
	r := &Renderer{limits: l}
	t.Cleanup(func() {
		for _, c := range r.idle {
			c.end()
		}
	})
	return r
}

func TestAChildGivesWhatTheWorkerDoes(t *testing.T) {
	job := jobOf(t, printing(`{{ range .Values.all }}{{ printf "%T %v %s; " . . (toJson .) }}{{ end }}`+
		`{{ (lookup "v1" "Secret" "shop" "db").size }} {{ randAlpha 4 }}`))
	job.Values = map[string]any{"all": []any{1e6, int64(1e6), nil, []any{}, map[string]any{}, "\xff", true}}
	lookup := func(fact.Ref) fact.Found { return fact.Found{Objects: objectsOf(t, "size: 2000000")} }

	want := sound(t, inProcess(job, lookup))
	r := newRenderer(t, limits{})
	for range 2 { // the second job goes without its archive
		if diff := cmp.Diff(want, r.Render(t.Context(), job, lookup)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestManyJobsAtOnce(t *testing.T) {
	r := newRenderer(t, limits{})
	var all sync.WaitGroup
	for i := range 30 {
		want := fmt.Sprint("chart", i%3)
		job := jobOf(t, printing(want))
		if i%4 == 0 {
			job.Chart, job.RawChart = nil, "raw"
			job.Raw = []fact.RawFile{{Name: "a-0.yaml", Text: "{apiVersion: v1, kind: ConfigMap, data: {text: " + want + "}}"}}
		}
		all.Go(func() {
			got := r.Render(t.Context(), job, nothingFound)
			if len(got.Objects) != 1 || got.Objects[0].Text("data", "text") != want {
				t.Errorf("job %d: %+v", i, got)
			}
		})
	}
	all.Wait()
	if len(r.idle) > maxChildren {
		t.Errorf("%d children", len(r.idle))
	}
}

func TestSlowLimits(t *testing.T) {
	const tooMuchMemory = "rendering needs more memory than the limit of 64 MiB"
	for template, want := range map[string]string{
		endless: "rendering takes longer than the limit of 1s",
		`{{ $s := "x" }}{{ range 30 }}{{ $s = print $s $s }}{{ end }}`: tooMuchMemory,
		`{{ tpl .Values.self . }}`:                                     tooMuchMemory,
	} {
		r := newRenderer(t, limits{Time: time.Minute, Memory: 64 << 20})
		if template == endless {
			r.limits.Time = time.Second
		}
		job := jobOf(t, printing(template))
		job.Values = map[string]any{"self": template}
		if diff := cmp.Diff(fact.Rendering{Problem: want}, r.Render(t.Context(), job, nothingFound)); diff != "" {
			t.Errorf("%s: %s", template, diff)
		}
		sound(t, r.Render(t.Context(), jobOf(t, printing("next")), nothingFound))
	}

	got := new(Renderer).Render(t.Context(), fact.RenderJob{Chart: make([]byte, maxArchive+1)}, nothingFound)
	if want := "the chart's archive is larger than the limit of 32 MiB"; got.Problem != want {
		t.Errorf("problem %q, want %q", got.Problem, want)
	}
}

func TestCancellingStopsATemplate(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	got := newRenderer(t, limits{Time: time.Hour, Memory: 1 << 30}).Render(ctx, jobOf(t, printing(endless)), func(fact.Ref) fact.Found {
		cancel(process.ErrInterrupted)
		return fact.Found{}
	})
	if diff := cmp.Diff(fact.Rendering{Problem: "interrupted"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAKilledChildIsReplaced(t *testing.T) {
	r := newRenderer(t, limits{})
	job := jobOf(t, printing("text"))
	sound(t, r.Render(t.Context(), job, nothingFound))
	must(t, r.idle[0].cmd.Process.Kill())
	sound(t, r.Render(t.Context(), job, nothingFound))
}

func TestAChildIsOutOfReachOfCtrlC(t *testing.T) {
	r := newRenderer(t, limits{})
	sound(t, r.Render(t.Context(), jobOf(t, printing("text")), nothingFound))
	pid := r.idle[0].cmd.Process.Pid
	if group, _ := syscall.Getpgid(pid); group != pid {
		t.Errorf("child %d is in group %d, where Ctrl-C would reach it", pid, group)
	}
}

// When a parent dies, all that its child sees is the end of its input.
func TestAChildEndsWithItsParentInTheMiddleOfATemplate(t *testing.T) {
	cmd, err := process.Helper(role)
	must(t, err)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	must(t, errors.Join(inErr, outErr, cmd.Start()))

	requests := cbor.NewEncoder(in)
	must(t, requests.Encode(request{Job: jobOf(t, printing(endless)), Chart: digest{1}, Limits: defaultLimits}))
	must(t, decoding.NewDecoder(out).Decode(new(reply)))
	must(t, errors.Join(requests.Encode(request{}), in.Close()))

	_, _ = io.Copy(io.Discard, out)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("the child ended with %v", err)
	}
}
