// Package render works out the objects of one release, as Zarf and Helm will at its deployment.
//
// A template cannot be stopped, so the work is done in a child: tf's own executable, started
// in a hidden role. A [Renderer] keeps a few children, and answers their lookups. A child
// watches its own time and memory, and ends when it passes a limit. A [Memory] spares the
// later checks of one apply the jobs that have not changed.
//
// In the child a worker takes the steps of Helm's install or upgrade, with Helm's own loader
// and engine. Functions that are random or read the clock are replaced with stand-ins, which
// give the same results for the same job. Each rendered document then goes through what Helm
// and Zarf's post-renderer do to it. That parses and writes a document several times, so a
// plain document, which all that rewriting would not change, is parsed only once.
//
// Helm's pkg/action has these steps too. It is left out because it doubles what Helm adds to
// tf's size and start-up.
package render
