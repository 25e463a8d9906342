package kube

import (
	"encoding/base64"
	"encoding/json"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
)

// Records is the collection of Zarf's package Secrets.
const Records = "/api/v1/namespaces/zarf/secrets?labelSelector=package-deploy-info"

// A Record is what Zarf keeps about a deployed package.
type Record struct {
	Name              string               `json:"name"`
	Package           v1alpha1.ZarfPackage `json:"data"`
	CLIVersion        string               `json:"cliVersion"`
	Generation        int                  `json:"generation"`
	Components        []Component          `json:"deployedComponents"`
	NamespaceOverride string               `json:"namespaceOverride,omitempty"`
}

// A Component is a deployed part of a package.
type Component struct {
	Name               string    `json:"name"`
	Releases           []Release `json:"installedCharts"`
	Status             string    `json:"status"`
	ObservedGeneration int       `json:"observedGeneration"`
}

// A Release is a Helm release that a component installed.
type Release struct {
	Namespace string `json:"namespace"`
	Name      string `json:"chartName"`
	Status    string `json:"status"`
}

// RecordSecret returns the empty Secret in which Zarf records a package.
func RecordSecret(name, namespaceOverride string) Object {
	o := New("Secret", "zarf", "zarf-package-"+name)
	if namespaceOverride != "" {
		o.Metadata.Name += "-override-" + namespaceOverride
	}
	o.Metadata.Labels = map[string]string{"app.kubernetes.io/managed-by": "zarf", "package-deploy-info": name}
	return o
}

// Secret returns the Secret that holds r.
func (r Record) Secret() (Object, error) {
	data, err := json.Marshal(r)
	o := RecordSecret(r.Name, r.NamespaceOverride)
	o.Data = map[string]string{"data": base64.StdEncoding.EncodeToString(data)}
	return o, err
}

// Record decodes the record that the Secret o holds.
func (o Object) Record() (Record, error) {
	var r Record
	data, err := base64.StdEncoding.DecodeString(o.Data["data"])
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}
