// Package api holds the public packages to what earlier releases export: nothing
// may change or go, and nothing may be added by accident.
//
// Each testdata/RELEASE/PACKAGE.go declares a package's API as it was released.
// Add a directory for a new release, and never change one. testdata/added.txt
// lists what has been added on purpose since the last release.
package api
