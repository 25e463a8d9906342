package zarf

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/zarf-dev/zarf/src/pkg/ocischeme"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

// pullPatience is how long a reference that cannot be read is tried again.
const pullPatience = 15 * time.Second

// registries is what the pulls of one round share: connections, tokens, and what is known of each host.
type registries struct {
	schemes *ocischeme.Negotiator
	down    sync.Map // by host, the error of one that did not answer; its other sources do not wait in turn

	mu      sync.Mutex
	clients map[clientKey]*auth.Client
}

type clientKey struct {
	dockerConfig  string
	skipTLSVerify bool
}

func newRegistries() *registries {
	return &registries{schemes: ocischeme.New(ocischeme.Options{}), clients: map[clientKey]*auth.Client{}}
}

func (r *registries) client(l Location) *auth.Client {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := clientKey{l.dockerConfig, l.Pull.SkipTLSVerify}
	if r.clients[key] == nil {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: key.skipTLSVerify}
		r.clients[key] = &auth.Client{
			Client:     &http.Client{Transport: transport},
			Header:     http.Header{"User-Agent": {"tapguard"}},
			Cache:      auth.NewCache(),
			Credential: dockerCredentials(key.dockerConfig),
		}
	}
	return r.clients[key]
}

// dockerCredentials looks a registry up in a Docker configuration, once the registry has asked for a login.
func dockerCredentials(config string) auth.CredentialFunc {
	return func(ctx context.Context, host string) (auth.Credential, error) {
		store, err := credentials.NewStore(config, credentials.StoreOptions{})
		if err != nil {
			return auth.EmptyCredential, refusal("the Docker configuration cannot be read, or is not valid JSON: " + config)
		}
		beginLogin(ctx)
		defer endLogin(ctx)
		credential, err := credentials.Credential(store)(ctx, host)
		if err != nil {
			return credential, loginError("the Docker configuration or its credential helper failed to give the registry's credentials")
		}
		return credential, nil
	}
}

func (r *registries) read(ctx context.Context, l Location) (Contents, error) {
	if l.Reference == "" {
		return Contents{}, errors.New("the resource names no archive or OCI reference")
	}
	ref, err := parseReference(l.Reference)
	if err != nil {
		return Contents{}, err
	}
	if known, down := r.down.Load(ref.Registry); down {
		return Contents{}, word(known.(error), l.Pull)
	}
	pulled, err := persist(ctx, cmp.Or(l.patience, pullPatience), func(ctx context.Context) (pulled, error) {
		repo, err := r.repository(ctx, ref, l)
		if err != nil {
			return pulled{}, err
		}
		return pullDefinition(ctx, repo, l.Pull.Architecture)
	})
	if err != nil {
		if isTimeout(err) || nothingListens(err) {
			r.down.Store(ref.Registry, err)
		}
		return Contents{}, word(err, l.Pull)
	}
	contents, err := parseDefinition(pulled.definition)
	if err != nil {
		return Contents{}, err
	}
	pulled.layers.location = l
	contents.Digest, contents.layers = pulled.digest, pulled.layers
	return pulled.layers.attach(contents), nil
}

// repository finds out whether to speak HTTPS or, where that is allowed, HTTP.
func (r *registries) repository(ctx context.Context, ref registry.Reference, l Location) (*remote.Repository, error) {
	repo := &remote.Repository{Client: r.client(l), Reference: ref}
	if !l.Pull.AllowHTTP {
		return repo, nil
	}
	plain, err := r.schemes.UsePlainHTTP(ctx, ref.Registry, ocischeme.ProbeOptions{InsecureSkipTLSVerify: l.Pull.SkipTLSVerify})
	if err != nil {
		r.schemes.Invalidate(ref.Registry) // or the next try would be given the same error
		// If the probe over HTTP failed, the error also says that the registry does not speak HTTPS, which is beside the point.
		if both, ok := errors.AsType[interface {
			error
			Unwrap() []error
		}](err); ok {
			err = both.Unwrap()[len(both.Unwrap())-1]
		}
		return nil, err
	}
	repo.PlainHTTP = plain
	return repo, nil
}

// parseReference expands the host shorthands that Zarf knows.
func parseReference(s string) (registry.Reference, error) {
	ref, err := registry.ParseReference(s)
	switch {
	case err != nil:
		return ref, errors.New("it is not a valid OCI reference")
	case ref.Reference == "":
		return ref, errors.New("the reference has neither a tag nor a digest")
	case ref.Registry == "docker.io":
		ref.Registry = "registry-1.docker.io"
	case ref.Registry == "defenseunicorns" || ref.Registry == "🦄":
		ref.Registry, ref.Repository = "ghcr.io", "defenseunicorns/packages/"+ref.Repository
	}
	return ref, nil
}

// word turns a library's error, which quotes the URL and the answer, into one that is fit to be shown.
func word(err error, pull Pull) error {
	const login = "; log in to it with docker login or zarf tools registry login"
	if IsAbsent(err) {
		return err
	}
	if worded, ok := errors.AsType[refusal](err); ok {
		return worded
	}
	if worded, ok := errors.AsType[loginError](err); ok {
		return worded
	}
	what := describeFault(err)
	switch answer, answered := errors.AsType[*errcode.ErrorResponse](err); {
	case errors.Is(err, errdef.ErrNotFound):
		what = "lacks a part of the package"
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		what = describeStatus(http.StatusUnauthorized) + login
	case answered && (answer.StatusCode == http.StatusUnauthorized || answer.StatusCode == http.StatusForbidden):
		what = describeStatus(answer.StatusCode) + login
	case answered:
		what = describeStatus(answer.StatusCode)
	case errors.Is(err, content.ErrMismatchedDigest) || errors.Is(err, content.ErrTrailingData) || strings.Contains(err.Error(), "mismatch"):
		what = "served content that does not match its digest" // a header's mismatch has no error value
	case errors.Is(err, http.ErrSchemeMismatch) && !pull.AllowHTTP:
		what += ", and insecure_force_http is off"
	}
	return errors.New("the registry " + cmp.Or(what, "gave an answer that is not an OCI artifact"))
}
