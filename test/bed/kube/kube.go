// Package kube is the little of the Kubernetes API that the bed and the
// stand-in provider use. tapguard's own client must not be what checks tapguard.
package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"k8s.io/client-go/rest"
)

// ErrNotFound is wrapped by the error for a missing object.
var ErrNotFound = errors.New("not found")

// An Object is a Secret, a ConfigMap, or the metadata of anything else.
type Object struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   Metadata          `json:"metadata"`
	Data       map[string]string `json:"data,omitempty"` // base64 in a Secret
}

// Metadata is an object's metadata.
type Metadata struct {
	Name            string            `json:"name"`
	Namespace       string            `json:"namespace,omitempty"`
	UID             string            `json:"uid,omitempty"`
	ResourceVersion string            `json:"resourceVersion,omitempty"`
	Labels          map[string]string `json:"labels,omitempty"`
	Annotations     map[string]string `json:"annotations,omitempty"`
}

// New returns an empty object of a kind in the core group.
func New(kind, namespace, name string) Object {
	return Object{APIVersion: "v1", Kind: kind, Metadata: Metadata{Name: name, Namespace: namespace}}
}

// Path returns where the API serves o.
func (o Object) Path() string {
	plural := map[string]string{"Namespace": "namespaces", "Secret": "secrets", "ConfigMap": "configmaps"}[o.Kind]
	if o.Metadata.Namespace == "" {
		return "/api/v1/" + plural + "/" + o.Metadata.Name
	}
	return "/api/v1/namespaces/" + o.Metadata.Namespace + "/" + plural + "/" + o.Metadata.Name
}

// A Client talks to one API server.
type Client struct {
	host string
	http *http.Client
}

// NewClient returns a client for config, without contacting the server.
func NewClient(config *rest.Config) (*Client, error) {
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	return &Client{host: config.Host, http: client}, nil
}

// Get returns the object at path.
func (c *Client) Get(ctx context.Context, path string) (Object, error) {
	var o Object
	body, err := c.Do(ctx, http.MethodGet, path, nil)
	if err == nil {
		err = json.Unmarshal(body, &o)
	}
	return o, err
}

// List returns the objects in the collection at path. Their Kind is empty.
func (c *Client) List(ctx context.Context, path string) ([]Object, error) {
	var list struct {
		Items []Object `json:"items"`
	}
	body, err := c.Do(ctx, http.MethodGet, path, nil)
	if err == nil {
		err = json.Unmarshal(body, &list)
	}
	return list.Items, err
}

// Apply creates or updates o.
func (c *Client) Apply(ctx context.Context, o Object) error {
	o.Metadata.UID, o.Metadata.ResourceVersion = "", ""
	body, err := json.Marshal(o)
	if err == nil {
		_, err = c.Do(ctx, http.MethodPatch, o.Path(), body)
	}
	return err
}

// Delete deletes the object or collection at path.
func (c *Client) Delete(ctx context.Context, path string) error {
	_, err := c.Do(ctx, http.MethodDelete, path, nil)
	return err
}

// Do sends one request and returns the answer's body. A PATCH is a server-side
// apply under Zarf's field manager.
func (c *Client) Do(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.host+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if method == http.MethodPatch {
		req.URL.RawQuery += "&fieldManager=zarf&force=true"
		req.Header.Set("Content-Type", "application/apply-patch+yaml")
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	answer, err := io.ReadAll(resp.Body)
	switch {
	case resp.StatusCode == http.StatusNotFound:
		return nil, fmt.Errorf("%s: %w", path, ErrNotFound)
	case resp.StatusCode >= http.StatusMultipleChoices:
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, answer)
	}
	return answer, err
}
