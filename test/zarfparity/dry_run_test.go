package zarfparity

import (
	"cmp"
	"fmt"
	"log/slog"
	"os/exec"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	helmkube "helm.sh/helm/v4/pkg/kube"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/kube"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/zarf"
	"github.com/tapguard/tapguard/test/bed"
)

// An upgrade changes the one object of a release. NAME stands for its name.
type upgrade struct {
	name          string
	before, after string
	edit          string // kubectl's arguments, for an edit by hand between the two
}

// A method is how the install and the upgrade are applied.
type method struct {
	name                             string
	wasServerSide, serverSide, force bool
}

var methods = []method{
	{name: "client-side"},
	{name: "server-side", wasServerSide: true, serverSide: true},
	{name: "forced", wasServerSide: true, serverSide: true, force: true},
	{name: "to server-side", serverSide: true},
	{name: "forced to server-side", serverSide: true, force: true},
}

func object(apiVersion, kind, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: NAME}\n%s\n", apiVersion, kind, rest)
}

func workload(kind, spec, container string) string {
	return object("apps/v1", kind, "spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}},\n"+
		"  spec: {containers: [{name: a, image: a, "+container+"}]}}, "+spec+"}")
}

func configMap(rest string) string { return object("v1", "ConfigMap", rest) }

func widget(spec string) string { return object("example.com/v1", "Widget", "spec: {"+spec+"}") }

const widgets = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {
  group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, x-kubernetes-validations: [{rule: "!has(self.a) || !has(self.b)"}],
  properties: {a: {type: integer}, b: {type: integer}, c: {type: integer}}}}}}}]}}`

var upgrades = []upgrade{
	{name: "a key is changed, added and dropped", before: configMap("data: {a: a, b: b}"), after: configMap("data: {a: z, c: c}")},
	{name: "an immutable object", before: configMap("immutable: true\ndata: {a: a}"), after: configMap("immutable: true\ndata: {a: b}")},
	{name: "a wrong type", before: configMap("data: {a: a}"), after: configMap("data: {a: false}")},
	{name: "an unknown field", before: configMap("data: {a: a}"), after: configMap("datum: {a: a}")},
	{name: "an empty label", before: configMap(""), after: strings.Replace(configMap(""), "NAME", "NAME, labels: {a: null, b: b}", 1)},
	{name: "a key added by hand", before: configMap("data: {a: a}"), after: configMap("data: {a: b}"), edit: `patch configmap NAME -p {"data":{"mine":"x"}}`},
	{name: "an object deleted by hand", before: configMap("data: {a: a}"), after: configMap("data: {a: b}"), edit: "delete configmap NAME"},
	{
		name: "replicas scaled by hand", edit: "scale deployment NAME --replicas=5",
		before: workload("Deployment", "replicas: 1", ""), after: workload("Deployment", "replicas: 1", "args: [new]"),
	},
	{
		name: "replicas left to an autoscaler", edit: "scale deployment NAME --replicas=5",
		before: workload("Deployment", "replicas: 1", ""), after: workload("Deployment", "", "args: [new]"),
	},
	{
		name:   "one kind of probe for another",
		before: workload("Deployment", "", "livenessProbe: {httpGet: {port: 80}}"),
		after:  workload("Deployment", "", "livenessProbe: {tcpSocket: {port: 80}}"),
	},
	{
		name: "a variable's value comes from elsewhere", edit: "set env deployment/NAME MINE=x",
		before: workload("Deployment", "", "env: [{name: A, value: a}, {name: B, value: b}], ports: [{containerPort: 80}]"),
		after:  workload("Deployment", "", "env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: a}}}], ports: [{containerPort: 81}]"),
	},
	{name: "a default is in the way", before: workload("Deployment", "", ""), after: workload("Deployment", "strategy: {type: Recreate}", "")},
	{name: "a default stays in the way", before: workload("StatefulSet", "", ""), after: workload("StatefulSet", "updateStrategy: {type: OnDelete}", "")},
	{name: "an immutable field", before: workload("StatefulSet", "serviceName: a", ""), after: workload("StatefulSet", "serviceName: b", "")},
	{
		name:   "a service becomes headless",
		before: object("v1", "Service", "spec: {ports: [{port: 80}]}"), after: object("v1", "Service", "spec: {clusterIP: None, ports: [{port: 80}]}"),
	},
	{name: "one field of a custom resource for another", before: widget("a: 1"), after: widget("b: 1")},
	{name: "a custom resource edited by hand", before: widget("a: 1"), after: widget("a: 1, c: 1"), edit: `patch widget NAME --type=merge -p {"spec":{"a":2}}`},
}

// A helmSite is a real cluster, with Helm set up as Zarf sets it up.
type helmSite struct {
	*testing.T
	kubeconfig, cache string
	client            *kube.Client
	resources         []fact.Resource
}

func (s helmSite) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s helmSite) kubectl(stdin string, args ...string) {
	s.Helper()
	program, err := bed.Program("kubectl")
	s.check(err)
	cmd := exec.Command(program, append(args, "--kubeconfig="+s.kubeconfig, "--cache-dir="+s.cache)...)
	cmd.Stdin = strings.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("kubectl %s: %v\n%s", args, err, out)
	}
}

func (s helmSite) live(ref fact.Ref) manifest.Object {
	s.Helper()
	found := s.client.Find(s.Context(), []fact.Ref{ref})[0]
	if found.Problem != "" {
		s.Fatal(found.Problem)
	}
	return append(found.Objects, nil)[0]
}

func (s helmSite) parse(text string) manifest.Object {
	s.Helper()
	objects, err := manifest.Parse(text)
	s.check(err)
	return objects[0]
}

func chartOf(text string) *chart.Chart {
	return &chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: chart.APIVersionV2, Name: "a", Version: "1.0.0"},
		Templates: []*common.File{{Name: "templates/a.yaml", Data: []byte(text)}},
	}
}

// compare installs a release, makes the dry run of its upgrade, and then has Helm upgrade it. It reports whether that failed.
func (s helmSite) compare(name string, u upgrade, m method) (failed bool) {
	named := strings.NewReplacer("NAME", name).Replace
	before, after := named(u.before), named(u.after)
	helm := action.NewConfiguration()
	helm.SetLogger(slog.DiscardHandler)
	s.check(helm.Init(&genericclioptions.ConfigFlags{KubeConfig: &s.kubeconfig, CacheDir: &s.cache}, "default", "memory"))

	install := action.NewInstall(helm)
	install.ReleaseName, install.Namespace, install.ServerSideApply = name, "default", m.wasServerSide
	install.WaitStrategy, install.DisableOpenAPIValidation = helmkube.HookOnlyStrategy, true
	_, err := install.Run(chartOf(before), nil)
	s.check(err)
	if u.edit != "" {
		s.kubectl("", strings.Fields(named(u.edit))...)
	}

	run := fact.DryRun{
		Release: fact.NewRelease("", name), Object: s.parse(after), Stored: s.parse(before),
		ServerSide: m.serverSide, FromClientSide: !m.wasServerSide, ForceConflicts: m.force,
	}
	at := slices.IndexFunc(s.resources, func(r fact.Resource) bool { return manifest.KindOf(r.APIVersion, r.Kind) == run.Object.Kind() })
	run.Ref = fact.Ref{Resource: s.resources[at], Namespace: "default", Name: name}
	run.Live = s.live(run.Ref)
	answer := s.client.DryRun(s.Context(), []fact.DryRun{run})[0]
	if diff := gocmp.Diff(run.Live, s.live(run.Ref)); diff != "" {
		s.Errorf("the dry run changed the object:\n%s", diff)
	}

	upgrade := action.NewUpgrade(helm)
	upgrade.Namespace, upgrade.ServerSideApply, upgrade.ForceConflicts = "default", fmt.Sprint(m.serverSide), m.force
	upgrade.WaitStrategy, upgrade.DisableOpenAPIValidation = helmkube.HookOnlyStrategy, true
	_, err = upgrade.Run(name, chartOf(after), nil)
	if answer.Kind == fact.Unanswered || (answer.Kind == fact.Accepted) != (err == nil) {
		s.Fatalf("the dry run says %q, and Helm says %v", cmp.Or(answer.Message, "yes"), err)
	}
	if diff := gocmp.Diff(withoutBookkeeping(s.live(run.Ref)), withoutBookkeeping(answer.Result)); err == nil && diff != "" {
		s.Errorf("the object (-Helm's +the dry run's):\n%s", diff)
	}
	return err != nil
}

func withoutBookkeeping(object manifest.Object) manifest.Object {
	metadata, _ := object["metadata"].(map[string]any)
	for _, key := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"} {
		delete(metadata, key)
	}
	return object
}

// Under each apply method, the dry run must accept just what Helm then applies, and give the same object.
func TestDryRunForetellsHelm(t *testing.T) {
	helmkube.ManagedFieldsManager = "zarf"
	s := helmSite{T: t, cache: t.TempDir()}
	cluster, err := bed.StartCluster(t.Context())
	s.check(err)
	defer cluster.Close()
	s.kubeconfig = cluster.Kubeconfig
	server, err := zarf.Env{Getenv: func(name string) string { return map[string]string{"KUBECONFIG": s.kubeconfig}[name] }}.OpenCluster("")
	s.check(err)
	s.client = kube.New(server)
	s.kubectl(widgets, "create", "-f", "-")
	s.kubectl("", "wait", "--for=condition=Established", "crd/widgets.example.com")
	s.resources = s.client.API(t.Context()).Resources

	ran, failed := 0, 0
	for i, u := range upgrades {
		for j, m := range methods {
			t.Run(u.name+"/"+m.name, func(t *testing.T) {
				s.T = t
				ran++
				if s.compare(fmt.Sprintf("case-%d-%d", i, j), u, m) {
					failed++
				}
			})
		}
	}
	t.Logf("Helm failed in %d of %d upgrades", failed, ran)
}
