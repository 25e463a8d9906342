// Package check puts a plan, or an import, before the guards.
//
// A [Verifier] turns the plan into changes, has package survey make their forecast, has package
// guard judge it, and returns a report. It also keeps the stamp that ties a verdict to a saved plan.
//
// A check that lets an apply begin returns a briefing too. The process that hosts
// the provider hands it to package inflight, which checks each change again.
package check
