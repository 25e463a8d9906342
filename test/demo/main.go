// Command demo shows tf at work on a real Kubernetes API server. Run it through
// make demo. It fails if any step does not go as it tells.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/term"

	"github.com/tapguard/tapguard/test/bed"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	err := demo(ctx, os.Stdout, term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "")
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

const (
	webConfig = `resource "uds_package" "web" {
  source = "oci://registry.example/pk/podinfo:1.0.0"
}
`
	webRules = `resource "uds_package" {
  replace {
    path  = "/source"
    value = replace(tap.old, "registry.example", tap.env.MIRROR)
  }
  append {
    path  = "/vars"
    key   = "name"
    value = { name = "GREETING", value = "hello from tap.hcl" }
  }
}
`
	bundleConfig = `resource "uds_package" "alias" {
  source = "alias.tar.zst"
}
`
	adoptConfig = `resource "uds_package" "app" {
  source = "chartonly-2.0.0.tar.zst"
}

import {
  to = uds_package.app
  id = "my-chartonly"
}
`
)

func demo(ctx context.Context, out io.Writer, colour bool) error {
	fmt.Fprintln(out, "Building tf, and starting etcd, kube-apiserver and an OCI registry on loopback.\nThe first run takes a few minutes.")
	shell, err := bed.NewShell(ctx, bed.Mirror)
	if err != nil {
		return err
	}
	defer shell.Close()
	shell.Env = append(shell.Env, "MIRROR="+shell.Registry.Host, "TF_IN_AUTOMATION=1")
	if !colour {
		shell.Env = append(shell.Env, "TF_CLI_ARGS=-no-color", "NO_COLOR=1")
	}
	s := &stage{ctx: ctx, shell: shell, out: out, colour: colour}
	if !bed.RealProvider() {
		fmt.Fprintln(out, "A stand-in plays the UDS provider. To use the real one, set TAPGUARD_TEST_PROVIDER to its binary.")
	}

	s.say("1. A rule sends every package to a mirror and sets a variable. main.tf is never written.")
	s.enter("web", map[string]string{"main.tf": webConfig, "tap.hcl": webRules})
	s.show(0, "cat tap.hcl")
	s.show(0, "tf tap diff")
	s.show(0, "tf apply -auto-approve")
	s.show(0, `kubectl -n podinfo get configmap podinfo-chart -o 'jsonpath={.data.greeting}{"\n"}'`)

	s.say(`2. A UDS bundle once deployed the package "chartonly" as "my-chartonly". Bare tofu adopts it.`)
	adoptAlias(s, "bare")
	s.show(0, "cat main.tf")
	s.show(0, "tofu apply -auto-approve | tail -n 4")
	s.show(0, "tofu plan | grep 'No changes'")
	s.say("It looks fine, but two records now own one Helm release. Removing either removes the workload.")
	s.show(0, "tf guard inventory")

	s.say("3. The same cluster and the same change, with tf.")
	adoptAlias(s, "guarded")
	s.show(3, "tf apply -auto-approve >/dev/null")
	s.say("tf exited 3 before anything changed: there is still one record.")
	s.show(0, "kubectl -n zarf get secrets -l package-deploy-info -o name")
	return s.err
}

// adoptAlias leaves only an alias in the cluster, and enters a new directory
// whose configuration imports it.
func adoptAlias(s *stage, dir string) {
	s.do(func() error { return s.shell.Cluster.Wipe(s.ctx) })
	s.enter(dir+"-bundle", map[string]string{"main.tf": bundleConfig})
	s.do(func() error {
		return bed.Alias(bed.Package("chartonly", "1.0.0"), filepath.Join(s.shell.Dir, s.dir, "alias.tar.zst"), "my-chartonly")
	})
	s.do(func() error { return s.shell.Run(s.ctx, s.dir, "tofu apply -auto-approve") })
	s.enter(dir, map[string]string{"main.tf": adoptConfig})
	s.do(func() error {
		return os.Symlink(bed.Package("chartonly", "2.0.0"), filepath.Join(s.shell.Dir, dir, "chartonly-2.0.0.tar.zst"))
	})
}
