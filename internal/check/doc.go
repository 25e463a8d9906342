// Package check reads what the guards need, and has package guard judge by it.
//
// A [Policy] is the guard blocks of the rule files. A [Verifier] takes a plan, asks
// guard what must be read for it, reads that through package zarf, and returns a
// report. An [Inventory] sets a cluster's packages beside those in state.
//
// A check that lets an apply begin also returns a briefing: all that it knew, as
// JSON. The process that hosts the provider makes a [Judge] of it, which checks each
// change again at the moment that it is made ("in flight").
package check
