package zarf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // the one auth-provider that kubeconfigs still use
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	// patience bounds one request, with its retries and the reading of its answer.
	patience = 10 * time.Second
	// maxAnswer is a page of Secrets that each have the largest size that Kubernetes allows.
	maxAnswer = pageSize * 2 << 20
)

// A Client reads one cluster.
type Client struct {
	Context string // the kubeconfig's current context; empty for a pod's own account
	Server  string // its address, without credentials

	base       *url.URL
	http       *http.Client
	kubeconfig clientcmdapi.Config
	patience   time.Duration
}

// OpenCluster finds the cluster as the provider does: the current context of the
// ambient kubeconfig, or else the cluster that this pod runs in. It contacts nothing.
func OpenCluster() (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules, rules.WarnIfAllMissing = nil, false // these write a file and a log line
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	kubeconfig, err := loader.RawConfig()
	if err != nil {
		return nil, errors.New("the kubeconfig cannot be read or parsed")
	}
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("there is no kubeconfig with a current context")
	}
	unusable := fmt.Errorf("kube context %q lacks its cluster, or has a setting, key or certificate that cannot be used", kubeconfig.CurrentContext)
	if err != nil {
		return nil, unusable
	}
	config.UserAgent = "tapguard"
	if config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable = true // it holds the answer to the approval prompt
	}
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, unusable
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, unusable
	}
	return &Client{
		Context:    kubeconfig.CurrentContext,
		Server:     (&url.URL{Scheme: base.Scheme, Host: base.Host}).String(),
		base:       base,
		http:       &http.Client{Transport: retrying(transport)},
		kubeconfig: kubeconfig,
		patience:   patience,
	}, nil
}

// Snapshot writes the kubeconfig as it was when the client was opened, credentials
// included, to a file that only the user can read. Relative paths in it are resolved.
func (c *Client) Snapshot(path string) error {
	return clientcmd.WriteToFile(c.kubeconfig, path)
}

// A statusError is an answer other than 200.
type statusError int

func (e statusError) Error() string { return "the API server " + describeStatus(int(e)) }

const (
	errForbidden = statusError(http.StatusForbidden)
	errNotFound  = statusError(http.StatusNotFound)
)

// get requests a resource of the core API and returns what decode makes of the answer.
func get[T any](ctx context.Context, c *Client, path string, query url.Values, decode func(io.Reader) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	type outcome struct {
		value T
		err   error
	}
	// A credential plugin runs inside the transport and heeds no deadline, so the wait is here.
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		o.err = c.send(ctx, path, query, func(body io.Reader) (err error) {
			o.value, err = decode(body)
			return err
		})
		done <- o
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		o.err = ctx.Err()
	}
	return o.value, o.err
}

func (c *Client) send(ctx context.Context, path string, query url.Values, read func(io.Reader) error) error {
	target := c.base.JoinPath("api/v1", path)
	target.RawQuery = query.Encode()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	req.Header.Set("Accept", "application/json")
	resp, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return statusError(resp.StatusCode)
	}
	return read(io.LimitReader(resp.Body, maxAnswer))
}

// describe words an error of get.
func (c *Client) describe(err error) string {
	if status, ok := errors.AsType[statusError](err); ok {
		return status.Error()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("the API server did not answer within %s", c.patience)
	}
	other := "gave an answer that is not what was asked for"
	if _, unsent := errors.AsType[*url.Error](err); unsent {
		other = "could not be asked: a credential plugin or the TLS handshake failed"
	}
	return "the API server " + cmp.Or(describeFault(err), other)
}
