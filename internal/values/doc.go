// Package values works out what Zarf hands to Helm for each release of a package.
//
// [Deploy] follows a deployment through its components. For each chart it fills
// in the values files (fill.go, template.go), parses them (parse.go), and lays
// the variables, mapped values and overrides over them (deploy.go). Raw
// manifests have no values, so their objects stand in for those (manifest.go).
// The result is a [Tree] for each release, which [Diff] compares with the live one.
// [Prepare] takes the same steps to give what the renderer needs.
//
// Part of the input is not known before the apply, and part is sensitive. Both
// are traced through text in one way: a word that nothing else spells, the
// blank, takes the value's place, and whatever holds the blank after parsing
// came from that value.
package values
