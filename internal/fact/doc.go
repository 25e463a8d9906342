// Package fact has the types of what tf reads before it judges a change: package sources,
// Zarf's records, Helm's releases, the cluster's objects, and what a chart renders.
//
// A read that fails is a fact too. Each type has a Problem, which says why the read
// failed in words that are fit to be shown. This package reads nothing itself.
package fact
