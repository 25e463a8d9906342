package zarf

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tapguard/tapguard/internal/fact"
)

const (
	// maxReleaseSize bounds a release, unpacked. It holds the whole chart.
	maxReleaseSize = 32 << 20
	// namesPerRequest keeps a request's URL within what proxies take.
	namesPerRequest = 100
)

// A revision is one of Helm's release Secrets.
type revision struct {
	Metadata struct {
		Namespace string
		Labels    struct{ Name, Status, Version string }
	}
	Data struct{ Release []byte }
}

func (r *revision) number() int {
	n, _ := strconv.Atoi(r.Metadata.Labels.Version)
	return max(n, 1) // a release with a damaged label exists all the same
}

// A query asks for releases by name, in one namespace or, if that is empty, in all.
type query struct {
	namespace string
	releases  []fact.Release
}

// kubernetesName matches all that can be a namespace or a label's value. No release has any other name.
var kubernetesName = regexp.MustCompile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`)

func canExist(r fact.Release) bool {
	const longest = 63
	return max(len(r.Namespace), len(r.Name)) <= longest && kubernetesName.MatchString(r.Namespace) && kubernetesName.MatchString(r.Name)
}

// Releases returns what Helm has stored of each release. It reads neither their history nor any release of another name.
// Zarf always has Helm keep them in Secrets, whatever HELM_DRIVER says.
func (c *Client) Releases(ctx context.Context, wanted []fact.Release) map[fact.Release]fact.LiveRelease {
	live := make(map[fact.Release]fact.LiveRelease, len(wanted))
	for _, release := range wanted {
		live[release] = fact.LiveRelease{}
	}

	wanted = slices.DeleteFunc(slices.Clone(wanted), func(r fact.Release) bool { return !canExist(r) })
	queries := byNamespace(wanted)
	if len(queries) > parallel {
		// A few requests across all namespaces are quicker, where the credentials allow them.
		maps.Copy(live, c.ask(ctx, inChunks("", wanted)))
		queries = byNamespace(slices.DeleteFunc(wanted, func(r fact.Release) bool { return !live[r].Forbidden }))
	}
	maps.Copy(live, c.ask(ctx, queries))
	return live
}

func byNamespace(releases []fact.Release) []query {
	groups := map[string][]fact.Release{}
	for _, r := range releases {
		groups[r.Namespace] = append(groups[r.Namespace], r)
	}
	var queries []query
	for namespace, group := range groups {
		queries = append(queries, inChunks(namespace, group)...)
	}
	return queries
}

// inChunks makes queries of a limited number of distinct names each.
func inChunks(namespace string, releases []fact.Release) []query {
	byName := map[string][]fact.Release{}
	for _, r := range releases {
		byName[r.Name] = append(byName[r.Name], r)
	}
	var queries []query
	for names := range slices.Chunk(slices.Sorted(maps.Keys(byName)), namesPerRequest) {
		q := query{namespace: namespace}
		for _, name := range names {
			q.releases = append(q.releases, byName[name]...)
		}
		queries = append(queries, q)
	}
	return queries
}

// ask runs queries side by side. Once one has spent its patience on a fault, those that have not begun fail with it.
func (c *Client) ask(ctx context.Context, queries []query) map[fact.Release]fact.LiveRelease {
	live := map[fact.Release]fact.LiveRelease{}
	var mu sync.Mutex
	var fault atomic.Pointer[error]
	var group errgroup.Group
	group.SetLimit(parallel)
	for _, q := range queries {
		group.Go(func() error {
			var histories map[fact.Release]history
			var err error
			if known := fault.Load(); known != nil {
				err = *known
			} else {
				histories, err = c.histories(ctx, q)
			}
			if err != nil && mayPass(err) {
				fault.Store(&err)
			}
			for _, release := range q.releases {
				l := c.liveRelease(histories[release], err)
				mu.Lock()
				live[release] = l
				mu.Unlock()
			}
			return nil
		})
	}
	_ = group.Wait() // each failure is kept with its releases
	return live
}

// A history is the two revisions that Helm's next upgrade goes by.
type history struct{ last, deployed *revision }

func (h history) with(r *revision) history {
	if h.last == nil || r.number() > h.last.number() {
		h.last = r
	}
	if r.Metadata.Labels.Status == "deployed" && (h.deployed == nil || r.number() > h.deployed.number()) {
		h.deployed = r
	}
	return h
}

func (c *Client) histories(ctx context.Context, q query) (map[fact.Release]history, error) {
	wanted := map[fact.Release]bool{}
	var names []string
	for _, r := range q.releases {
		wanted[r] = true
		names = append(names, r.Name)
	}
	path := "secrets"
	if q.namespace != "" {
		path = "namespaces/" + q.namespace + "/secrets"
	}
	selector := fmt.Sprintf("owner=helm,status!=superseded,name in (%s)", strings.Join(slices.Compact(names), ","))
	revisions, err := listSecrets(ctx, c, path, url.Values{"labelSelector": {selector}}, func(dec *json.Decoder) (*revision, bool, error) {
		r := new(revision)
		err := dec.Decode(r)
		return r, wanted[r.release()], err
	})
	histories := map[fact.Release]history{}
	for _, r := range revisions {
		histories[r.release()] = histories[r.release()].with(r)
	}
	return histories, err
}

func (r *revision) release() fact.Release {
	return fact.Release{Namespace: r.Metadata.Namespace, Name: r.Metadata.Labels.Name}
}

func (c *Client) liveRelease(h history, err error) fact.LiveRelease {
	switch {
	case errors.Is(err, errForbidden):
		return fact.LiveRelease{Problem: "no permission to list the Secrets of its namespace", Forbidden: true}
	case err != nil:
		return fact.LiveRelease{Problem: c.describe(err)}
	case h.last == nil:
		return fact.LiveRelease{}
	case h.last.Metadata.Labels.Status == "uninstalled":
		return fact.LiveRelease{Revision: h.last.number(), Status: "uninstalled"}
	}
	// After a failed upgrade, Helm goes by the last revision that was deployed.
	inForce := cmp.Or(h.deployed, h.last)
	l, err := decodeRelease(inForce.Data.Release)
	if err != nil {
		return fact.LiveRelease{Problem: fmt.Sprintf("the Secret of its revision %d %v", inForce.number(), err)}
	}
	l.Revision, l.Status, l.Deployed = h.last.number(), h.last.Metadata.Labels.Status, h.deployed != nil
	if inForce != h.last {
		last, _ := decodeRelease(h.last.Data.Release) // Helm too passes over a revision that it cannot read
		l.ServerSide = last.ServerSide
	}
	return l
}

var errNoRelease = errors.New("is damaged, or holds no Helm release")

// decodeRelease reads what Helm stores: JSON, in gzip unless it is very old, in base64.
func decodeRelease(stored []byte) (fact.LiveRelease, error) {
	data, err := base64.StdEncoding.AppendDecode(nil, stored)
	if err != nil {
		return fact.LiveRelease{}, errNoRelease
	}
	if !bytes.HasPrefix(data, []byte("{")) {
		data, err = gunzip(data)
	}
	if err != nil {
		return fact.LiveRelease{}, errNoRelease
	}
	if len(data) > maxReleaseSize {
		return fact.LiveRelease{}, fmt.Errorf("unpacks to more than the limit of %d MiB", maxReleaseSize>>20)
	}
	var release struct {
		Name, Manifest string
		Config         map[string]any
		Chart          struct{ Values map[string]any }
		Hooks          []struct{ Manifest string }
		ApplyMethod    string `json:"apply_method"`
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if dec.Decode(&release) != nil || release.Name == "" {
		return fact.LiveRelease{}, errNoRelease
	}
	if _, next := dec.Token(); !errors.Is(next, io.EOF) {
		return fact.LiveRelease{}, errNoRelease
	}
	live := fact.LiveRelease{Values: release.Config, Defaults: release.Chart.Values, Manifest: release.Manifest, ServerSide: release.ApplyMethod == "ssa"}
	for _, hook := range release.Hooks {
		live.Hooks += "---\n" + hook.Manifest + "\n"
	}
	return live, nil
}

// gunzip stops one byte past the limit.
func gunzip(packed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, maxReleaseSize+1))
}
