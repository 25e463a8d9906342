package main

import (
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// connect reads the ambient kubeconfig afresh, so a change of context moves
// the rest of a running apply to another cluster.
func connect() (*kube.Client, error) {
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	return kube.NewClient(config)
}

// lookUp returns whatever record is in the Secret named for a package.
func lookUp(ctx context.Context, name, namespace string) (kube.Record, error) {
	client, err := connect()
	if err != nil {
		return kube.Record{}, err
	}
	secret, err := client.Get(ctx, kube.RecordSecret(name, namespace).Path())
	if err != nil {
		return kube.Record{}, err
	}
	record, err := secret.Record()
	record.Name, record.NamespaceOverride = cmp.Or(record.Name, name), cmp.Or(record.NamespaceOverride, namespace)
	return record, err
}

func save(ctx context.Context, client *kube.Client, record kube.Record) error {
	secret, err := record.Secret()
	if err != nil {
		return err
	}
	return client.Apply(ctx, secret)
}

// A deployment deploys the components of record.Package. The record that it
// writes lists those alone, whatever was deployed before.
type deployment struct {
	source    *source
	variables map[string]string
	record    kube.Record
	client    *kube.Client // nil, and nothing is recorded, until a component needs a cluster
}

func (d *deployment) run(ctx context.Context) error {
	for _, component := range d.record.Package.Components {
		d.record.Generation = 1
		if component.RequiresCluster() {
			var err error
			if d.client, err = connect(); err != nil {
				return err
			}
			if old, err := lookUp(ctx, d.record.Name, d.record.NamespaceOverride); err == nil {
				d.record.Generation = old.Generation + 1
			}
		}
		deployed := kube.Component{Name: component.Name, ObservedGeneration: d.record.Generation}
		var err error
		deployed.Releases, err = d.component(ctx, component)
		deployed.Status = status(err)
		d.record.Components = append(d.record.Components, deployed)
		if d.client != nil {
			err = errors.Join(err, save(ctx, d.client, d.record))
		}
		if err != nil {
			return fmt.Errorf("component %s: %w", component.Name, err)
		}
	}
	return nil
}

func (d *deployment) component(ctx context.Context, c v1alpha1.ZarfComponent) ([]kube.Release, error) {
	if err := act(ctx, c.Actions.OnDeploy.Before); err != nil {
		return nil, err
	}
	var releases []kube.Release
	release := func(namespace, name string, objects []kube.Object) error {
		r := kube.Release{Namespace: cmp.Or(d.record.NamespaceOverride, namespace), Name: name}
		err := install(ctx, d.client, r, d.record.Name, objects)
		r.Status = status(err)
		releases = append(releases, r)
		return err
	}
	for _, chart := range c.Charts {
		objects, err := d.source.chart(c.Name, chart, d.variables)
		if err == nil {
			err = release(chart.Namespace, cmp.Or(chart.ReleaseName, chart.Name), objects)
		}
		if err != nil {
			return releases, err
		}
	}
	for _, manifest := range c.Manifests {
		objects, err := d.source.manifest(c.Name, manifest)
		if err == nil {
			sum := sha1.Sum(fmt.Appendf(nil, "raw-%s-%s-%s", d.record.Name, c.Name, manifest.Name))
			err = release(manifest.Namespace, fmt.Sprintf("zarf-%x", sum), objects)
		}
		if err != nil {
			return releases, err
		}
	}
	return releases, act(ctx, c.Actions.OnDeploy.After)
}

func status(err error) string {
	if err != nil {
		return "Failed"
	}
	return "Succeeded"
}

func act(ctx context.Context, actions []v1alpha1.ZarfComponentAction) error {
	for _, action := range actions {
		if out, err := exec.CommandContext(ctx, "sh", "-ec", action.Cmd).CombinedOutput(); err != nil {
			return fmt.Errorf("action failed: %w: %s", err, out)
		}
	}
	return nil
}

// remove uninstalls components of a package, whoever else lists their
// releases, and deletes its record once no component is left.
func remove(ctx context.Context, name, namespace string, components []v1alpha1.ZarfComponent) error {
	record, err := lookUp(ctx, name, namespace)
	if err != nil {
		return err
	}
	client, err := connect()
	if err != nil {
		return err
	}
	var kept []kube.Component
	for _, deployed := range record.Components {
		if !slices.ContainsFunc(components, func(c v1alpha1.ZarfComponent) bool { return c.Name == deployed.Name }) {
			kept = append(kept, deployed)
			continue
		}
		for _, release := range deployed.Releases {
			if err := uninstall(ctx, client, release); err != nil {
				return err
			}
		}
	}
	if record.Components = kept; len(kept) > 0 {
		return save(ctx, client, record)
	}
	return client.Delete(ctx, kube.RecordSecret(record.Name, record.NamespaceOverride).Path())
}
