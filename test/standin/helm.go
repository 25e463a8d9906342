package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/tapguard/tapguard/test/bed/kube"
)

const owner = "meta.helm.sh/release-name"

// install installs a release for the package pkg, or upgrades it, whichever
// package installed it. Like Helm it refuses objects of another release.
func install(ctx context.Context, client *kube.Client, release kube.Release, pkg string, objects []kube.Object) error {
	if err := client.Apply(ctx, kube.New("Namespace", "", release.Namespace)); err != nil {
		return err
	}
	for _, o := range objects {
		o.Metadata.Namespace = release.Namespace
		if old, err := client.Get(ctx, o.Path()); err == nil && old.Metadata.Annotations[owner] != release.Name {
			return fmt.Errorf("%s %s belongs to another release", o.Kind, o.Metadata.Name)
		}
		o.Metadata.Labels = map[string]string{"zarf.dev/package": pkg, "app.kubernetes.io/managed-by": "Helm"}
		o.Metadata.Annotations = map[string]string{owner: release.Name}
		if err := client.Apply(ctx, o); err != nil {
			return err
		}
	}

	history, err := client.List(ctx, revisions(release))
	if err != nil {
		return err
	}
	mark := func(revision int, status string) error {
		version := strconv.Itoa(revision)
		secret := kube.New("Secret", release.Namespace, "sh.helm.release.v1."+release.Name+".v"+version)
		secret.Metadata.Labels = map[string]string{"owner": "helm", "name": release.Name, "version": version, "status": status}
		return client.Apply(ctx, secret)
	}
	if len(history) > 0 {
		if err := mark(len(history), "superseded"); err != nil {
			return err
		}
	}
	return mark(len(history)+1, "deployed")
}

// uninstall removes a release and its objects. A missing release is no error.
func uninstall(ctx context.Context, client *kube.Client, release kube.Release) error {
	configMaps := "/api/v1/namespaces/" + release.Namespace + "/configmaps"
	objects, err := client.List(ctx, configMaps)
	if err != nil {
		return err
	}
	for _, o := range objects {
		if o.Metadata.Annotations[owner] == release.Name {
			if err := client.Delete(ctx, configMaps+"/"+o.Metadata.Name); err != nil {
				return err
			}
		}
	}
	return client.Delete(ctx, revisions(release))
}

func revisions(release kube.Release) string {
	return "/api/v1/namespaces/" + release.Namespace + "/secrets?labelSelector=owner%3Dhelm,name%3D" + release.Name
}
