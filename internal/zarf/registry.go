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

	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"github.com/zarf-dev/zarf/src/pkg/ocischeme"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

// pullPatience bounds the reading of one reference, with its login and its retries.
const pullPatience = 15 * time.Second

// A refusal is an error that is worded already.
type refusal string

func (r refusal) Error() string { return string(r) }

// registries is what the pulls of one round share: connections, tokens, and what is known of each host.
type registries struct {
	patience time.Duration
	clients  map[bool]*auth.Client // by whether they skip TLS verification
	schemes  *ocischeme.Negotiator
	stalled  sync.Map // the hosts that have timed out; the rest of their sources do not wait in turn
}

func newRegistries(patience time.Duration) *registries {
	store := sync.OnceValues(func() (*credentials.DynamicStore, error) {
		return credentials.NewStoreFromDocker(credentials.StoreOptions{})
	})
	credential := func(ctx context.Context, host string) (auth.Credential, error) {
		s, err := store()
		if err != nil {
			return auth.EmptyCredential, refusal("the Docker configuration cannot be read")
		}
		c, err := credentials.Credential(s)(ctx, host)
		if err != nil {
			return c, refusal("the Docker configuration or its credential helper failed to give the registry's credentials")
		}
		return c, nil
	}
	r := &registries{patience: patience, clients: map[bool]*auth.Client{}, schemes: ocischeme.New(ocischeme.Options{})}
	for _, skip := range []bool{false, true} {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: skip}
		transport.ResponseHeaderTimeout = patience / 2 // leaves time for one more try
		r.clients[skip] = &auth.Client{
			Client:     &http.Client{Transport: retrying(transport)},
			Header:     http.Header{"User-Agent": {"tapguard"}},
			Cache:      auth.NewCache(),
			Credential: credential,
		}
	}
	return r
}

func (r *registries) read(ctx context.Context, l Location) (*v1alpha1.ZarfPackage, error) {
	ref, err := parseReference(l.Reference)
	if err != nil {
		return nil, err
	}
	if _, stalled := r.stalled.Load(ref.Registry); stalled {
		return nil, word(context.DeadlineExceeded, l.Pull)
	}
	ctx, cancel := context.WithTimeout(ctx, r.patience)
	defer cancel()

	repo := &remote.Repository{Client: r.clients[l.Pull.SkipTLSVerify], Reference: ref}
	if l.Pull.AllowHTTP {
		repo.PlainHTTP, err = r.schemes.UsePlainHTTP(ctx, ref.Registry, ocischeme.ProbeOptions{InsecureSkipTLSVerify: l.Pull.SkipTLSVerify})
	}
	var text []byte
	if err == nil {
		text, err = pullDefinition(ctx, repo, l.Pull.Architecture)
	}
	if err != nil {
		if isTimeout(err) {
			r.stalled.Store(ref.Registry, true)
		}
		return nil, word(err, l.Pull)
	}
	return parseDefinition(text)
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
	if worded, ok := errors.AsType[refusal](err); ok {
		return worded
	}
	what := describeFault(err)
	switch answer, answered := errors.AsType[*errcode.ErrorResponse](err); {
	case errors.Is(err, errdef.ErrNotFound):
		what = "has no such package or tag"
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
