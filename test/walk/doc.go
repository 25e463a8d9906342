// Package walk checks that tf always leaves a way out.
//
// A walk takes a small estate, an operator and a shop, through seeded steps: install, upgrade,
// change a value, add and drop a component, import, replace, destroy and revert. Any apply may
// fail or be cut off half-way. Two things must hold at each step:
//
//  1. If the bare engine would do no harm, tf does not block. To find out, the bare engine
//     applies each change that tf blocks, and the cluster is then put back.
//  2. If tf blocks, following its first hint leads to a pass within three hints, and loses
//     nothing that was neither asked for nor named.
//
// An apply that tf lets through must also succeed, unless the walk made it fail.
//
// The walks of one run share a cluster and a configuration, and take each step together.
//
//	TAPGUARD_TEST_PROVIDER=/path/to/terraform-provider-uds go test -v -timeout 60m ./test/walk -walks 25 -steps 10 -seed 100
package walk
