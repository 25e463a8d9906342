package bed

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/registry"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/oci"
	"oras.land/oras-go/v2/registry/remote"
)

// RegistryUser is the user name of a Registry that has a password.
const RegistryUser = "bed"

// A Registry is an OCI registry in this process that speaks plain HTTP. It
// holds each package of testdata/registry as oci://HOST/pk/NAME:VERSION.
type Registry struct {
	Host string // with the port

	front, back *httptest.Server // back takes no password and keeps no log

	mu       sync.Mutex
	requests []string
}

// StartRegistry starts a registry, which asks for the password unless it is empty.
func StartRegistry(ctx context.Context, password string) (*Registry, error) {
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	r := &Registry{back: httptest.NewServer(store)}
	r.front = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if user, given, _ := req.BasicAuth(); password != "" && (user != RegistryUser || given != password) {
			w.Header().Set("WWW-Authenticate", `Basic realm="bed"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.mu.Lock()
		r.requests = append(r.requests, req.Method+" "+req.URL.Path)
		r.mu.Unlock()
		store.ServeHTTP(w, req)
	}))
	r.Host = r.front.Listener.Addr().String()

	layout, err := oci.NewFromFS(ctx, os.DirFS(Data("registry")))
	if err == nil {
		err = layout.Tags(ctx, "", func(refs []string) error {
			for _, ref := range refs {
				if err := r.Publish(ctx, ref, ref); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Publish pushes the package from of testdata/registry as to, moving that tag
// if it exists. Both have the form NAME:TAG.
func (r *Registry) Publish(ctx context.Context, from, to string) error {
	layout, err := oci.NewFromFS(ctx, os.DirFS(Data("registry")))
	if err != nil {
		return err
	}
	name, tag, _ := strings.Cut(to, ":")
	repository, err := remote.NewRepository(r.back.Listener.Addr().String() + "/pk/" + name)
	if err != nil {
		return err
	}
	repository.PlainHTTP = true
	_, err = oras.Copy(ctx, layout, from, repository, tag, oras.DefaultCopyOptions)
	return err
}

// Requests returns "METHOD PATH" for each authenticated request so far.
func (r *Registry) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// Close stops the registry. Closing it again does nothing.
func (r *Registry) Close() {
	r.front.Close()
	r.back.Close()
}
