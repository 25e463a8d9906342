package main

import (
	"errors"
	"fmt"
	"maps"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/kube"
)

const crowdPackages, crowdReleases, crowdRevisions = 50, 500, 10

// crowdedCluster checks one upgrade on a full cluster, and on a second one that has only that package.
// neighbours is how many of the other packages' releases share that package's namespace.
func crowdedCluster(neighbours int) func(*bench) (contest, error) {
	return func(b *bench) (contest, error) { return b.crowdAndAlone(neighbours) }
}

func (b *bench) crowdAndAlone(neighbours int) (contest, error) {
	config := func(version string) string {
		return fmt.Sprintf("resource \"uds_package\" \"web\" {\n  source = %q\n}\n", bed.Package("podinfo", version))
	}
	alone, err := bed.StartCluster(b.ctx)
	if err != nil {
		return contest{}, err
	}
	c := contest{
		subject:  command{".", "env KUBECONFIG=" + b.Cluster.Kubeconfig + " " + check},
		baseline: command{".", "env KUBECONFIG=" + alone.Kubeconfig + " " + check},
		count:    b.secretRequests,
		check:    func(s sample) string { return fmt.Sprintf("%d requests for Secrets", s.requests) },
		close:    alone.Close,
	}
	err = errors.Join(
		b.configure(".", config("1.0.0")),
		b.Run(b.ctx, b.dir, "tofu apply -auto-approve; KUBECONFIG="+alone.Kubeconfig+" tofu apply -auto-approve -state=alone.tfstate"),
		b.Write(b.dir, map[string]string{"main.tf": config("2.0.0")}),
		b.plan("."),
		b.addCrowd(neighbours))
	if err != nil {
		alone.Close()
	}
	return c, err
}

// addCrowd fills the cluster with copies of podinfo's record and releases, and gives podinfo's own their revisions too.
func (b *bench) addCrowd(neighbours int) error {
	own, err := b.Cluster.List(b.ctx, "/api/v1/namespaces/podinfo/secrets?labelSelector=owner%3Dhelm")
	if err != nil {
		return err
	}
	secret, err := b.Cluster.Get(b.ctx, kube.RecordSecret("podinfo", "").Path())
	if err != nil {
		return err
	}
	record, err := secret.Record()
	if err != nil {
		return err
	}

	releases := make([][]kube.Release, crowdPackages-1)
	var objects []kube.Object
	for i := range crowdReleases - len(own) {
		r := kube.Release{Namespace: fmt.Sprint("crowd", i%len(releases)), Name: fmt.Sprint("release", i)}
		if i < neighbours {
			r.Namespace = "podinfo"
		}
		releases[i%len(releases)] = append(releases[i%len(releases)], r)
		objects = append(objects, revisions(own[0], r, 1)...)
	}
	for _, model := range own {
		objects = append(objects, revisions(model, kube.Release{Namespace: "podinfo", Name: model.Metadata.Labels["name"]}, 2)...)
	}
	for i := range releases {
		name := fmt.Sprint("crowd", i)
		record.Name, record.Package.Metadata.Name = name, name
		record.Components = []kube.Component{{Name: "chart", Releases: releases[i], Status: "Succeeded"}}
		secret, err := record.Secret()
		err = errors.Join(err, b.Cluster.Apply(b.ctx, kube.New("Namespace", "", name)))
		if err != nil {
			return err
		}
		objects = append(objects, secret)
	}

	var group errgroup.Group
	group.SetLimit(8)
	for _, o := range objects {
		group.Go(func() error { return b.Cluster.Apply(b.ctx, o) })
	}
	return group.Wait()
}

// revisions returns a release's Secrets from one revision on, with a model's data. The first revision is the deployed one.
func revisions(model kube.Object, r kube.Release, from int) []kube.Object {
	var secrets []kube.Object
	for version := from; version <= crowdRevisions; version++ {
		secret := kube.New("Secret", r.Namespace, fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.Name, version))
		secret.Data, secret.Metadata.Labels = model.Data, maps.Clone(model.Metadata.Labels)
		secret.Metadata.Labels["name"], secret.Metadata.Labels["version"] = r.Name, strconv.Itoa(version)
		if version > 1 {
			secret.Metadata.Labels["status"] = "superseded"
		}
		secrets = append(secrets, secret)
	}
	return secrets
}
