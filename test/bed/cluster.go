package bed

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// A User is someone whom a Cluster knows by a token.
type User string

// The users of every Cluster.
const (
	Admin   User = "admin"   // may do anything
	Limited User = "limited" // may do only what a test binds to the user "limited"
)

// A Cluster is a real etcd and kube-apiserver, seeded so that Zarf can deploy
// packages that hold no images. It has no kubelet and no controllers.
type Cluster struct {
	*kube.Client // acts as Admin

	Server     string // the API server's URL
	UID        string // of the namespace kube-system
	Kubeconfig string // a file whose context "bed" is Admin here

	dir     string
	ca      []byte
	tokens  map[User]string
	servers []*server
}

// StartCluster starts a cluster, which takes a few seconds. Its servers end
// with Close, or with this process.
func StartCluster(ctx context.Context) (*Cluster, error) {
	for attempt := 1; ; attempt++ {
		// Another process can take a free port before the server binds it.
		c, err := startCluster(ctx)
		if err == nil || attempt == 3 || !strings.Contains(err.Error(), "address already in use") {
			return c, err
		}
	}
}

func startCluster(ctx context.Context) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "tapguard-bed-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{
		dir:        dir,
		Kubeconfig: filepath.Join(dir, "kubeconfig"),
		tokens:     map[User]string{Admin: rand.Text(), Limited: rand.Text()},
	}
	for _, step := range []func(context.Context) error{c.launch, c.await, c.seed} {
		if err := step(ctx); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

// Close stops the servers and removes their files.
func (c *Cluster) Close() {
	for _, s := range slices.Backward(c.servers) {
		s.stop()
	}
	_ = os.RemoveAll(c.dir)
}

// AddContext writes a context for user on c into the file kubeconfig, which
// need not exist. The first context in a file becomes the current one.
func (c *Cluster) AddContext(kubeconfig, name string, user User) error {
	config, err := clientcmd.LoadFromFile(kubeconfig)
	if errors.Is(err, fs.ErrNotExist) {
		config = api.NewConfig()
		config.CurrentContext = name
	} else if err != nil {
		return err
	}
	config.Clusters[name] = &api.Cluster{Server: c.Server, CertificateAuthorityData: c.ca}
	config.AuthInfos[name] = &api.AuthInfo{Token: c.tokens[user]}
	config.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
	return clientcmd.WriteToFile(*config, kubeconfig)
}

func (c *Cluster) launch(context.Context) error {
	ca, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	if err != nil {
		return err
	}
	certFile, keyFile, tokenFile := filepath.Join(c.dir, "tls.crt"), filepath.Join(c.dir, "tls.key"), filepath.Join(c.dir, "tokens.csv")
	tokens := fmt.Appendf(nil, "%s,admin,admin,system:masters\n%s,limited,limited\n", c.tokens[Admin], c.tokens[Limited])
	if err := errors.Join(os.WriteFile(certFile, ca, 0o600), os.WriteFile(keyFile, key, 0o600), os.WriteFile(tokenFile, tokens, 0o600)); err != nil {
		return err
	}
	// Install both first, so that the ports are not left free for long.
	for _, name := range []string{"etcd", "kube-apiserver"} {
		if _, err := Program(name); err != nil {
			return err
		}
	}
	addresses, err := freeAddresses(3)
	if err != nil {
		return err
	}
	client, peer := "http://"+addresses[0].String(), "http://"+addresses[1].String()
	c.ca, c.Server = ca, "https://"+addresses[2].String()

	etcd, err := serve(c.dir, "etcd", "--data-dir="+filepath.Join(c.dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+client, "--advertise-client-urls="+client,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	if err != nil {
		return err
	}
	c.servers = append(c.servers, etcd)
	apiserver, err := serve(c.dir, "kube-apiserver", "--etcd-servers="+client,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+strconv.Itoa(addresses[2].Port),
		"--tls-cert-file="+certFile, "--tls-private-key-file="+keyFile,
		"--token-auth-file="+tokenFile, "--authorization-mode=RBAC",
		"--service-account-issuer=https://127.0.0.1", "--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile,
		"--service-cluster-ip-range=10.0.0.0/24", "--endpoint-reconciler-type=none", "--allow-privileged",
		// Otherwise a call to a package's webhook goes to its Service's address, which is not on this machine.
		"--enable-aggregator-routing",
		// Both plugins count on a controller: to make accounts, and to take the finalizer off a deleted claim.
		"--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection", "--enable-priority-and-fairness=false")
	if err != nil {
		return err
	}
	c.servers = append(c.servers, apiserver)

	c.Client, err = kube.NewClient(&rest.Config{
		Host: c.Server, BearerToken: c.tokens[Admin], TLSClientConfig: rest.TLSClientConfig{CAData: ca},
	})
	if err != nil {
		return err
	}
	return c.AddContext(c.Kubeconfig, "bed", Admin)
}

// await returns once the API server is ready and has made kube-system.
func (c *Cluster) await(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	etcd, apiserver := c.servers[0], c.servers[1]
	for {
		if _, err := c.Do(ctx, http.MethodGet, "/readyz", nil); err == nil {
			if ns, err := c.Get(ctx, "/api/v1/namespaces/kube-system"); err == nil {
				c.UID = ns.Metadata.UID
				return nil
			}
		}
		select {
		case <-etcd.exited:
			return etcd.failure("etcd exited")
		case <-apiserver.exited:
			return apiserver.failure("kube-apiserver exited")
		case <-ctx.Done():
			return apiserver.failure("kube-apiserver did not become ready")
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// seed adds what Zarf waits for: a node, a running pod and its own state.
func (c *Cluster) seed(ctx context.Context) error {
	for _, o := range []struct{ path, yaml string }{
		{"nodes/bed", `{apiVersion: v1, kind: Node, metadata: {name: bed}}`},
		{"nodes/bed/status", `{apiVersion: v1, kind: Node, metadata: {name: bed}, status: {nodeInfo: {architecture: amd64}}}`},
		{"namespaces/kube-system/pods/bed", `{apiVersion: v1, kind: Pod, metadata: {name: bed}, spec: {containers: [{name: bed, image: none}]}}`},
		{"namespaces/kube-system/pods/bed/status", `{apiVersion: v1, kind: Pod, metadata: {name: bed}, status: {phase: Running}}`},
		{"namespaces/zarf", `{apiVersion: v1, kind: Namespace, metadata: {name: zarf}}`},
		{"namespaces/zarf/secrets/zarf-state", `{apiVersion: v1, kind: Secret, metadata: {name: zarf-state}, stringData: {state: "{}"}}`},
	} {
		if _, err := c.Do(ctx, http.MethodPatch, "/api/v1/"+o.path, []byte(o.yaml)); err != nil {
			return err
		}
	}
	return nil
}
