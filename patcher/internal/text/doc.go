// Package text is the patcher's lowest layer. It knows where things are in a file
// of HCL or JSON, and nothing of what they mean.
//
// A [Scanner] skims text without building anything. [File.Check] uses it to refuse
// what would overwhelm HCL's parsers, and [Outline] to find the top-level blocks of
// a [Document], so that only those which a rule matches need be parsed. The way
// back is [Document.Splice], which puts each [Edit] into the file and tells which
// lines changed. [Quote], [Enclosed] and [Reindent] prepare text for a new place.
package text
