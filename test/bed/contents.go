package bed

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// AddRecord puts the Secret testdata/records/NAME.json into the cluster. It
// installs none of the releases that the record lists.
func (c *Cluster) AddRecord(ctx context.Context, name string) error {
	text, err := os.ReadFile(Data("records", name+".json"))
	if err != nil {
		return err
	}
	var secret kube.Object
	if err := json.Unmarshal(text, &secret); err != nil {
		return err
	}
	return c.Apply(ctx, secret)
}

// Summary describes all that is deployed, one thing a line and in the words of
// the recordings' cluster.txt files:
//
//	secret zarf-package-podinfo name=podinfo v=1.0.0 gen=1 ns= chart:Succeeded[podinfo/podinfo]
//	helm podinfo/podinfo.v1:deployed
//	cm podinfo/podinfo-chart@1.0.0(pkg=podinfo,rel=podinfo)
func (c *Cluster) Summary(ctx context.Context) (string, error) {
	var summary strings.Builder
	for _, kind := range []struct {
		path     string
		describe func(kube.Object) string
	}{
		{kube.Records, describeRecord},
		{"/api/v1/secrets?labelSelector=owner%3Dhelm,status!%3Dsuperseded", describeRelease},
		{"/api/v1/configmaps?labelSelector=zarf.dev/package", describeConfigMap},
	} {
		objects, err := c.List(ctx, kind.path)
		if err != nil {
			return "", err
		}
		lines := make([]string, len(objects))
		for i, o := range objects {
			lines[i] = longRelease.ReplaceAllString(kind.describe(o), "$1") + "\n"
		}
		slices.Sort(lines)
		summary.WriteString(strings.Join(lines, ""))
	}
	return summary.String(), nil
}

// longRelease matches the name that Zarf gives the release of raw manifests.
var longRelease = regexp.MustCompile(`(zarf-[0-9a-f]{6})[0-9a-f]{34}`)

func describeRecord(o kube.Object) string {
	r, err := o.Record()
	if err != nil {
		return "secret " + o.Metadata.Name + " undecoded"
	}
	words := []string{fmt.Sprintf("secret %s name=%s v=%s gen=%d ns=%s",
		o.Metadata.Name, r.Name, r.Package.Metadata.Version, r.Generation, r.NamespaceOverride)}
	for _, component := range r.Components {
		releases := make([]string, len(component.Releases))
		for i, release := range component.Releases {
			releases[i] = release.Namespace + "/" + release.Name
		}
		words = append(words, fmt.Sprintf("%s:%s[%s]", component.Name, component.Status, strings.Join(releases, ",")))
	}
	return strings.Join(words, " ")
}

func describeRelease(o kube.Object) string {
	labels := o.Metadata.Labels
	return fmt.Sprintf("helm %s/%s.v%s:%s", o.Metadata.Namespace, labels["name"], labels["version"], labels["status"])
}

func describeConfigMap(o kube.Object) string {
	m := o.Metadata
	return fmt.Sprintf("cm %s/%s@%s(pkg=%s,rel=%s)",
		m.Namespace, m.Name, o.Data["version"], m.Labels["zarf.dev/package"], m.Annotations["meta.helm.sh/release-name"])
}
