package kube

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/zarf"
)

const (
	pageSize = 250
	// maxListed is the most objects that one list returns.
	maxListed = 10_000
)

// Find gets or lists the objects of each ref. A kind that the server does not serve has none.
// A list of more than 10,000 objects gives the first of them, and a Problem.
func (c *Client) Find(ctx context.Context, refs []fact.Ref) []fact.Found {
	return inOrder(refs, func(ref fact.Ref) fact.Found {
		switch {
		case !fitsInPath(ref):
			return fact.Found{}
		case ref.Name == "":
			return c.list(ctx, ref)
		}
		return c.get(ctx, ref)
	})
}

func (c *Client) get(ctx context.Context, ref fact.Ref) fact.Found {
	object, failure := c.fetch(ctx, ref, nil)
	if object == nil {
		return failure
	}
	if object.Key().Name != ref.Name {
		return fact.Found{Problem: errUnexpected.Error()}
	}
	return fact.Found{Objects: []manifest.Object{object}}
}

func (c *Client) list(ctx context.Context, ref fact.Ref) fact.Found {
	var found fact.Found
	query := url.Values{"limit": {strconv.Itoa(pageSize)}}
	for range maxListed / pageSize {
		page, failure := c.fetch(ctx, ref, query)
		if page == nil {
			return failure
		}
		if _, isList := page["items"]; !isList {
			return fact.Found{Problem: errUnexpected.Error()}
		}
		for _, item := range page.Items("items") {
			// The items of a built-in kind come without these.
			item["apiVersion"], item["kind"] = ref.Resource.APIVersion, ref.Resource.Kind
			found.Objects = append(found.Objects, item)
		}
		next := page.Text("metadata", "continue")
		if next == "" {
			return found
		}
		query.Set("continue", next)
	}
	found.Problem = fmt.Sprintf("there are more %s than the limit of %d", ref.Resource.Plural, maxListed)
	return found
}

// fetch returns an object, or a page of a list. If there is none, the second result is the answer to ref.
func (c *Client) fetch(ctx context.Context, ref fact.Ref, query url.Values) (manifest.Object, fact.Found) {
	response, err := c.send(ctx, zarf.Request{Method: http.MethodGet, Path: pathOf(ref), Query: query})
	switch {
	case err != nil:
		return nil, fact.Found{Problem: err.Error()}
	case isAbsent(response):
		return nil, fact.Found{}
	case response.Status == http.StatusForbidden:
		return nil, fact.Found{Problem: "no permission to " + describeRead(ref), Forbidden: true}
	case response.Status != http.StatusOK && answerTo(response, nil).Kind == fact.WebhookDown:
		return nil, fact.Found{Problem: "the conversion webhook of " + ref.Resource.Kind + " fails", Unconverted: true}
	case response.Status != http.StatusOK:
		return nil, fact.Found{Problem: response.Problem()}
	}
	object, err := manifest.FromJSON(response.Body)
	if err != nil || object == nil {
		return nil, fact.Found{Problem: errUnexpected.Error()}
	}
	return object, fact.Found{}
}

// isAbsent reports whether the API server itself says that there is no such thing. A proxy's 404 must not pass for that.
// For a group that it does not serve, the server sends plain text, which only its Audit-Id header marks as its own.
func isAbsent(response zarf.Response) bool {
	if response.Status != http.StatusNotFound {
		return false
	}
	status, _ := statusOf(response)
	return status.Reason == metav1.StatusReasonNotFound || response.Header.Get("Audit-Id") != ""
}

// describeRead words a read in the terms of a role, such as "get secrets in namespace logs".
func describeRead(ref fact.Ref) string {
	verb := "get "
	if ref.Name == "" {
		verb = "list "
	}
	if namespace := namespaceOf(ref); namespace != "" {
		return verb + ref.Resource.Plural + " in namespace " + namespace
	}
	return verb + ref.Resource.Plural
}

// namespaceOf ignores the namespace that a manifest gives to a kind that has none, as Helm does.
func namespaceOf(ref fact.Ref) string {
	if !ref.Resource.Namespaced {
		return ""
	}
	return ref.Namespace
}

// fitsInPath reports whether an object can have ref's name and namespace. One such as "../x" would lead to another object.
func fitsInPath(ref fact.Ref) bool {
	return len(rest.IsValidPathSegmentName(ref.Name)) == 0 && len(rest.IsValidPathSegmentName(namespaceOf(ref))) == 0
}

func pathOf(ref fact.Ref) string {
	prefix := "/api/" + ref.Resource.APIVersion
	if strings.Contains(ref.Resource.APIVersion, "/") {
		prefix = "/apis/" + ref.Resource.APIVersion
	}
	if namespace := namespaceOf(ref); namespace != "" {
		prefix += "/namespaces/" + url.PathEscape(namespace)
	}
	return path.Join(prefix, url.PathEscape(ref.Resource.Plural), url.PathEscape(ref.Name))
}
