package walk

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/test/bed"
)

const (
	workDir        = "work"
	stateFile      = "terraform.tfstate"
	gateKubeconfig = "gate.kubeconfig"
)

// stored returns the ID of each address in state.
func (w *walker) stored() (map[string]string, error) {
	ids := map[string]string{}
	text, err := os.ReadFile(filepath.Join(w.Dir, workDir, stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return ids, nil
	} else if err != nil {
		return nil, err
	}
	var state struct {
		Resources []struct {
			Type, Name string
			Instances  []struct{ Attributes struct{ ID string } }
		}
	}
	err = json.Unmarshal(text, &state)
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			ids[r.Type+"."+r.Name] = instance.Attributes.ID
		}
	}
	return ids, err
}

// forget drops addresses from state.
func (w *walker) forget(ctx context.Context, addresses []string) error {
	if len(addresses) == 0 {
		return nil
	}
	return w.Run(ctx, workDir, "tofu state rm "+strings.Join(addresses, " "))
}

// run runs a command that plans for some estates, and returns what it wrote to stdout.
func (w *walker) run(ctx context.Context, command string, estates []*estate) ([]byte, error) {
	files := map[string]string{"tap.hcl": ""}
	for _, e := range w.estates {
		files[e.name+".tf"] = e.text()
		files["tap.hcl"] += e.step.waivers
	}
	if err := w.Write(workDir, files); err != nil {
		return nil, err
	}
	for _, e := range estates {
		command += " -target=" + e.address(operator) + " -target=" + e.address(shop)
		if e.step.replaced != "" && len(e.step.later) == 0 {
			command += " -replace=" + e.address(e.step.replaced)
		}
	}

	var stderr bytes.Buffer
	cmd := w.Command(ctx, workDir, command)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%.60s: %w\n%s", command, err, &stderr)
	}
	return stdout, err
}

// check returns the first finding that blocks each estate, if any does.
func (w *walker) check(ctx context.Context, estates []*estate) (map[string]finding, error) {
	text, runErr := w.run(ctx, "tf guard check -format=json", estates)
	var report struct{ Findings []finding }
	if err := json.Unmarshal(text, &report); err != nil {
		return nil, errors.Join(runErr, err)
	}
	blocks := map[string]finding{}
	for _, f := range slices.Backward(report.Findings) {
		if f.Severity == "block" {
			blocks[estateName.FindString(f.Address)] = f
		}
	}
	if f, found := blocks[""]; found {
		return nil, fmt.Errorf("the plan is refused as a whole: %s", f.Summary)
	}
	return blocks, nil
}

// apply runs an apply with a program, tf or tofu. It returns the error of each estate that had one.
func (w *walker) apply(ctx context.Context, program string, estates []*estate) (map[string]string, error) {
	// Much of a deployment is waiting.
	events, runErr := w.run(ctx, program+" apply -auto-approve -json -parallelism=16", estates)
	byAddress, err := bed.Failures(events)
	if err != nil || runErr != nil && len(byAddress) == 0 {
		return nil, errors.Join(runErr, err)
	}
	failures := map[string]string{}
	for _, address := range slices.Sorted(maps.Keys(byAddress)) {
		failures[estateName.FindString(address)] += address + ": " + byAddress[address]
	}
	return failures, nil
}
