package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/test/bed/kube"
)

const owner = "meta.helm.sh/release-name"

// A revision is what Helm stores of a release, as far as the helm program and the guards need it.
type revision struct {
	Name      string         `json:"name"`
	Namespace string         `json:"namespace"`
	Version   int            `json:"version"`
	Config    map[string]any `json:"config,omitempty"`
	Manifest  string         `json:"manifest"`
	Info      struct {
		Status string `json:"status"`
	} `json:"info"`
	Chart json.RawMessage `json:"chart"`
}

func revisions(release kube.Release) string {
	return "/api/v1/namespaces/" + release.Namespace + "/secrets?labelSelector=owner%3Dhelm,name%3D" + release.Name
}

// lastRevision returns one of version 0 if there is no such release.
func lastRevision(ctx context.Context, client *kube.Client, release kube.Release) (revision, error) {
	var last revision
	history, err := client.List(ctx, revisions(release))
	if err != nil || len(history) == 0 {
		return last, err
	}
	number := func(o kube.Object) int {
		n, _ := strconv.Atoi(o.Metadata.Labels["version"])
		return n
	}
	secret := slices.MaxFunc(history, func(a, b kube.Object) int { return cmp.Compare(number(a), number(b)) })
	// Helm encodes it once, and a Secret's data is encoded again.
	packed := base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, strings.NewReader(secret.Data["release"])))
	text, err := gzip.NewReader(packed)
	if err == nil {
		err = json.NewDecoder(text).Decode(&last)
	}
	return last, err
}

func (r revision) store(ctx context.Context, client *kube.Client, status string) error {
	r.Info.Status = status
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(w).Encode(r), w.Close()); err != nil {
		return err
	}
	version := strconv.Itoa(r.Version)
	secret := kube.New("Secret", r.Namespace, "sh.helm.release.v1."+r.Name+".v"+version)
	secret.Metadata.Labels = map[string]string{"owner": "helm", "name": r.Name, "version": version, "status": status}
	secret.Data = map[string]string{"release": base64.StdEncoding.EncodeToString(base64.StdEncoding.AppendEncode(nil, packed.Bytes()))}
	body, err := json.Marshal(struct {
		kube.Object
		Type string `json:"type"`
	}{secret, "helm.sh/release.v1"})
	if err == nil {
		_, err = client.Do(ctx, http.MethodPatch, secret.Path(), body)
	}
	return err
}

// A renderer makes a release's objects from the values that it is given.
type renderer func(config map[string]any) ([]manifestObject, error)

// install installs a release for the package pkg, or upgrades it, whichever
// package installed it. Like Helm it refuses objects of another release.
func install(ctx context.Context, client *kube.Client, release kube.Release, pkg string, config map[string]any, render renderer) error {
	if err := client.Apply(ctx, kube.New("Namespace", "", release.Namespace)); err != nil {
		return err
	}
	last, err := lastRevision(ctx, client, release)
	if err != nil {
		return err
	}
	if len(config) == 0 {
		config = last.Config
	}
	objects, err := render(config)
	if err != nil {
		return err
	}

	next := revision{Name: release.Name, Namespace: release.Namespace, Version: last.Version + 1, Config: config}
	next.Chart = fmt.Appendf(nil, `{"metadata": {"apiVersion": "v2", "name": %q, "version": "0.0.0"}}`, release.Name)
	for _, o := range objects {
		if old, err := client.Get(ctx, o.path(release.Namespace)); err == nil && old.Metadata.Annotations[owner] != release.Name {
			return fmt.Errorf("%s belongs to another release", o.path(release.Namespace))
		}
		o.mark("labels", "zarf.dev/package", pkg)
		next.Manifest += "---\n" + o.yaml()
		o.mark("labels", "app.kubernetes.io/managed-by", "Helm")
		o.mark("annotations", owner, release.Name)
		o.mark("annotations", "meta.helm.sh/release-namespace", release.Namespace)
		if err := o.apply(ctx, client, release.Namespace); err != nil {
			return err
		}
	}

	if last.Version > 0 {
		if err := errors.Join(last.deleteObjects(ctx, client, objects), last.store(ctx, client, "superseded")); err != nil {
			return err
		}
	}
	return next.store(ctx, client, "deployed")
}

// uninstall removes a release and its objects. A missing release is no error.
func uninstall(ctx context.Context, client *kube.Client, release kube.Release) error {
	last, err := lastRevision(ctx, client, release)
	if err == nil {
		err = last.deleteObjects(ctx, client, nil)
	}
	if err != nil {
		return err
	}
	return client.Delete(ctx, revisions(release))
}

// deleteObjects deletes the revision's objects, but for those that are kept.
func (r revision) deleteObjects(ctx context.Context, client *kube.Client, kept []manifestObject) error {
	objects, err := parseObjects(r.Manifest)
	if err != nil {
		return err
	}
	for _, o := range objects {
		path := o.path(r.Namespace)
		if slices.ContainsFunc(kept, func(k manifestObject) bool { return k.path(r.Namespace) == path }) {
			continue
		}
		// Helm cannot even build an object whose kind is no longer served.
		if _, err := client.List(ctx, o.collection(r.Namespace)); err != nil {
			return err
		}
		if err := client.Delete(ctx, path); err != nil && !errors.Is(err, kube.ErrNotFound) {
			return err
		}
	}
	return nil
}
