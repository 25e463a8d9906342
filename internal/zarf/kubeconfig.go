package zarf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // the one auth-provider that kubeconfigs still use
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// ErrNoServer says that the kubeconfig names no server, as before a first cluster is created.
var ErrNoServer = errors.New("the kubeconfig names no server")

// loadKubeconfig returns the merged files, and the settings of the context that the overrides select.
func (e Env) loadKubeconfig(overrides clientcmd.ConfigOverrides) (clientcmdapi.Config, *rest.Config, error) {
	rules := &clientcmd.ClientConfigLoadingRules{Precedence: e.kubeconfigs()}
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &overrides)
	files, err := loader.RawConfig()
	if err != nil {
		return files, nil, e.unreadableKubeconfig()
	}
	files.CurrentContext = cmp.Or(overrides.CurrentContext, files.CurrentContext)
	config, err := loader.ClientConfig()
	if err == nil {
		return files, config, nil
	}
	selected := files.Contexts[files.CurrentContext]
	switch {
	case files.CurrentContext == "":
		err = fmt.Errorf("%w: there is no current context in %s", ErrNoServer, strings.Join(rules.Precedence, " or "))
	case selected == nil:
		err = fmt.Errorf("%w: it has no context %q", ErrNoServer, files.CurrentContext)
	case files.Clusters[selected.Cluster] == nil || files.Clusters[selected.Cluster].Server == "":
		err = fmt.Errorf("%w for cluster %q of context %q", ErrNoServer, selected.Cluster, files.CurrentContext)
	default:
		err = unusableContext(files.CurrentContext, err)
	}
	return files, nil, err
}

// The parts of the parser's errors that are safe to repeat. The rest can quote the file.
var (
	faultyLine  = regexp.MustCompile(`yaml: line (\d+)`)
	faultyField = regexp.MustCompile(`Go struct field \w*\.([\w.-]+) of type`)
)

// unreadableKubeconfig finds the file that could not be loaded, and says why.
func (e Env) unreadableKubeconfig() error {
	for _, file := range e.kubeconfigs() {
		_, err := clientcmd.LoadFromFile(file)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		why := "is not a kubeconfig in YAML or JSON"
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			why = "cannot be read: " + pathErr.Err.Error()
		} else if line := faultyLine.FindStringSubmatch(err.Error()); line != nil {
			why = "is not valid YAML, at line " + line[1]
		} else if field := faultyField.FindStringSubmatch(err.Error()); field != nil {
			why = "has a value of the wrong type at " + field[1]
		} else if strings.Contains(err.Error(), "illegal base64") {
			why = "has a certificate or key that is not base64"
		}
		return fmt.Errorf("the kubeconfig %s %s", file, why)
	}
	return errors.New("the kubeconfig changed while it was being read")
}

var quotedURL = regexp.MustCompile(`"[^"]*(://|@)[^"]*"`)

// unusableContext passes on client-go's reason, which names settings and files. Only a URL in it can hold a secret.
func unusableContext(name string, err error) error {
	reason := strings.TrimPrefix(err.Error(), "invalid configuration: ")
	return fmt.Errorf("kube context %q cannot be used: %s", name, quotedURL.ReplaceAllLiteralString(reason, "(URL)"))
}

// HelmElsewhere says why Helm may act on another cluster than the client's, which has the given UID.
// It is empty if Helm will not. Helm obeys two variables that Zarf's own client ignores.
func (c *Client) HelmElsewhere(ctx context.Context, uid string) string {
	var overrides clientcmd.ConfigOverrides
	var set []string
	if name := c.env.Getenv("HELM_KUBECONTEXT"); name != "" {
		set = append(set, "HELM_KUBECONTEXT")
	}
	if server := c.env.Getenv("HELM_KUBEAPISERVER"); server != "" {
		overrides.ClusterInfo.Server = server
		set = append(set, "HELM_KUBEAPISERVER")
	}
	if len(set) == 0 {
		return ""
	}
	overrides.CurrentContext = cmp.Or(c.env.Getenv("HELM_KUBECONTEXT"), c.Context)
	under := "under " + strings.Join(set, " and ") + ", "

	helm, err := c.env.open(overrides)
	if err != nil {
		return under + err.Error()
	}
	if helm.base.String() == c.base.String() {
		return ""
	}
	// One cluster can have two addresses.
	other, err := helm.UID(ctx)
	switch {
	case err != nil:
		return fmt.Sprintf("%sHelm uses %s, where %v", under, helm.Server, err)
	case other != uid:
		return fmt.Sprintf("%sHelm uses the cluster at %s", under, helm.Server)
	}
	return ""
}

// Snapshot writes a kubeconfig that leads to the client's cluster, whatever becomes of the user's own.
// Only the user can read the file, and a reader sees the old one or the new, never a part.
//
// A pinned run needs this because Zarf loads the kubeconfig again for each chart. It is a whole file, and not a
// first entry in KUBECONFIG, because the Helm library in the provider takes that variable as a single path.
func (c *Client) Snapshot(path string) error {
	snapshot := c.kubeconfig
	// Logging in may have renewed an OIDC token in the user's file, and spent the old one.
	if now, _, err := c.env.loadKubeconfig(clientcmd.ConfigOverrides{CurrentContext: c.Context}); err == nil {
		snapshot.AuthInfos = now.AuthInfos
	}
	if err := clientcmd.WriteToFile(snapshot, path+".new"); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
