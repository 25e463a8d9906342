package bed

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/tapguard/tapguard/test/bed/kube"
)

const crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// A Release is what the tests need of a Helm release.
type Release struct {
	Name, Namespace string
	Manifest        string
	Values          json.RawMessage `json:"config"`
}

func decodeRelease(secret kube.Object) (Release, error) {
	var release Release
	encoded := strings.NewReader(secret.Data["release"])
	text, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, encoded)))
	if err == nil {
		err = json.NewDecoder(text).Decode(&release)
	}
	return release, err
}

// Releases returns the revision of each release that is deployed.
func (c *Cluster) Releases(ctx context.Context) ([]Release, error) {
	secrets, err := c.List(ctx, "/api/v1/secrets?labelSelector=owner%3Dhelm,status%3Ddeployed")
	if err != nil {
		return nil, err
	}
	releases := make([]Release, len(secrets))
	for i, secret := range secrets {
		releases[i], err = decodeRelease(secret)
		if err != nil {
			return nil, err
		}
	}
	return releases, nil
}

// Restore puts back what a deployment left, from a file with a List of its records and release Secrets.
// It makes each release's objects from its manifest, and marks them as Helm would have.
func (c *Cluster) Restore(ctx context.Context, file string) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var list struct{ Items []json.RawMessage }
	if err := json.Unmarshal(text, &list); err != nil {
		return err
	}

	var pending []manifestObject
	for _, item := range list.Items {
		var secret kube.Object
		if err := json.Unmarshal(item, &secret); err != nil {
			return err
		}
		if err := c.Apply(ctx, kube.New("Namespace", "", secret.Metadata.Namespace)); err != nil {
			return err
		}
		if _, err := c.Do(ctx, http.MethodPatch, secret.Path(), item); err != nil {
			return err
		}
		if secret.Metadata.Labels["status"] != "deployed" {
			continue
		}
		objects, err := releaseObjects(secret)
		if err != nil {
			return err
		}
		pending = append(pending, objects...)
	}

	// A custom resource is not served until some time after its CRD is made.
	return poll(ctx, func() (bool, error) {
		var unserved []manifestObject
		for _, o := range pending {
			_, err := c.Do(ctx, http.MethodPatch, o.path, o.body)
			if errors.Is(err, kube.ErrNotFound) {
				unserved = append(unserved, o)
			} else if err != nil {
				return false, err
			}
		}
		pending = unserved
		return len(pending) == 0, nil
	})
}

type manifestObject struct {
	path string
	body []byte
}

func releaseObjects(secret kube.Object) ([]manifestObject, error) {
	release, err := decodeRelease(secret)
	if err != nil {
		return nil, err
	}
	var objects []manifestObject
	for document := range bytes.SplitSeq([]byte(release.Manifest), []byte("\n---\n")) {
		var o kube.Object
		var fields map[string]any
		if err := errors.Join(yaml.Unmarshal(document, &o), yaml.Unmarshal(document, &fields)); err != nil {
			return nil, err
		}
		o.Metadata.Labels["app.kubernetes.io/managed-by"] = "Helm"
		o.Metadata.Annotations = map[string]string{
			"meta.helm.sh/release-name":      release.Name,
			"meta.helm.sh/release-namespace": release.Namespace,
		}
		fields["metadata"] = o.Metadata
		body, err := json.Marshal(fields)
		if err != nil {
			return nil, err
		}
		objects = append(objects, manifestObject{objectPath(o, release.Namespace), body})
	}
	return objects, nil
}

// objectPath knows the kinds that the test packages have.
func objectPath(o kube.Object, namespace string) string {
	switch o.Kind {
	case "CustomResourceDefinition":
		return crds + "/" + o.Metadata.Name
	case "ConfigMap":
		return kube.New(o.Kind, namespace, o.Metadata.Name).Path()
	default:
		return fmt.Sprintf("/apis/%s/namespaces/%s/%ss/%s", o.APIVersion, namespace, strings.ToLower(o.Kind), o.Metadata.Name)
	}
}

// wipeCRDs removes every CRD, and waits until the API server has removed their objects.
func (c *Cluster) wipeCRDs(ctx context.Context) error {
	all, err := c.List(ctx, crds)
	if err != nil {
		return err
	}
	// Deleting the collection would leave their objects in etcd, to come back with the next CRD of that name.
	for _, crd := range all {
		if err := c.Delete(ctx, crds+"/"+crd.Metadata.Name); err != nil {
			return err
		}
	}
	return poll(ctx, func() (bool, error) {
		left, err := c.List(ctx, crds)
		return len(left) == 0, err
	})
}

func poll(ctx context.Context, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}
