package zarf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	// clusterPatience is how long a request that fails is tried again.
	clusterPatience = 10 * time.Second
	// maxAnswer is a page of Secrets that each have the largest size that Kubernetes allows.
	maxAnswer = pageSize * 2 << 20
)

// A Client reads one cluster.
type Client struct {
	Context string // of the kubeconfig; empty for a pod's own account
	Server  string // its address, without credentials

	env        Env
	base       *url.URL
	http       *http.Client
	kubeconfig clientcmdapi.Config
	patience   time.Duration
}

// OpenCluster finds the cluster of a kube context. Given none, it does as the provider does: it takes
// the current context, or else the cluster that this pod runs in. It contacts nothing.
func (e Env) OpenCluster(kubeContext string) (*Client, error) {
	return e.open(clientcmd.ConfigOverrides{CurrentContext: kubeContext})
}

func (e Env) open(overrides clientcmd.ConfigOverrides) (*Client, error) {
	kubeconfig, config, err := e.loadKubeconfig(overrides)
	if err != nil {
		return nil, err
	}
	config.UserAgent = "tapguard"
	if config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable = true // stdin holds the answer to the approval prompt
	}
	config.Wrap(func(network http.RoundTripper) http.RoundTripper { return loggedIn{network} })
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, unusableContext(kubeconfig.CurrentContext, errors.New("its server is neither a URL nor a host and port"))
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, unusableContext(kubeconfig.CurrentContext, err)
	}
	return &Client{
		Context:    kubeconfig.CurrentContext,
		Server:     (&url.URL{Scheme: base.Scheme, Host: base.Host}).String(),
		env:        e,
		base:       base,
		http:       &http.Client{Transport: transport},
		kubeconfig: kubeconfig,
		patience:   cmp.Or(e.Patience, clusterPatience),
	}, nil
}

// loggedIn sits between client-go's login, which runs within a request, and the network.
type loggedIn struct{ network http.RoundTripper }

func (l loggedIn) RoundTrip(req *http.Request) (*http.Response, error) {
	endLogin(req.Context())
	return l.network.RoundTrip(req)
}

// WrappedRoundTripper lets client-go find the connections.
func (l loggedIn) WrappedRoundTripper() http.RoundTripper { return l.network }

// A statusError is an answer other than 200.
type statusError int

func (e statusError) Error() string { return "the API server " + describeStatus(int(e)) }

const (
	errForbidden = statusError(http.StatusForbidden)
	errNotFound  = statusError(http.StatusNotFound)
)

// get requests a resource of the core API and returns what decode makes of the answer.
func get[T any](ctx context.Context, c *Client, path string, query url.Values, decode func(io.Reader) (T, error)) (T, error) {
	target := c.base.JoinPath("api/v1", path)
	target.RawQuery = query.Encode()
	tries := 0
	return persist(ctx, c.patience, func(ctx context.Context) (T, error) {
		var none T
		if tries > 0 {
			utilnet.CloseIdleConnectionsFor(c.http.Transport) // the fault may lie in the connection
		}
		tries++
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
		if err != nil {
			return none, err
		}
		req.Header.Set("Accept", "application/json")
		resp, err := c.send(req)
		if err != nil {
			return none, err
		}
		defer func() { _ = resp.Body.Close() }()
		if resp.StatusCode != http.StatusOK {
			return none, statusError(resp.StatusCode)
		}
		return decode(io.LimitReader(resp.Body, maxAnswer))
	})
}

// pluginFault is the part of a failed login's error that is safe to repeat. The rest can quote a token.
var pluginFault = regexp.MustCompile(`executable \S+ (not found|failed with exit code \d+)`)

// send makes one request, and tells a failed login from other errors.
func (c *Client) send(req *http.Request) (*http.Response, error) {
	beginLogin(req.Context())
	resp, err := c.http.Do(req)
	neverSent := endLogin(req.Context())
	if err != nil && neverSent {
		why := cmp.Or(pluginFault.FindString(err.Error()), "it gave no credentials that can be used")
		return nil, loginError(fmt.Sprintf("the login of kube context %q failed: %s", c.Context, why))
	}
	return resp, err
}

// describe words an error of get.
func (c *Client) describe(err error) string {
	if isWorded(err) {
		return err.Error()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("the API server did not answer within %s", c.patience)
	}
	other := "gave an answer that is not what was asked for"
	if _, unsent := errors.AsType[*url.Error](err); unsent {
		other = "could not be asked: the TLS handshake or a proxy failed"
	}
	return "the API server " + cmp.Or(describeFault(err), other)
}
