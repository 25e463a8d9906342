package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"

	discovery "k8s.io/api/apidiscovery/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/zarf"
)

// aggregated asks for every group's kinds in one answer. Kubernetes 1.27 to 1.29 have only v2beta1, which has the same fields.
const aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
	"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"

var errNotAllowed = errors.New("no permission to list the kinds that the API server has")

var errNoDiscovery = errors.New("the API server does not list its kinds as Kubernetes 1.27 and later do")

// API returns the server's version and kinds, in one round trip.
func (c *Client) API(ctx context.Context) fact.API {
	var api fact.API
	var core, named discovery.APIGroupDiscoveryList
	var versionErr, coreErr, namedErr error
	var requests sync.WaitGroup
	requests.Go(func() { api.Version, versionErr = c.version(ctx) })
	requests.Go(func() { core, coreErr = c.groups(ctx, "/api") })
	requests.Go(func() { named, namedErr = c.groups(ctx, "/apis") })
	requests.Wait()
	if err := cmp.Or(versionErr, coreErr, namedErr); err != nil {
		return fact.API{Problem: err.Error(), Forbidden: errors.Is(err, errNotAllowed)}
	}

	for _, group := range append(core.Items, named.Items...) {
		for _, version := range group.Versions { // the preferred one comes first
			apiVersion := schema.GroupVersion{Group: group.Name, Version: version.Version}.String()
			if version.Freshness == discovery.DiscoveryFreshnessStale {
				api.Unlisted = append(api.Unlisted, apiVersion)
			} else {
				api.Resources = append(api.Resources, resourcesOf(apiVersion, version.Resources)...)
			}
		}
	}
	return api
}

func resourcesOf(apiVersion string, listed []discovery.APIResourceDiscovery) []fact.Resource {
	var resources []fact.Resource
	for _, r := range listed {
		if r.ResponseKind == nil || r.ResponseKind.Kind == "" {
			continue // it has only subresources
		}
		resources = append(resources, fact.Resource{
			APIVersion: apiVersion,
			Kind:       r.ResponseKind.Kind,
			Plural:     r.Resource,
			Namespaced: r.Scope == discovery.ScopeNamespace,
		})
	}
	return resources
}

func (c *Client) version(ctx context.Context) (fact.KubeVersion, error) {
	version, err := read[fact.KubeVersion](ctx, c, zarf.Request{Method: http.MethodGet, Path: "/version"})
	if err == nil && version.GitVersion == "" {
		err = errUnexpected
	}
	return version, err
}

func (c *Client) groups(ctx context.Context, path string) (discovery.APIGroupDiscoveryList, error) {
	list, err := read[discovery.APIGroupDiscoveryList](ctx, c, zarf.Request{Method: http.MethodGet, Path: path, Accept: aggregated})
	if err == nil && list.Kind != "APIGroupDiscoveryList" {
		err = errNoDiscovery
	}
	return list, err
}

// read decodes the answer to a request that must succeed.
func read[T any](ctx context.Context, c *Client, r zarf.Request) (T, error) {
	var value T
	response, err := c.send(ctx, r)
	switch {
	case err != nil:
		return value, err
	case response.Status == http.StatusForbidden:
		return value, errNotAllowed
	case response.Status != http.StatusOK:
		return value, errors.New(response.Problem())
	case json.Unmarshal(response.Body, &value) != nil:
		return value, errUnexpected
	}
	return value, nil
}
