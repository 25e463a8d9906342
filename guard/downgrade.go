package guard

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/go-version"

	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// downgrade finds a source with a lower version than the deployed one. Versions that are no numbers have no order.
func downgrade(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !p.Redeploys() || !p.HasSoundRecord() || p.Source.Package == nil || p.Renames() {
			continue
		}
		from, to := lastFinishedVersion(f, p), p.Source.Package.Metadata.Version
		if older(to, from) {
			findings = append(findings, about(p, Warn,
				fmt.Sprintf("%s would take package %q back from %s to %s", p.Label(), p.ID(), from, to),
				"The older version may not read what the newer one has stored."))
		}
	}
	return findings
}

// lastFinishedVersion returns the version of p's last deployment that finished, or "" if that is not known.
// A failed upgrade puts its version in the record, and leaves the old source in state.
func lastFinishedVersion(f *forecast.Forecast, p *forecast.Package) string {
	switch {
	case p.Record.Finished():
		return p.Record.Data.Metadata.Version
	case p.LastSource.Package == nil || f.NeverFinished(p):
		return ""
	}
	return p.LastSource.Package.Metadata.Version
}

var (
	// counted matches the start of a suffix such as "uds.3-upstream" or "rc1".
	counted = regexp.MustCompile(`^([a-z]+)\.?(\d+)`)
	// early matches a suffix that comes before the release itself.
	early = regexp.MustCompile(`^(alpha|beta|rc)(\b|\d)`)
)

// older reports whether version a comes before b. Semantic versioning would also order the suffixes,
// but in UDS those are mostly a flavor, as in 1.0.0-upstream, or count repackagings, as in 1.0.0-uds.3.
func older(a, b string) bool {
	x, xErr := version.NewVersion(a)
	y, yErr := version.NewVersion(b)
	if xErr != nil || yErr != nil {
		return false
	}
	if order := slices.Compare(x.Segments64(), y.Segments64()); order != 0 {
		return order < 0
	}
	xCount, yCount := counted.FindStringSubmatch(x.Prerelease()), counted.FindStringSubmatch(y.Prerelease())
	if xCount != nil && yCount != nil && xCount[1] == yCount[1] {
		m, _ := strconv.Atoi(xCount[2]) // too large a count is the largest int
		n, _ := strconv.Atoi(yCount[2])
		return m < n
	}
	return early.MatchString(x.Prerelease()) && (!early.MatchString(y.Prerelease()) || x.LessThan(y))
}
