package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tapguard/tapguard/test/bed"
)

// workDir is where the commands run, below the shell's directory.
const workDir = "prod"

// shopVersions are the versions of the package "shop" in testdata. The first is deployed.
// The second is a harmless upgrade, and the third has no volume any more.
var shopVersions = []string{"1.0.0", "1.1.0", "2.0.0"}

func testdata(name string) string { return bed.Path("test", "demo", "testdata", name) }

// startCluster returns a shell whose cluster runs a bundle's packages, and whose workDir holds that bundle.
func startCluster(ctx context.Context, out io.Writer, colour bool) (*bed.Shell, error) {
	fmt.Fprintln(out, "Building tf, and starting etcd and kube-apiserver on loopback.\nThe first run takes a few minutes.")
	if !bed.RealProvider() {
		fmt.Fprintln(out, "A stand-in plays the UDS provider. To use the real one, set TAPGUARD_TEST_PROVIDER to its binary.")
	}
	shell, err := bed.NewShell(ctx, bed.Mirror)
	if err != nil {
		return nil, err
	}
	shell.Env = append(shell.Env, "TF_IN_AUTOMATION=1", bed.LazyGC)
	if !colour {
		shell.Env = append(shell.Env, "TF_CLI_ARGS=-no-color", "NO_COLOR=1")
	}

	err = errors.Join(bed.Link(filepath.Join(shell.Dir, "bin"), "helm"), copyBundle(filepath.Join(shell.Dir, workDir)))
	if err == nil {
		err = deployBundle(ctx, shell)
	}
	if err != nil {
		shell.Close()
		return nil, err
	}
	return shell, nil
}

// copyBundle puts the bundle, its configuration and each version of its packages into dir.
func copyBundle(dir string) error {
	if err := os.CopyFS(dir, os.DirFS(testdata("prod"))); err != nil {
		return err
	}
	archives := map[string]string{"podinfo-amd64-1.0.0": bed.Package("podinfo", "1.0.0")}
	for _, version := range shopVersions {
		archive, err := bed.Built(testdata("shop-"+version), "demo/shop-"+version)
		if err != nil {
			return err
		}
		archives["shop-amd64-"+version] = archive
	}
	for name, archive := range archives {
		if err := copyFile(archive, filepath.Join(dir, "packages", "zarf-package-"+name+".tar.zst")); err != nil {
			return err
		}
	}
	return nil
}

func deployBundle(ctx context.Context, shell *bed.Shell) error {
	const scratch = "deployed"
	dir := filepath.Join(shell.Dir, scratch)
	if err := copyFile(testdata("deployed.tf"), filepath.Join(dir, "main.tf")); err != nil {
		return err
	}
	return errors.Join(shell.Run(ctx, scratch, "tofu init && tofu apply -auto-approve"), os.RemoveAll(dir))
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o750), os.WriteFile(to, data, 0o600))
}
