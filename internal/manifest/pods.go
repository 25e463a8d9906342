package manifest

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// podTemplates has the place of the pod in each kind that makes pods.
var podTemplates = map[Kind][]string{
	{"", "Pod"}:                   {},
	{"", "ReplicationController"}: {"spec", "template"},
	{"apps", "Deployment"}:        {"spec", "template"},
	{"apps", "StatefulSet"}:       {"spec", "template"},
	{"apps", "DaemonSet"}:         {"spec", "template"},
	{"apps", "ReplicaSet"}:        {"spec", "template"},
	{"batch", "Job"}:              {"spec", "template"},
	{"batch", "CronJob"}:          {"spec", "jobTemplate", "spec", "template"},
}

// Pod returns the pod that an object is or makes, or nil.
func (o Object) Pod() Object {
	path, makesPods := podTemplates[o.Kind()]
	if !makesPods {
		return nil
	}
	pod, _ := o.At(path...).(map[string]any)
	return pod
}

// Containers returns the containers of the pod that an object is or makes, with its init containers.
func (o Object) Containers() []Object {
	pod := o.Pod()
	return append(pod.Items("spec", "initContainers"), pod.Items("spec", "containers")...)
}

// ImageFields yields the path and the image of each of the object's containers.
func (o Object) ImageFields() iter.Seq2[Path, string] {
	return func(yield func(Path, string) bool) {
		for _, list := range []string{"initContainers", "containers"} {
			at := PathOf(slices.Concat(podTemplates[o.Kind()], []string{"spec", list})...)
			for _, container := range o.Pod().Items("spec", list) {
				path := at.then(Step{Name: container.Text("name"), Item: true}).then(Step{Name: "image"})
				if image := container.Text("image"); image != "" && !yield(path, image) {
					return
				}
			}
		}
	}
}

// IsRestartedBy reports whether a change to a field makes the kind's controller replace its pods.
func (k Kind) IsRestartedBy(path Path) bool {
	rolls := k.Group == "apps" && (k.Name == "Deployment" || k.Name == "StatefulSet" || k.Name == "DaemonSet")
	return rolls && path.Overlaps(PathOf("spec", "template"))
}

// IsImage reports whether the path leads to the image of a container.
func (p Path) IsImage() bool {
	n := len(p)
	return n >= 3 && p[n-1].Name == "image" && p[n-2].Item && strings.HasSuffix(strings.ToLower(p[n-3].Name), "containers")
}

var versionLabel = regexp.MustCompile(`(^|[/._-])(chart|version)$`)

// IsVersionLabel reports whether the path leads to a label such as helm.sh/chart or app.kubernetes.io/version.
func (p Path) IsVersionLabel() bool {
	n := len(p)
	return n >= 3 && p[n-3].Name == "metadata" && p[n-2].Name == "labels" && versionLabel.MatchString(p[n-1].Name)
}
