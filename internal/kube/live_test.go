package kube

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/test/bed"
)

// A site is a real cluster. The test writes to it with the bed's client, and asks it with the one under test.
// test/zarfparity holds the dry run to what Helm really does.
type site struct {
	*testing.T
	cluster *bed.Cluster
	client  *Client
}

func TestLiveServer(t *testing.T) {
	cluster, err := bed.StartCluster(t.Context())
	succeed(t, err)
	defer cluster.Close()
	for _, part := range []struct {
		name string
		test func(site)
	}{
		{"API", testAPI},
		{"Find", testFind},
		{"answers", testAnswers},
		{"permissions", testPermissions},
	} {
		t.Run(part.name, func(t *testing.T) { part.test(site{t, cluster, open(t, cluster.Kubeconfig, 0)}) })
	}
}

// object parses YAML, and finds where the server keeps it. An object without a namespace is in "default".
func (s site) object(text string) (manifest.Object, fact.Ref) {
	s.Helper()
	objects, err := manifest.Parse(text)
	succeed(s.T, err)
	object := objects[0]
	ref := fact.Ref{Namespace: cmp.Or(object.Key().Namespace, "default"), Name: object.Key().Name}
	s.await("the kind is served", func() bool {
		resources := s.client.API(s.Context()).Resources
		at := slices.IndexFunc(resources, func(r fact.Resource) bool {
			return r.APIVersion == object.APIVersion() && r.Kind == object.Kind().Name
		})
		if at >= 0 {
			ref.Resource = resources[at]
		}
		return at >= 0
	})
	return object, ref
}

func (s site) await(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

// write makes an object by server-side apply, as Zarf.
func (s site) write(text string) {
	s.Helper()
	_, ref := s.object(text)
	_, err := s.cluster.Do(s.Context(), http.MethodPatch, pathOf(ref), []byte(text))
	succeed(s.T, err)
}

// create makes an object by a plain write, as the given manager.
func (s site) create(manager, text string) {
	s.Helper()
	object, ref := s.object(text)
	body, err := json.Marshal(object)
	succeed(s.T, err)
	ref.Name = ""
	_, err = s.cluster.Do(s.Context(), http.MethodPost, pathOf(ref)+"?fieldManager="+manager, body)
	succeed(s.T, err)
}

// dryRun returns the question for an object whose stored form is its live one.
func (s site) dryRun(text string, serverSide bool) fact.DryRun {
	s.Helper()
	object, ref := s.object(text)
	run := fact.DryRun{Ref: ref, Release: fact.NewRelease("", "shop"), Object: object, ServerSide: serverSide}
	if live := s.client.Find(s.Context(), []fact.Ref{ref})[0].Objects; len(live) > 0 {
		run.Live = live[0]
		stored, metadata := withOwnMetadata(live[0])
		clear(metadata)
		metadata["name"] = ref.Name
		delete(stored, "status")
		run.Stored = stored
	}
	return run
}

func (s site) ask(run fact.DryRun) fact.Answer {
	return s.client.DryRun(s.Context(), []fact.DryRun{run})[0]
}

// versions returns the resourceVersion of every object of the kinds that the runs name.
func (s site) versions(runs []fact.DryRun) map[manifest.Key]string {
	s.Helper()
	versions := map[manifest.Key]string{}
	for _, run := range runs {
		found := s.client.Find(s.Context(), []fact.Ref{{Resource: run.Ref.Resource}})[0]
		if found.Problem != "" {
			s.Fatal(found.Problem)
		}
		for _, object := range found.Objects {
			versions[object.Key()] = object.Text("metadata", "resourceVersion")
		}
	}
	return versions
}

func testAPI(s site) {
	s.write(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.metrics.example.com},
  spec: {group: metrics.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 1, service: {namespace: default, name: none}}}`)
	var api fact.API
	s.await("the group without a server is unlisted", func() bool {
		api = s.client.API(s.Context())
		return slices.Contains(api.Unlisted, "metrics.example.com/v1")
	})
	if api.Version.Major != "1" || !strings.HasPrefix(api.Version.GitVersion, "v1."+api.Version.Minor) {
		s.Errorf("the version is %+v", api.Version)
	}
	got := slices.DeleteFunc(api.Resources, func(r fact.Resource) bool { return r.Kind != "Node" && r.Kind != "HorizontalPodAutoscaler" })
	want := []fact.Resource{
		{APIVersion: "v1", Kind: "Node", Plural: "nodes"},
		{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler", Plural: "horizontalpodautoscalers", Namespaced: true},
		{APIVersion: "autoscaling/v1", Kind: "HorizontalPodAutoscaler", Plural: "horizontalpodautoscalers", Namespaced: true},
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		s.Error(diff)
	}
}

func testFind(s site) {
	s.write(`{apiVersion: v1, kind: Namespace, metadata: {name: many}}`)
	for i := range pageSize + 1 {
		body := fmt.Appendf(nil, `{"metadata":{"name":"map-%d"}}`, i)
		_, err := s.cluster.Do(s.Context(), http.MethodPost, "/api/v1/namespaces/many/configmaps", body)
		succeed(s.T, err)
	}
	_, role := s.object(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "system:node", namespace: ignored}}`)
	unserved := fact.Resource{APIVersion: "none.example.com/v1", Kind: "Nothing", Plural: "nothings"}
	for ref, want := range map[fact.Ref]int{
		{Resource: configMaps, Namespace: "many"}:                pageSize + 1,
		{Resource: configMaps, Namespace: "many", Name: "map-7"}: 1,
		{Resource: configMaps, Namespace: "many", Name: "a b?c"}: 0,
		{Resource: configMaps, Namespace: "none"}:                0,
		{Resource: unserved}:                                     0,
		{Resource: unserved, Name: "a"}:                          0,
		role:                                                     1,
	} {
		found := s.client.Find(s.Context(), []fact.Ref{ref})[0]
		if len(found.Objects) != want || found.Problem != "" {
			s.Errorf("%+v: %d objects, and the problem %q", ref, len(found.Objects), found.Problem)
		}
		for _, object := range found.Objects {
			if object.APIVersion() != ref.Resource.APIVersion || object.Kind().Name != ref.Resource.Kind {
				s.Fatalf("%+v gave %v", ref, object)
			}
		}
	}
}

func configMap(name, rest string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, %s}`, name, rest)
}

func deployment(name, app, spec string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {%s, selector: {matchLabels: {app: %s}},
  template: {metadata: {labels: {app: %[3]s}}, spec: {containers: [{name: web, image: web}]}}}}`, name, spec, app)
}

func widgets(version string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: ` + version + `, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, maximum: 9}}}}}}}]}}`
}

func widget(spec string) string {
	return `{apiVersion: example.com/v1, kind: Widget, metadata: {name: new}, spec: {` + spec + `}}`
}

// addAdmission refuses the ConfigMaps named by-policy, by-webhook, and by-no-one.
func (s site) addAdmission() {
	s.write(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: names}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]},
  validations: [{expression: "object.metadata.name != 'by-policy'"}]}}`)
	s.write(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: names},
  spec: {policyName: names, validationActions: [Deny]}}`)

	// Its denial has the status of a missing object.
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		review, _ := manifest.FromJSON(body)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":%q,"status":{"code":404}}}`, review.Text("request", "uid"))
	}))
	s.Cleanup(webhook.Close)
	gone := httptest.NewTLSServer(nil)
	gone.Close()
	ca := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw}))
	for name, url := range map[string]string{"by-webhook": webhook.URL, "by-no-one": gone.URL} {
		s.write(fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: %s}, webhooks: [{
  name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %q},
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}],
  matchConditions: [{name: name, expression: "object.metadata.name == '%[1]s'"}]}]}`, name, url, ca))
	}
	for _, name := range []string{"by-policy", "by-webhook", "by-no-one"} {
		run := s.dryRun(configMap(name, ""), true)
		s.await(name+" is refused", func() bool { return s.ask(run).Kind != fact.Accepted })
	}
}

func testAnswers(s site) {
	s.write(configMap("old", "data: {a: b}"))
	s.write(deployment("web", "web", "replicas: 1"))
	s.create("kubectl", deployment("by-hand", "web", "replicas: 3"))
	s.write(widgets("v1"))
	s.write(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {services: 0}}}`)
	_, err := s.cluster.Do(s.Context(), http.MethodPatch, "/api/v1/namespaces/default/resourcequotas/full/status",
		[]byte(`{apiVersion: v1, kind: ResourceQuota, status: {hard: {services: 0}, used: {services: 0}}}`))
	succeed(s.T, err)
	s.addAdmission()

	tests := []struct {
		name, object           string
		serverSide, clientSide fact.AnswerKind
		field                  string
	}{
		{"a new object", configMap("new", "data: {a: b}"), fact.Accepted, fact.Accepted, ""},
		{"a changed object", configMap("old", "data: {a: c}"), fact.Accepted, fact.Accepted, ""},
		{"a new custom resource", widget("size: 1"), fact.Accepted, fact.Accepted, ""},
		{"a selector", deployment("web", "other", "replicas: 1"), fact.Invalid, fact.Invalid, "spec.selector"},
		{"a stored version", widgets("v2"), fact.Invalid, fact.Invalid, "status.storedVersions[0]"},
		{"a value out of range", widget("size: 10"), fact.Invalid, fact.Invalid, "spec.size"},
		{"a wrong type in a new object", configMap("new", "data: {a: false}"), fact.Malformed, fact.Malformed, "data"},
		{"a wrong type in a change", configMap("old", "data: {a: false, b: hunter2}"), fact.Malformed, fact.Malformed, "data"},
		{"a wrong type in a custom resource", widget("size: big"), fact.Malformed, fact.Malformed, "spec.size"},
		{"an unknown field", configMap("old", "datum: {a: b}"), fact.Malformed, fact.Accepted, "datum"},
		{"text that is not base64", configMap("old", "binaryData: {b: '!'}"), fact.Malformed, fact.Malformed, ""},
		{"another manager's field", deployment("by-hand", "web", "replicas: 1"), fact.Conflict, fact.Accepted, "spec.replicas"},
		{"a policy", configMap("by-policy", ""), fact.Denied, fact.Denied, ""},
		{"a webhook", configMap("by-webhook", ""), fact.Denied, fact.Denied, ""},
		{"a quota", `{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}`, fact.Denied, fact.Denied, ""},
		{"a webhook that is down", configMap("by-no-one", ""), fact.WebhookDown, fact.WebhookDown, ""},
		{"no namespace", configMap("new, namespace: none", ""), fact.NoNamespace, fact.NoNamespace, ""},
	}
	var runs []fact.DryRun
	for _, test := range tests {
		runs = append(runs, s.dryRun(test.object, true), s.dryRun(test.object, false))
	}
	before := s.versions(runs)
	answers := s.client.DryRun(s.Context(), runs)

	for i, test := range tests {
		for j, want := range []fact.AnswerKind{test.serverSide, test.clientSide} {
			got := answers[2*i+j]
			switch {
			case got.Kind != want:
				s.Errorf("%s: got kind %d and not %d: %s", test.name, got.Kind, want, got.Message)
			case want == fact.Accepted && got.Result.Annotation("meta.helm.sh/release-name") != "shop":
				s.Errorf("%s: the result is %v", test.name, got.Result)
			case want != fact.Accepted && !strings.HasPrefix(strings.Join(got.Fields, " "), test.field):
				s.Errorf("%s: the fields are %q in %s", test.name, got.Fields, got.Message)
			case want == fact.Conflict && !slices.Equal(got.Managers, []string{"kubectl"}):
				s.Errorf("%s: the managers are %q", test.name, got.Managers)
			case strings.Contains(got.Message, "hunter2"):
				s.Errorf("%s: the message quotes a sound field: %s", test.name, got.Message)
			}
		}
	}

	forced := s.dryRun(deployment("by-hand", "web", "replicas: 1"), true)
	forced.ForceConflicts = true
	if got := s.ask(forced); got.Result.At("spec", "replicas") != int64(1) {
		s.Errorf("a forced conflict gives %+v", got)
	}
	if diff := gocmp.Diff(before, s.versions(runs)); diff != "" {
		s.Errorf("the dry runs changed objects:\n%s", diff)
	}
}

func testPermissions(s site) {
	s.write(configMap("patchable", ""))
	s.write(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: some},
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [patch]}, {apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [create, patch]}]}`)
	s.write(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: some},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: some}, subjects: [{kind: User, name: limited}]}`)
	kubeconfig := filepath.Join(s.TempDir(), "kubeconfig")
	succeed(s.T, s.cluster.AddContext(kubeconfig, "limited", bed.Limited))
	limited := site{s.T, s.cluster, open(s.T, kubeconfig, 0)}
	patchable := s.dryRun(configMap("patchable", "data: {a: b}"), true)
	s.await("the role holds", func() bool { return limited.ask(patchable).Kind == fact.Accepted })

	for _, object := range []string{
		deployment("new", "web", "replicas: 1"),
		configMap("new", ""),
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: more}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`,
	} {
		for _, serverSide := range []bool{true, false} {
			if got := limited.ask(s.dryRun(object, serverSide)); got.Kind != fact.NotAuthorized {
				s.Errorf("%s: got %+v", object, got)
			}
		}
	}
	found := limited.client.Find(s.Context(), []fact.Ref{patchable.Ref})[0]
	if !found.Forbidden || found.Problem != "no permission to get configmaps in namespace default" {
		s.Errorf("got %+v", found)
	}
	if state := limited.client.ZarfState(s.Context()); !state.Forbidden || state.Exists {
		s.Errorf("got %+v", state)
	}
	if state := s.client.ZarfState(s.Context()); !state.Exists || state.Agent {
		s.Errorf("got %+v", state)
	}
}
