package rollout

import (
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/manifest"
)

func TestEditorsOfAField(t *testing.T) {
	live, err := manifest.Parse(`
apiVersion: v1
kind: Pod
metadata:
  name: web
  managedFields:
    - {manager: zarf, fieldsV1: {"f:spec": {"f:hostname": {}}}}
    - {manager: kubectl-set, fieldsV1: {"f:spec": {"f:containers": {'k:{"name":"web"}': {"f:image": {}}}}}}
    - {manager: kubectl-edit, fieldsV1: {"f:spec": {"f:nodeSelector": {}, "f:ports": {'k:{"port":80}': {"f:targetPort": {}}}}}}
`)
	if err != nil {
		t.Fatal(err)
	}
	inItem := func(list, item, key string) manifest.Path {
		return append(manifest.PathOf("spec", list), manifest.Step{Name: item, Item: true}, manifest.Step{Name: key})
	}
	for _, test := range []struct {
		path manifest.Path
		want string
	}{
		{manifest.PathOf("spec", "hostname"), ""},
		{manifest.PathOf("spec", "nodeSelector", "zone"), "kubectl-edit"},
		{inItem("containers", "web", "image"), "kubectl-set"},
		{inItem("containers", "web", "args"), ""},
		{inItem("containers", "sidecar", "image"), ""},
		{inItem("ports", "http", "targetPort"), "kubectl-edit"},
	} {
		o := Object{Today: live[0]}
		if got := strings.Join(o.EditorsOf(test.path), ","); got != test.want {
			t.Errorf("%s: got %q, want %q", test.path, got, test.want)
		}
	}
}
