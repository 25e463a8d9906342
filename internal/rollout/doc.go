// Package rollout plays a change through as Zarf and Helm will make it, one release after another,
// and says what happens to each Kubernetes object. It changes nothing.
//
// The caller lays the change out as [Sequence]s of [Step]s. A step deploys a release, uninstalls
// one, or runs a command. [Play] renders each release, compares it with the manifest that Helm has
// stored, and asks the API server in a dry run whether it would take the objects.
//
// Each step sees the cluster as the earlier steps will have left it. The cluster of today is read
// through a [World], and the earlier steps' objects and kinds are laid over it (overlay.go).
package rollout
