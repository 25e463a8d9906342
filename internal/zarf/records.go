package zarf

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tapguard/tapguard/internal/fact"
)

const (
	secretsPath = "namespaces/zarf/secrets"
	recordLabel = "package-deploy-info"
	pageSize    = 250
	maxPages    = 400
	parallel    = 8
)

// UID returns the UID of namespace kube-system, which lasts as long as the cluster.
func (c *Client) UID(ctx context.Context) (string, error) {
	uid, err := c.uid(ctx)
	if err != nil {
		return "", errors.New(c.describe(err))
	}
	return uid, nil
}

func (c *Client) uid(ctx context.Context) (string, error) {
	return get(ctx, c, "namespaces/kube-system", nil, func(body io.Reader) (string, error) {
		var namespace struct{ Metadata struct{ UID string } }
		err := json.NewDecoder(body).Decode(&namespace)
		if err == nil && namespace.Metadata.UID == "" {
			err = errors.New("no UID")
		}
		return namespace.Metadata.UID, err
	})
}

// Read gets the UID and lists the records. Unless the view is Listed, it needs [Client.Fetch] too.
func (c *Client) Read(ctx context.Context) fact.Cluster {
	// The two reads are made in turn, so that a failing login plugin is not run for each of them.
	uid, uidErr := c.uid(ctx)
	if uidErr != nil && !errors.Is(uidErr, errForbidden) {
		view := fact.Cluster{Problem: c.describe(uidErr)}
		if nothingListens(uidErr) {
			view.Outage = fact.Vacant
		}
		return view
	}
	records, listErr := c.list(ctx)
	if listErr != nil && !errors.Is(listErr, errForbidden) {
		return fact.Cluster{UID: uid, Problem: c.describe(listErr)}
	}

	var withheld []string
	if listErr != nil {
		withheld = append(withheld, "list the Secrets of namespace zarf")
	}
	if uidErr != nil {
		withheld = append(withheld, "get namespace kube-system")
	}
	view := fact.Cluster{UID: uid, Records: records, Reached: true, Listed: listErr == nil}
	if len(withheld) > 0 {
		view.Restricted, view.Problem = true, "no permission to "+strings.Join(withheld, " or to ")
	}
	return view
}

// Fetch gets by name the Secrets that the view lacks. The provider also goes by
// name, so it sees a record that has lost its label and is missing from the list.
//
// If a request fails, the view becomes that of a cluster that was not reached. The one exception is
// a 403 for a Secret in wanted, which credentials for the managed packages alone must expect.
func (c *Client) Fetch(ctx context.Context, v *fact.Cluster, needed, wanted []string) {
	if !v.Reached {
		return
	}
	have := map[string]bool{}
	for _, r := range v.Records {
		have[r.Secret] = true
	}
	secrets := slices.Compact(slices.Sorted(slices.Values(slices.Concat(needed, wanted))))
	secrets = slices.DeleteFunc(secrets, func(name string) bool { return have[name] })

	found := make([]fact.Record, len(secrets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for i, name := range secrets {
		group.Go(func() (err error) {
			found[i], err = get(ctx, c, secretsPath+"/"+url.PathEscape(name), nil, func(body io.Reader) (fact.Record, error) {
				return nextRecord(json.NewDecoder(body))
			})
			switch {
			case err == nil || errors.Is(err, errNotFound):
				return nil
			case errors.Is(err, errForbidden) && (v.Listed || !slices.Contains(needed, name)):
				return nil // The list has shown that there is no such record, or the view says that it is restricted.
			case errors.Is(err, errForbidden):
				return errors.New("no permission to get the Secrets of namespace zarf")
			}
			return errors.New(c.describe(err))
		})
	}
	if err := group.Wait(); err != nil {
		*v = fact.Cluster{UID: v.UID, Problem: err.Error()}
		return
	}
	v.Records = append(v.Records, slices.DeleteFunc(found, func(r fact.Record) bool { return r.Secret == "" })...)
}

func (c *Client) list(ctx context.Context) ([]fact.Record, error) {
	return listSecrets(ctx, c, secretsPath, url.Values{"labelSelector": {recordLabel}}, listedRecord)
}

func listedRecord(dec *json.Decoder) (fact.Record, bool, error) {
	r, err := nextRecord(dec)
	return r, strings.HasPrefix(r.Secret, fact.ID{}.Secret()), err
}

// An itemDecoder decodes the next Secret of a list, and says whether to keep it.
type itemDecoder[T any] func(*json.Decoder) (item T, keep bool, err error)

type page[T any] struct {
	items []T
	next  string
}

// listSecrets reads every page of a list.
func listSecrets[T any](ctx context.Context, c *Client, path string, query url.Values, decode itemDecoder[T]) ([]T, error) {
	var items []T
	query.Set("limit", strconv.Itoa(pageSize))
	for range maxPages {
		p, err := get(ctx, c, path, query, func(body io.Reader) (page[T], error) { return decodePage(body, decode) })
		if err != nil {
			return nil, err
		}
		items = append(items, p.items...)
		if p.next == "" {
			return items, nil
		}
		query.Set("continue", p.next)
	}
	return nil, fmt.Errorf("more than %d pages", maxPages)
}

// decodePage reads a SecretList one Secret at a time, so that only what is kept of each stays in memory.
func decodePage[T any](body io.Reader, decode itemDecoder[T]) (page[T], error) {
	var p page[T]
	var kind string
	var metadata struct{ Continue string }
	dec := json.NewDecoder(body)
	err := within(dec, '{', func() error {
		key, err := dec.Token()
		switch {
		case err != nil:
			return err
		case key == "kind":
			return dec.Decode(&kind)
		case key == "metadata":
			return dec.Decode(&metadata)
		case key != "items":
			return dec.Decode(new(json.RawMessage))
		}
		return within(dec, '[', func() error {
			item, keep, err := decode(dec)
			if keep {
				p.items = append(p.items, item)
			}
			return err
		})
	})
	if err == nil && kind != "SecretList" {
		err = errors.New("not a SecretList") // a proxy's page must not pass for an empty cluster
	}
	p.next = metadata.Continue
	return p, err
}

// within steps into the next JSON object or array, and calls each once for every member. A null counts as empty.
func within(dec *json.Decoder, open json.Delim, each func() error) error {
	token, err := dec.Token()
	if err != nil || token == nil {
		return err
	}
	if token != open {
		return fmt.Errorf("expected %v", open)
	}
	for dec.More() {
		if err := each(); err != nil {
			return err
		}
	}
	_, err = dec.Token()
	return err
}
