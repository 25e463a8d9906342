package engine

import (
	"flag"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		argv []string
		env  map[string]string
		want Invocation
	}{
		"chdir": {argv: []string{"-chdir=a b", "plan", "-chdir=c"}, want: Invocation{Chdir: "a b", Command: "plan", Args: []string{"-chdir=c"}}},
		"the command's own variable comes first": {
			argv: []string{"apply", "-typed"},
			env:  map[string]string{"TF_CLI_ARGS": "-all", "TF_CLI_ARGS_apply": "-var 'a=b c'", "TF_CLI_ARGS_plan": "-other"},
			want: Invocation{Command: "apply", Args: []string{"-var", "a=b c", "-all", "-typed"}},
		},
		"two words": {
			argv: []string{"providers", "schema"}, env: map[string]string{"TF_CLI_ARGS_providers_schema": "-json"},
			want: Invocation{Command: "providers", Args: []string{"schema", "-json"}},
		},
		"command from the environment": {env: map[string]string{"TF_CLI_ARGS": "destroy"}, want: Invocation{Command: "destroy"}},
		"empty word first":             {argv: []string{"", "apply"}, want: Invocation{Command: "apply"}},
		"nothing":                      {want: Invocation{Inert: true}},
		"help":                         {argv: []string{"apply", "-h"}, want: Invocation{Command: "apply", Args: []string{"-h"}, Inert: true}},
		"a plan file named -help":      {argv: []string{"apply", "--", "-help"}, want: Invocation{Command: "apply", Args: []string{"--", "-help"}}},
		"flag before the command":      {argv: []string{"-json", "plan"}, want: Invocation{Command: "plan", Inert: true}},
		"unknown global flag":          {argv: []string{"-future", "plan"}, want: Invocation{Command: "plan", Inert: true, Unread: "-future"}},
		"help before the command":      {argv: []string{"-help", "plan"}, want: Invocation{Command: "plan", Inert: true}},
		"chdir with two dashes":        {argv: []string{"--chdir=a", "plan"}, want: Invocation{Chdir: "a", Command: "plan"}},
		"chdir and its value apart":    {argv: []string{"-chdir", "a", "plan"}, want: Invocation{Chdir: "a", Command: "plan"}},
		"a value spelt like help":      {argv: []string{"apply", "-backup", "-h"}, want: Invocation{Command: "apply", Args: []string{"-backup", "-h"}}},
	} {
		got, err := ReadInvocation(c.argv, func(name string) string { return c.env[name] })
		if diff := cmp.Diff(c.want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestRouting(t *testing.T) {
	flags, operands, err := ParseFlags(strings.Fields("--var a=-b -state s -backup=b -auto-approve -future -target x --json"))
	if err != nil || operands != nil {
		t.Fatal(operands, err)
	}
	for step, want := range map[Step]string{
		PlanStep:  "step --var=a=-b -state=s -future -target=x --json -- file",
		ApplyStep: "step -state=s -backup=b -future --json -- file",
	} {
		if got := strings.Join(flags.For(step).Line("step", "file"), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRefreshesAll(t *testing.T) {
	for line, want := range map[string]bool{
		"":                       true,
		"-refresh=false":         false,
		"-minimal-refresh":       false,
		"-minimal-refresh=false": true,
		"-policies dir":          true,
	} {
		flags, operands, err := ParseFlags(strings.Fields(line))
		if got := flags.RefreshesAll(); got != want || operands != nil || err != nil {
			t.Errorf("%q: got %v, operands %q, error %v", line, got, operands, err)
		}
	}
}

// FuzzParse holds Parse to package flag, which is what the engines use.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-var a=b -json plan", "--out=x -- -y", "-auto-approve=0 -auto-approve", "- -json", "-state", "-lock=no", "-var -- x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, " ")
		flags, operands, err := ParseFlags(words)
		if slices.ContainsFunc(words, isView) || slices.ContainsFunc(flags, func(f Flag) bool { return !RoutesFlag(f.Name) }) {
			return // package flag knows neither kind
		}
		set := flag.NewFlagSet("", flag.ContinueOnError)
		set.SetOutput(io.Discard)
		for name, rule := range routes {
			if rule.valued {
				set.String(name, "", "")
			} else {
				set.Bool(name, false, "")
			}
		}
		if wantErr := set.Parse(words); err != nil || wantErr != nil {
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("error %v, want %v", err, wantErr)
			}
			return
		}
		if !slices.Equal(operands, set.Args()) {
			t.Errorf("operands %q, want %q", operands, set.Args())
		}
		for name, rule := range routes {
			want := set.Lookup(name).Value.String()
			if rule.valued && flags.Value(name) != want || !rule.valued && flags.On(name) != (want == "true") {
				t.Errorf("-%s is not %q", name, want)
			}
		}
	})
}
