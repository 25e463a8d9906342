package main

import (
	"slices"
	"strings"
	"testing"
)

// A step is a block of commands in the tutorial, with the blocks of output that follow it.
type step struct {
	commands string
	shown    []string
}

func tutorialSteps(t *testing.T) []step {
	t.Helper()
	var steps []step
	for _, b := range blocksOf(t, "docs", "tutorial.md") {
		if b.language == "sh" {
			steps = append(steps, step{commands: b.text})
			continue
		}
		last := &steps[len(steps)-1]
		last.shown = append(last.shown, b.text)
	}
	return steps
}

func (s step) exitCode() int {
	if slices.ContainsFunc(s.shown, func(text string) bool { return strings.HasPrefix(text, "Error: tf refused this run") }) {
		return 3
	}
	return 0
}

func TestTutorialGivesWhatItShows(t *testing.T) {
	shell := start(t)
	steps := tutorialSteps(t)

	// The first step opens the sandbox. A user may leave it after a command that has failed.
	expect(t, steps[0].commands, "make sandbox\n")
	var out strings.Builder
	if err := sandbox(t.Context(), shell, strings.NewReader("ls\nhelm list --namespace shop --short\nexit 3\n"), &out); err != nil {
		t.Fatal(err)
	}
	expect(t, out.String(), "\nuds-bundle.yaml\n", "shop\n")

	for _, s := range steps[1:] {
		cmd := shell.Command(t.Context(), workDir, s.commands)
		cmd.Stdin = strings.NewReader("yes\n")
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != s.exitCode() {
			t.Fatalf("%sshould exit with %d, and gave %v:\n%s", s.commands, s.exitCode(), err, output)
		}
		expect(t, string(output), s.shown...)
	}
}
