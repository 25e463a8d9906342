package report

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/guard"
	"github.com/tapguard/tapguard/internal/verdict"
)

// The part of SARIF 2.1.0 that is written.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string             `json:"ruleId"`
		Level        string             `json:"level"`
		Message      sarifText          `json:"message"`
		Locations    []sarifLocation    `json:"locations"`
		Suppressions []sarifSuppression `json:"suppressions,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation"`
		Logical []sarifName `json:"logicalLocations,omitempty"`
	}
	sarifName struct {
		Name string `json:"fullyQualifiedName"`
		Kind string `json:"kind"`
	}
	sarifSuppression struct {
		Kind          string `json:"kind"`
		Justification string `json:"justification"`
	}
)

// sarifEscaper keeps text from being read as a link. Braces need no escape:
// SARIF takes them for placeholders only in a message that has arguments, and these have none.
var sarifEscaper = strings.NewReplacer("](", `\](`)

func (r Report) writeSARIF(w io.Writer) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Rules = "tapguard", []sarifRule{}
	for _, f := range r.Findings {
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Check }) {
			driver.Rules = append(driver.Rules, sarifRule{f.Check, sarifText{cmp.Or(guard.Describe(f.Check), f.Check)}})
		}
		result := sarifResult{
			RuleID:    f.Check,
			Level:     map[verdict.Severity]string{verdict.Block: "error", verdict.Warn: "warning", verdict.Waived: "note"}[f.Severity],
			Message:   sarifText{sarifEscaper.Replace(strings.TrimSpace(Printable(title(f)) + "\n\n" + r.body(f, "")))},
			Locations: []sarifLocation{r.sarifLocation(f)},
		}
		// GitHub ignores suppressions, so the level and the message have to say that a finding is waived.
		if f.Waiver != nil {
			result.Suppressions = []sarifSuppression{{"external", f.Waiver.Reason}}
		}
		run.Results = append(run.Results, result)
	}
	return WriteDocument(w, sarifLog{
		Schema:  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	})
}

// sarifLocation falls back on the working directory: code scanning rejects a whole log if one result has no file.
func (r Report) sarifLocation(f verdict.Finding) sarifLocation {
	var l sarifLocation
	l.Physical.Artifact.URI = (&url.URL{Path: r.repositoryPath(cmp.Or(f.At.File, "."))}).String()
	l.Physical.Region.StartLine = f.At.Line
	if f.Address != "" {
		l.Logical = []sarifName{{f.Address, "resource"}}
	}
	return l
}
