package zarf

import (
	"cmp"
	"path/filepath"
	"time"
)

// An Env is the surroundings in which the provider runs, which decide the cluster and the sources that it finds.
type Env struct {
	Dir    string // its working directory
	Getenv func(string) string

	// Patience is how long a read that fails is tried again. Zero means 10 s for the cluster and 15 s for a registry.
	Patience time.Duration
}

// path resolves a path as the provider would. It does not clean it, since ".." after a link is not lexical.
func (e Env) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return e.Dir + string(filepath.Separator) + name
}

// kubeconfigs returns the files that make up the kubeconfig, of which the first wins.
func (e Env) kubeconfigs() []string {
	var files []string
	for _, name := range filepath.SplitList(cmp.Or(e.Getenv("KUBECONFIG"), filepath.Join(e.Getenv("HOME"), ".kube", "config"))) {
		if name != "" {
			files = append(files, e.path(name))
		}
	}
	return files
}

func (e Env) dockerConfig() string {
	return e.path(filepath.Join(cmp.Or(e.Getenv("DOCKER_CONFIG"), filepath.Join(e.Getenv("HOME"), ".docker")), "config.json"))
}
