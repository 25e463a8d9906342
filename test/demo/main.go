// Command demo shows tf at work on a real Kubernetes API server. Run it through
// make demo. It fails if any step does not go as it tells.
//
// With -sandbox, which make sandbox passes, it tells no story. It opens a shell on the
// same cluster instead, in which to follow docs/tutorial.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

func main() {
	opensShell := flag.Bool("sandbox", false, "open a shell on the cluster, and tell no story")
	flag.Parse()
	if err := run(*opensShell); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(opensShell bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	colour := term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""
	shell, err := startCluster(ctx, os.Stdout, colour)
	if err != nil {
		return err
	}
	defer shell.Close()

	if opensShell {
		return sandbox(ctx, shell, os.Stdin, os.Stdout)
	}
	return tell(&stage{ctx: ctx, shell: shell, out: os.Stdout, colour: colour})
}

func tell(s *stage) error {
	s.say("1. The cluster runs the two packages of a UDS bundle. One command turns the bundle into a configuration.")
	s.show(0, "tf guard adopt -bundle=uds-bundle.yaml -config=uds-config.yaml")
	s.show(0, "tf init >/dev/null")
	s.show(0, "tf apply -auto-approve | tail -n 1")

	s.say("2. Upgrade the shop. OpenTofu cannot say what that will do to the cluster.")
	s.show(0, "sed -i.old s/shop-amd64-1.0.0/shop-amd64-1.1.0/ adopted.tf")
	s.show(0, "tofu plan | grep -e 'will be' -e ' version ' -e '^Plan:'")

	s.say("3. tf can. It names each object that changes, and the pods that restart.")
	s.show(0, "tf apply -auto-approve | tail -n 1")

	s.say("4. The next version of the shop has no volume any more. Helm would delete the one that holds the uploads.")
	s.show(0, "sed -i.old s/shop-amd64-1.1.0/shop-amd64-2.0.0/ adopted.tf")
	s.show(3, "tf apply -auto-approve >/dev/null")

	s.say("5. Nothing has changed yet. Follow the hint, and the upgrade goes through with the volume kept.")
	s.show(0, "kubectl annotate persistentvolumeclaim uploads --namespace shop --overwrite helm.sh/resource-policy=keep")
	s.show(0, "tf apply -auto-approve | tail -n 1")
	s.show(0, "kubectl get persistentvolumeclaims --namespace shop --output name")

	s.say("To try this yourself, run make sandbox and follow docs/tutorial.md.")
	return s.err
}
