package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"text/template"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"github.com/zarf-dev/zarf/src/pkg/value"
	"github.com/zarf-dev/zarf/src/pkg/variables"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// connect reads the ambient kubeconfig afresh, so a change of context moves
// the rest of a running apply to another cluster.
//
// Zarf takes a cluster to be up once it can list nodes and pods, so even a read needs those permissions.
func connect(ctx context.Context) (*kube.Client, error) {
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	client, err := kube.NewClient(config)
	if err != nil {
		return nil, err
	}
	for _, kind := range []string{"nodes", "pods"} {
		if _, err := client.List(ctx, "/api/v1/"+kind); err != nil {
			return nil, err
		}
	}
	return client, nil
}

// lookUp returns whatever record is in the Secret named for a package.
func lookUp(ctx context.Context, name, namespace string) (kube.Record, error) {
	client, err := connect(ctx)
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

	forceConflicts bool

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
		onDeploy := component.Actions.OnDeploy
		err := d.deployAndRecord(ctx, component)
		if err == nil {
			err = d.act(ctx, onDeploy.OnSuccess)
		}
		if err != nil {
			_ = d.act(ctx, onDeploy.OnFailure) // Zarf only logs it if this fails too
			return fmt.Errorf("component %s: %w", component.Name, err)
		}
	}
	return nil
}

// deployAndRecord saves the record before and after it deploys a component.
func (d *deployment) deployAndRecord(ctx context.Context, component v1alpha1.ZarfComponent) error {
	d.record.Generation = 1
	var former []kube.Release
	if component.RequiresCluster() {
		var err error
		d.client, err = connect(ctx)
		if err != nil {
			return err
		}
		if old, err := lookUp(ctx, d.record.Name, d.record.NamespaceOverride); err == nil {
			d.record.Generation = old.Generation + 1
			former = releasesOf(old, component.Name)
		}
	}
	d.record.Components = append(d.record.Components, kube.Component{
		Name: component.Name, Releases: former, Status: "Deploying", ObservedGeneration: d.record.Generation,
	})
	if err := d.save(ctx); err != nil {
		return err
	}

	releases, err := d.component(ctx, component)
	// A release that the component once had stays in the record.
	former = slices.DeleteFunc(former, func(old kube.Release) bool {
		return slices.ContainsFunc(releases, func(r kube.Release) bool { return r.Namespace == old.Namespace && r.Name == old.Name })
	})
	deployed := &d.record.Components[len(d.record.Components)-1]
	deployed.Releases, deployed.Status = slices.Concat(releases, former), status(err)
	return errors.Join(err, d.save(context.WithoutCancel(ctx)))
}

func (d *deployment) save(ctx context.Context) error {
	if d.client == nil {
		return nil
	}
	return save(ctx, d.client, d.record)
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
	if c.RequiresCluster() && !d.source.Metadata.YOLO {
		if _, err := d.client.Get(ctx, kube.New("Secret", "zarf", "zarf-state").Path()); err != nil {
			return nil, fmt.Errorf("cannot load Zarf's state: %w", err)
		}
	}
	if err := d.act(ctx, c.Actions.OnDeploy.Before); err != nil {
		return nil, err
	}
	var releases []kube.Release
	install := func(i installation, err error) error {
		if err != nil {
			return err
		}
		postRenderer := d.postRenderer(ctx, i.Namespace)
		i.postRenderer, i.forceConflicts = postRenderer, d.forceConflicts
		err = i.run(ctx)
		if err == nil {
			err = postRenderer.awaitCRDs()
		}
		i.Status = status(err)
		releases = append(releases, i.Release)
		return err
	}
	for _, chart := range c.Charts {
		if err := install(d.chart(c.Name, chart)); err != nil {
			return releases, err
		}
	}
	for _, manifest := range c.Manifests {
		if err := install(d.manifest(c.Name, manifest)); err != nil {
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
		script, err := d.script(action)
		if err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, "sh", "-ec", script)
		cmd.Env = cmd.Environ()
		for marker, variable := range d.variables.GetAllTemplates() {
			cmd.Env = append(cmd.Env, strings.Trim(marker, "#")+"="+variable.Value)
		}
		out, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Errorf("action failed: %w: %s", err, out)
		}
		for _, v := range action.SetVariables {
			d.variables.SetVariable(v.Name, strings.TrimSpace(string(out)), v.Sensitive, v.AutoIndent, v.Type)
		}
	}
	return nil
}

// script returns an action's command. Of all that Zarf gives to a template, it knows only the values.
func (d *deployment) script(action v1alpha1.ZarfComponentAction) (string, error) {
	if !action.ShouldTemplate() {
		return action.Cmd, nil
	}
	t, err := template.New("action").Option("missingkey=error").Parse(action.Cmd)
	if err != nil {
		return "", err
	}
	var script strings.Builder
	err = t.Execute(&script, struct{ Values value.Values }{d.values})
	return script.String(), err
}

// remove uninstalls components of a package, whoever else lists their
// releases, and deletes its record once no component is left.
func remove(ctx context.Context, name, namespace string, components []v1alpha1.ZarfComponent) error {
	if len(components) == 0 {
		return errors.New("package to remove contains no components")
	}
	client, err := connect(ctx)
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
	removed := func(deployed kube.Component) bool {
		return slices.ContainsFunc(components, func(c v1alpha1.ZarfComponent) bool { return c.Name == deployed.Name })
	}
	var releases []kube.Release
	for _, deployed := range record.Components {
		if removed(deployed) {
			releases = append(releases, deployed.Releases...)
		}
	}
	if err := uninstall(releases); err != nil {
		return err
	}
	record.Components = slices.DeleteFunc(record.Components, removed)
	if len(record.Components) > 0 {
		return save(ctx, client, record)
	}
	return client.Delete(ctx, kube.RecordSecret(record.Name, record.NamespaceOverride).Path())
}
