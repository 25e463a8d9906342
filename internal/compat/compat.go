// Package compat holds the one table of what differs between versions of the UDS provider, and of the Zarf inside it.
//
// A provider's binary names the Zarf that it was built with, and [InDirectory] picks a [Row] by that.
// The rest of tf reads the row's fields, and compares no versions. docs/provider.md shows the same table.
package compat

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/semver"
)

// A Row says how one range of versions behaves. Each field names something that
// only older versions do, so the zero Row stands for the newest version that tf knows.
type Row struct {
	RefusesUnmappedValues bool // the provider refuses a value that no chart maps, even if a template reads it
	FailsToDeleteAbsent   bool // the provider fails to delete a package that has no record
	ReadsOnlyV1alpha1     bool // Zarf finds a v1beta1 package's files by its v1alpha1 definition
	SharesValues          bool // Zarf copies no mapped value, so an override of one chart can reach the next

	// NewerZarf is the provider's Zarf if that is newer than the table, which may then be wrong about it.
	NewerZarf string
}

// NewestZarf is the last minor version that the table covers.
const NewestZarf = "v1.0"

// table is in the order of Zarf's minor versions. A row holds until the next one begins.
var table = []struct {
	since string
	Row
}{
	{"v0.0", Row{RefusesUnmappedValues: true, FailsToDeleteAbsent: true, ReadsOnlyV1alpha1: true, SharesValues: true}},
	{"v0.88", Row{SharesValues: true}},
	{NewestZarf, Row{}},
}

// ForZarf returns the row for a version of Zarf, or the newest row if the text is no version.
func ForZarf(version string) Row {
	minor := semver.MajorMinor(version)
	if minor == "" {
		return Row{}
	}
	var row Row
	for _, entry := range table {
		if semver.Compare(minor, entry.since) >= 0 {
			row = entry.Row
		}
	}
	if semver.Compare(minor, NewestZarf) > 0 {
		row.NewerZarf = version
	}
	return row
}

// InDirectory returns the row for the provider that is installed in a directory.
// It is the newest row if there is no binary to ask, as when the provider is a script.
func InDirectory(dir, providerType string) Row {
	entries, _ := os.ReadDir(dir) // a provider that is not installed has no directory
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "terraform-provider-"+providerType) {
			continue
		}
		if info, err := buildinfo.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			return ForZarf(zarfIn(info))
		}
	}
	return Row{}
}

// zarfIn returns the version of Zarf that a program requires, or "". A fork
// that replaces Zarf has version numbers of its own, so those are not looked at.
func zarfIn(info *debug.BuildInfo) string {
	zarf := regexp.MustCompile(`^github\.com/zarf-dev/zarf(/v\d+)?$`)
	for _, module := range info.Deps {
		if zarf.MatchString(module.Path) {
			return module.Version
		}
	}
	return ""
}
