// Package dropin holds tf to the engine that it stands in for.
//
// Each testdata/NAME.txtar is a shell script with its files. It runs twice: with
// tf and a rule that turns "unpatched" into "by rule", and with the bare engine
// on files in which that was done by hand. Exit codes, stdout, state, the files
// left behind, and stderr but for tf's own messages must agree.
//
// In a script, "t CODE ARGS..." runs the one or the other and expects that exit
// code. "fails ARGS..." expects exit code 1 and an error, which tf may word in its
// own way. Lines at its top may say:
//
//	# engines: tofu terraform   run on these only, not the oldest two as well
//	# terminal: yes no          run on a terminal, and give these answers to prompts
//	# backend: http             serve a state backend at $TF_HTTP_ADDRESS
//	# providers: stock          mirror the real archive, external and local providers
//
// The other tests cover faults, flags, callers, hosted providers and provider versions.
package dropin
