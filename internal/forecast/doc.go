// Package forecast works out what a set of changes will do: to Zarf's records, to Helm's releases, and to their values and objects.
//
// It reads nothing itself. [Begin] returns a [Draft], which says step by step what must be read
// and takes the answers. [Draft.Finish] then returns the [Forecast], which the checks only read.
// [Draft.FinishWithObjects] also has package rollout play the change through, object by object.
//
// Three words of our own:
//   - A package's target is the identity that it will be deployed as.
//   - A claim is a Helm release that a deployment will install or upgrade.
//   - An outcome is what one package's change does to one Helm release.
//
// Some things are not known before the apply. A check that runs "later" knows more:
// the one before the apply's prompt, or the one in flight, when the provider is about to act.
package forecast
