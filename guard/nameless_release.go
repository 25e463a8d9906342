package guard

import (
	"fmt"
	"slices"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/forecast"
	"github.com/tapguard/tapguard/internal/verdict"
)

// dropNameless is a jq program that takes the nameless releases out of a record's Secret.
const dropNameless = `.data.data |= (@base64d | fromjson | del(.deployedComponents[].installedCharts[]? | select(.chartName == "")) | tojson | @base64)`

// namelessReleases is the part of deploy-would-fail that is about a record which a failed removal has damaged.
func namelessReleases(f *forecast.Forecast) []verdict.Finding {
	var findings []verdict.Finding
	for _, p := range f.Packages {
		if !f.IsJudged(p) || !p.HasSoundRecord() {
			continue
		}
		at := slices.IndexFunc(p.Record.DeployedComponents, func(c fact.DeployedComponent) bool {
			return c.ListsNamelessRelease() && (p.Removes() || p.RemovesComponent(c.Name))
		})
		if at < 0 {
			continue
		}
		mend := fmt.Sprintf("kubectl get secret %s --namespace zarf --output json | jq %s | kubectl replace --filename -",
			verdict.ShellWord(p.Record.Secret), verdict.ShellWord(dropNameless))
		findings = append(findings, about(p, Block,
			fmt.Sprintf("the removal of %s would fail: its record lists a release without a name, in component %s", p.Label(), p.Record.DeployedComponents[at].Name),
			"Zarf leaves such an entry when a removal fails. It would uninstall the later components, and then stop there.",
			Hint{Text: "take that entry out of the record. No object is touched:", Shell: mend}))
	}
	return findings
}
