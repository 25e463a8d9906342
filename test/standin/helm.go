package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/action"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/cli"
	helmkube "helm.sh/helm/v4/pkg/kube"
	"helm.sh/helm/v4/pkg/postrenderer"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage/driver"

	"github.com/tapguard/tapguard/test/bed/kube"
)

const (
	// noWaiting stands for Zarf's wait for workloads, which nothing in the bed would ever run.
	noWaiting   = helmkube.HookOnlyStrategy
	hookTimeout = time.Minute
	maxHistory  = 10
)

// An installation is one release, as Zarf hands it to Helm.
type installation struct {
	kube.Release
	chart        *chart.Chart
	values       map[string]any
	postRenderer postrenderer.PostRenderer

	serverSide     string // "auto", "true" or "false"
	forceConflicts bool
	skipSchema     bool
}

func helmIn(namespace string) (*action.Configuration, error) {
	helmkube.ManagedFieldsManager = "zarf"
	settings := cli.New()
	settings.SetNamespace(namespace)
	helm := action.NewConfiguration()
	helm.SetLogger(slog.DiscardHandler)
	return helm, helm.Init(settings.RESTClientGetter(), namespace, "secret")
}

// run installs the release, or upgrades it, whichever package installed it. An upgrade that fails is rolled back.
func (i installation) run(ctx context.Context) error {
	helm, err := helmIn(i.Namespace)
	if err != nil {
		return err
	}
	history, err := helm.Releases.History(i.Name)
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return i.install(ctx, helm)
	} else if err != nil {
		return err
	}

	err = i.upgrade(ctx, helm, history[len(history)-1].(*release.Release))
	if err == nil {
		return nil
	}
	deployed, lookupErr := helm.Releases.Deployed(i.Name)
	if lookupErr != nil {
		return err // there is nothing to go back to
	}
	if rollbackErr := i.rollBack(helm, deployed.(*release.Release)); rollbackErr != nil {
		return fmt.Errorf("%w, and unable to rollback: %w", err, rollbackErr)
	}
	return err
}

// forcesOver reports whether conflicts are forced in a change of this revision. Helm refuses that client-side.
func (i installation) forcesOver(revision *release.Release) bool {
	staysServerSide := i.serverSide == "auto" && revision.ApplyMethod == string(release.ApplyMethodServerSideApply)
	return i.forceConflicts && (i.serverSide == "true" || staysServerSide)
}

// install, like upgrade, leaves out Helm's download of the server's schemas. A server that validates fields makes it needless.
func (i installation) install(ctx context.Context, helm *action.Configuration) error {
	a := action.NewInstall(helm)
	a.ReleaseName, a.Namespace, a.PostRenderer = i.Name, i.Namespace, i.postRenderer
	a.WaitStrategy, a.Timeout = noWaiting, hookTimeout
	a.SkipSchemaValidation, a.DisableOpenAPIValidation = i.skipSchema, true
	a.ServerSideApply = i.serverSide != "false"
	a.ForceConflicts = i.forceConflicts && a.ServerSideApply
	_, err := a.RunWithContext(ctx, i.chart, i.values)
	return err
}

func (i installation) upgrade(ctx context.Context, helm *action.Configuration, last *release.Release) error {
	a := action.NewUpgrade(helm)
	a.Namespace, a.PostRenderer, a.MaxHistory = i.Namespace, i.postRenderer, maxHistory
	a.WaitStrategy, a.Timeout = noWaiting, hookTimeout
	a.SkipSchemaValidation, a.DisableOpenAPIValidation = i.skipSchema, true
	a.ServerSideApply, a.ForceConflicts = i.serverSide, i.forcesOver(last)
	_, err := a.RunWithContext(ctx, i.Name, i.chart, i.values)
	return err
}

func (i installation) rollBack(helm *action.Configuration, to *release.Release) error {
	a := action.NewRollback(helm)
	a.Version, a.CleanupOnFail, a.MaxHistory = to.Version, true, maxHistory
	a.WaitStrategy, a.Timeout = noWaiting, hookTimeout
	a.ServerSideApply, a.ForceConflicts = i.serverSide, i.forcesOver(to)
	return a.Run(i.Name)
}

// uninstall removes releases and their objects, the last one first. A missing release is no error.
func uninstall(releases []kube.Release) error {
	for _, r := range slices.Backward(releases) {
		helm, err := helmIn(r.Namespace)
		if err != nil {
			return err
		}
		a := action.NewUninstall(helm)
		a.WaitStrategy, a.Timeout = noWaiting, hookTimeout
		if _, err := a.Run(r.Name); err != nil && !errors.Is(err, driver.ErrReleaseNotFound) {
			return err
		}
	}
	return nil
}
