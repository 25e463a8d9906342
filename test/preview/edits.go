package main

import (
	"fmt"
	"maps"
	"slices"
)

// These values are only ever set by hand, so a snapshot shows whether such an edit was undone.
const (
	handImage    = "example.com/by-hand:1"
	handReplicas = 7
)

// handEdits returns commands that change what the case has deployed, as an operator would.
func (c *testCase) handEdits(d dice) []string {
	namespace := c.before.namespace()
	each := func(kind, command string) string {
		return fmt.Sprintf("kubectl get %s -n %s -o name | xargs -r -I{} kubectl -n %[2]s %[3]s", kind, namespace, command)
	}
	var edits []string
	for _, edit := range []string{
		each("deployment", fmt.Sprint("scale {} --replicas=", handReplicas)),
		each("deployment,statefulset", "set image {} web="+handImage),
		each("deployment,configmap", "annotate {} example.com/note=seen"),
		each("pvc", "annotate {} --overwrite helm.sh/resource-policy=keep"),
		each("pvc", "annotate {} helm.sh/resource-policy-"),
		each("service,statefulset", "delete {}"),
	} {
		if d.chance(7) {
			edits = append(edits, edit)
		}
	}

	if c.before.pkg.hasCRD && d.chance(40) {
		database := fmt.Sprintf("{apiVersion: %s.example.com/v1, kind: Database, metadata: {name: by-hand}}", c.name)
		edits = append(edits, fmt.Sprintf("echo '---\n%s' | kubectl create -n %s -f -", database, namespace))
	}
	if c.after == nil {
		return edits
	}
	// Someone may have made an object that the second version brings.
	existing := c.before.pkg.partNames("settings")
	for _, name := range c.after.pkg.partNames("settings") {
		if !slices.Contains(existing, name) && d.chance(25) {
			edits = append(edits, fmt.Sprintf("kubectl create configmap %s -n %s", name, namespace))
		}
	}
	return edits
}

func (s *source) partNames(template string) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(s.charts)) {
		for _, p := range s.charts[name].parts {
			if p.Template == template {
				names = append(names, p.Name)
			}
		}
	}
	return names
}
