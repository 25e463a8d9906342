// Package faults is the fault matrix: each read that the guards make, in each way
// that it can fail, on a change that must be refused. It runs the guards in
// process, with little patience, against a real API server and registry.
//
// The reads that need tf's own binary (rules, stamp, lock file and the engine's
// answers) are the story guards/fault_matrix.txtar.
package faults
