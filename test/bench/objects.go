package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tapguard/tapguard/test/bed"
)

// The rows here upgrade the package in testdata/shop. Every object of its chart changes.

const objectsPerApp = 5

// noDryRun leaves the work that helm-diff does too: rendering and comparing.
const noDryRun = "guard {\n  dry_run = false\n}\n"

var errNoHelmDiff = fmt.Errorf("%w: set TAPGUARD_TEST_HELM_DIFF to the absolute path of a build of helm-diff", errNoPeer)

// againstHelmDiff has tf and helm-diff preview the same upgrade of the same release.
func againstHelmDiff(objects int) func(*bench) (contest, error) {
	return func(b *bench) (contest, error) {
		helmDiff := os.Getenv("TAPGUARD_TEST_HELM_DIFF")
		if helmDiff == "" {
			return contest{}, errNoHelmDiff
		}
		if err := errors.Join(bed.Link(filepath.Join(b.Dir, "bin"), "helm"), b.planUpgrades(noDryRun, objects)); err != nil {
			return contest{}, err
		}

		// Helm would start helm-diff as a plugin. Starting it directly spares it one start of Helm.
		dir := b.shop(objects)
		words := fmt.Sprintf("env HELM_BIN=helm HELM_NAMESPACE=%s %s upgrade shop chart --set=apps=%d,tag=v2", dir, helmDiff, objects/objectsPerApp)
		c := contest{subject: command{dir, check}, baseline: command{dir, words}}
		if err := os.Symlink(filepath.Join(shopSources, "chart"), filepath.Join(b.Dir, b.dir, dir, "chart")); err != nil {
			return c, err
		}
		return c, b.Run(b.ctx, filepath.Join(b.dir, dir), fmt.Sprintf(`test "$(%s | grep -c 'has changed:')" = %d`, words, objects))
	}
}

func tenTimesTheObjects(b *bench) (contest, error) {
	return contest{
		subject:       command{b.shop(1000), check},
		baseline:      command{b.shop(100), check},
		compareMemory: true,
	}, b.planUpgrades(noDryRun, 1000, 100)
}

// distantCluster makes every check, the dry run included, through a proxy that delays each request.
func distantCluster(b *bench) (contest, error) {
	const objects = 400
	if err := b.planUpgrades("", objects); err != nil {
		return contest{}, err
	}
	proxy, err := bed.StartProxy(b.Cluster.Server)
	if err != nil {
		return contest{}, err
	}
	link := &slowLink{next: proxy.Config.Handler, delay: 50 * time.Millisecond}
	server := httptest.NewTLSServer(link)

	dir := b.shop(objects)
	c := contest{
		subject:  command{dir, "env KUBECONFIG=distant " + check},
		baseline: command{dir, check},
		count:    link.requests,
		check: func(s sample) string {
			return fmt.Sprintf("%d requests, at most %d at once", s.requests, link.mostAtOnce())
		},
		close: func() { server.Close(); proxy.Close() },
	}
	err = b.Run(b.ctx, filepath.Join(b.dir, dir), `cp "$KUBECONFIG" distant
		kubectl --kubeconfig=distant config set-cluster bed --insecure-skip-tls-verify --server=`+server.URL)
	if err != nil {
		c.close()
	}
	return c, err
}

var shopSources = bed.Path("test", "bench", "testdata", "shop")

// shop names both the directory and the namespace of this row's deployment with that many objects.
func (b *bench) shop(objects int) string { return fmt.Sprint(b.dir, "-", objects) }

// planUpgrades deploys the package once for each size, and plans its upgrade under the given rules.
func (b *bench) planUpgrades(rules string, sizes ...int) error {
	const config = `variable "tag" { default = "v2" }

resource "uds_package" "shop" {
  source    = %q
  namespace = %q
  vars      = [{ name = "APPS", value = "%d" }, { name = "TAG", value = var.tag }]
}
`
	archive, err := bed.Built(shopSources, "bench-shop")
	if err != nil {
		return err
	}
	// Configuring empties the cluster, so it is done for all sizes first.
	for _, objects := range sizes {
		if err := b.configure(b.shop(objects), fmt.Sprintf(config, archive, b.shop(objects), objects/objectsPerApp)); err != nil {
			return err
		}
	}

	for _, objects := range sizes {
		dir := filepath.Join(b.dir, b.shop(objects))
		allAreUpdated := fmt.Sprintf(`tf guard check -format=json plan.json | jq -e '[.. | .objects? | arrays | .[] | select(.action == "update")] | length == %d'`, objects)
		err := errors.Join(
			bed.Link(filepath.Join(b.Dir, "bin"), "jq"),
			b.Run(b.ctx, dir, "tofu apply -auto-approve -var=tag=v1"),
			b.plan(b.shop(objects)),
			b.Write(dir, map[string]string{"tap.hcl": rules}),
			b.Run(b.ctx, dir, allAreUpdated))
		if err != nil {
			return err
		}
	}
	return nil
}

// A slowLink holds each request back for a round trip's time, and counts the requests.
type slowLink struct {
	next  http.Handler
	delay time.Duration

	mu                    sync.Mutex
	total, underWay, most int
}

func (l *slowLink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	l.total++
	l.underWay++
	l.most = max(l.most, l.underWay)
	l.mu.Unlock()

	time.Sleep(l.delay)
	l.next.ServeHTTP(w, r)

	l.mu.Lock()
	l.underWay--
	l.mu.Unlock()
}

func (l *slowLink) requests() (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total, nil
}

func (l *slowLink) mostAtOnce() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.most
}
