// Command demo shows tf at work on a real Kubernetes API server. Run it through
// make demo. It fails if any step does not go as it tells.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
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

const rules = `resource "uds_package" {
  name_match = ["app"]
  append {
    path  = "/vars"
    key   = "name"
    value = { name = "DOMAIN", value = "apps.example" }
  }
}
`

func demo(ctx context.Context, out io.Writer, colour bool) error {
	fmt.Fprintln(out, "Building tf, and starting etcd and kube-apiserver on loopback.\nThe first run takes a few minutes.")
	shell, err := bed.NewShell(ctx, bed.Mirror)
	if err != nil {
		return err
	}
	defer shell.Close()
	shell.Env = append(shell.Env, "TF_IN_AUTOMATION=1")
	if !colour {
		shell.Env = append(shell.Env, "TF_CLI_ARGS=-no-color", "NO_COLOR=1")
	}
	if !bed.RealProvider() {
		fmt.Fprintln(out, "A stand-in plays the UDS provider. To use the real one, set TAPGUARD_TEST_PROVIDER to its binary.")
	}
	s := &stage{ctx: ctx, shell: shell, out: out, colour: colour}
	s.do(s.setUp)

	s.say("1. UDS CLI has deployed a bundle of six packages. One command turns it into a configuration.")
	s.show(0, "tf guard adopt -bundle=estate/uds-bundle.yaml -config=estate/uds-config.yaml")
	s.show(0, "tf init >/dev/null")
	s.show(0, "tf apply -auto-approve | tail -n 1")

	s.say("2. Upgrade core, and keep its logs for longer. The engine cannot say what that will do.")
	s.show(0, "sed -i.old -e s/core-amd64-1.1.0/core-amd64-1.2.0/ -e s/90d/180d/ adopted.tf")
	s.show(0, "tofu plan | grep -e 'will be' -e ' version ' -e '^Plan:'")

	s.say("3. tf can. The new version has lost a component, which would run on in no record.")
	s.show(3, "tf apply -auto-approve >/dev/null")

	s.say("4. Nothing has changed. Follow the hint, and the upgrade goes through.")
	s.show(0, "helm uninstall scanner --namespace scanner")
	s.show(0, "tf apply -auto-approve | tail -n 1")
	s.show(0, "helm get values logs --namespace logs | grep retention")

	s.say("5. Rules change a configuration without writing to it, and the preview shows what comes of them.")
	s.do(func() error { return shell.Write(workDir, map[string]string{"tap.hcl": rules}) })
	s.show(0, "cat tap.hcl")
	s.show(0, "tf tap diff")
	s.show(0, "tf guard check -show-values")
	return s.err
}
