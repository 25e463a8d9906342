// Package run carries out tf's commands.
//
// Each command is a function that takes a [Call], which is all that tf was started
// with, and reads as a short list of steps. Its first step settles a [Context]: the
// directory, workspace, engine, rules and configuration, each looked up once. Every
// later step is handed that value, so no two steps can disagree.
//
// Where there is nothing to patch and nothing to guard, tf becomes the engine.
// Otherwise it opens a session, in which it stays alive and starts the engine for
// each step: planning, showing the plan to the guards, and applying it.
//
// Stdout belongs to the engine, except under "tf tap" and "tf guard". tf speaks on
// stderr, after "tf: ", and not at all on commands that it passes through.
package run
