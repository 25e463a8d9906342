// Package api holds the public packages to what earlier releases export.
//
// Each testdata/RELEASE/PACKAGE.go declares a package's API as it was released.
// Add a directory for a new release, and never change one.
package api
