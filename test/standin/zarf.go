package main

import (
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"github.com/zarf-dev/zarf/src/pkg/value"
	"github.com/zarf-dev/zarf/src/pkg/variables"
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
	source *source
	record kube.Record
	client *kube.Client // nil, and nothing is recorded, until a component needs a cluster

	variables *variables.VariableConfig
	values    value.Values
	overrides map[[2]string]value.Values // by component and chart
}

// overrideNamespace moves every chart and manifest to the record's namespace override, if there is one.
func (d *deployment) overrideNamespace() error {
	if d.record.NamespaceOverride == "" {
		return nil
	}
	namespaces := map[string]bool{}
	move := func(namespace *string) {
		namespaces[*namespace] = true
		*namespace = d.record.NamespaceOverride
	}
	for _, c := range d.record.Package.Components {
		for i := range c.Charts {
			move(&c.Charts[i].Namespace)
		}
		for i := range c.Manifests {
			move(&c.Manifests[i].Namespace)
		}
	}
	if len(namespaces) > 1 || !d.source.AllowsNamespaceOverride() || d.source.Kind != v1alpha1.ZarfPackageConfig {
		return errors.New("cannot override namespace")
	}
	return nil
}

func (d *deployment) run(ctx context.Context) error {
	for _, component := range d.record.Package.Components {
		d.record.Generation = 1
		deployed := kube.Component{Name: component.Name}
		if component.RequiresCluster() {
			var err error
			d.client, err = connect()
			if err != nil {
				return err
			}
			if old, err := lookUp(ctx, d.record.Name, d.record.NamespaceOverride); err == nil {
				d.record.Generation = old.Generation + 1
				deployed.Releases = releasesOf(old, component.Name)
			}
		}
		releases, err := d.component(ctx, component)
		// A release that the component once had stays in the record.
		former := slices.DeleteFunc(deployed.Releases, func(old kube.Release) bool {
			return slices.ContainsFunc(releases, func(r kube.Release) bool { return r.Namespace == old.Namespace && r.Name == old.Name })
		})
		deployed.Releases = slices.Concat(releases, former)
		deployed.Status, deployed.ObservedGeneration = status(err), d.record.Generation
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

func releasesOf(record kube.Record, component string) []kube.Release {
	for _, c := range record.Components {
		if c.Name == component {
			return c.Releases
		}
	}
	return nil
}

func (d *deployment) component(ctx context.Context, c v1alpha1.ZarfComponent) ([]kube.Release, error) {
	if err := d.act(ctx, c.Actions.OnDeploy.Before); err != nil {
		return nil, err
	}
	var releases []kube.Release
	release := func(namespace, name string, config map[string]any, render renderer) error {
		r := kube.Release{Namespace: cmp.Or(namespace, "default"), Name: name}
		err := install(ctx, d.client, r, d.record.Name, config, render)
		r.Status = status(err)
		releases = append(releases, r)
		return err
	}
	for _, chart := range c.Charts {
		config, err := d.config(c.Name, chart)
		if err == nil {
			err = release(chart.Namespace, cmp.Or(chart.ReleaseName, chart.Name), config, d.chart(c.Name, chart))
		}
		if err != nil {
			return releases, err
		}
	}
	for _, manifest := range c.Manifests {
		sum := sha1.Sum(fmt.Appendf(nil, "raw-%s-%s-%s", d.record.Name, c.Name, manifest.Name))
		if err := release(manifest.Namespace, fmt.Sprintf("zarf-%x", sum), nil, d.manifest(c.Name, manifest)); err != nil {
			return releases, err
		}
	}
	return releases, d.act(ctx, c.Actions.OnDeploy.After)
}

func status(err error) string {
	if err != nil {
		return "Failed"
	}
	return "Succeeded"
}

func (d *deployment) act(ctx context.Context, actions []v1alpha1.ZarfComponentAction) error {
	for _, action := range actions {
		out, err := exec.CommandContext(ctx, "sh", "-ec", action.Cmd).CombinedOutput()
		if err != nil {
			return fmt.Errorf("action failed: %w: %s", err, out)
		}
		for _, v := range action.SetVariables {
			d.variables.SetVariable(v.Name, strings.TrimSpace(string(out)), v.Sensitive, v.AutoIndent, v.Type)
		}
	}
	return nil
}

// remove uninstalls components of a package, whoever else lists their
// releases, and deletes its record once no component is left.
func remove(ctx context.Context, name, namespace string, components []v1alpha1.ZarfComponent) error {
	if len(components) == 0 {
		return errors.New("package to remove contains no components")
	}
	client, err := connect()
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(components, v1alpha1.ZarfComponent.RequiresCluster) {
		// Zarf then makes up a record without the namespace override, and deletes that.
		_ = client.Delete(ctx, kube.RecordSecret(name, "").Path()) // it only warns if this fails
		return nil
	}
	record, err := lookUp(ctx, name, namespace)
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
	record.Components = kept
	if len(kept) > 0 {
		return save(ctx, client, record)
	}
	return client.Delete(ctx, kube.RecordSecret(record.Name, record.NamespaceOverride).Path())
}
