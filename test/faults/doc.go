// Package faults is the fault matrix: each read that the guards make, in each way
// that it can fail, on a change that must be refused or cannot be judged. It runs the guards in
// process, with little patience, against a real API server and registry.
//
// No cell applies. Four only warn before the prompt and are refused in flight, since
// an apply may yet create what they lack: a kubeconfig that is missing or empty,
// an archive that is missing, and a tag that is missing.
//
// The reads that need tf's own binary (rules, stamp, lock file and the engine's
// answers) are the story guards/fault_matrix.txtar.
package faults
