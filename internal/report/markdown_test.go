package report

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/internal/verdict"
)

// shopUpgrade loses a volume and a release, and has a finding of each severity. name is that of the volume and its release.
func shopUpgrade(name string) Report {
	image := verdict.FieldChange{Path: "spec.template.spec.containers[web].image", Action: verdict.FieldChanged, IsImage: true, Before: `"shop:1"`, After: `"shop:2"`}
	shop := verdict.ReleaseChange{Release: "shop/" + name, Action: verdict.Upgrade, Rendered: true, Objects: []verdict.ObjectChange{
		{Kind: "Job", Namespace: "shop", Name: "migrate", Action: verdict.Create, Hook: true},
		{
			Kind: "Deployment", Namespace: "shop", Name: "web", Action: verdict.Update, Restarts: true,
			Fields: []verdict.FieldChange{image}, Images: []verdict.ImageChange{{Before: "shop:1", After: "shop:2"}},
		},
		{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: name, Action: verdict.Delete, HoldsData: true},
	}}
	return Report{
		Previews: []verdict.Preview{
			{Address: "uds_package.blog", Action: "create", Incomplete: "its source has not been read"},
			{Address: "uds_package.shop", Action: "update", Package: "shop", From: "1", To: "2", Releases: []verdict.ReleaseChange{
				{Release: "shop/search", Action: verdict.Orphan}, shop,
			}},
		},
		Findings: []verdict.Finding{
			{Check: "data-loss", Severity: verdict.Block, Summary: "a claim would go", Detail: "So would its volume."},
			{Check: "drift", Severity: verdict.Warn, Summary: "an edit would be undone", Hints: []verdict.Hint{{Text: "keep it"}}},
			{Check: "component-dropped", Severity: verdict.Waived, Summary: "search is dropped", Waiver: &verdict.Waiver{Reason: "It moved.", At: verdict.Position{File: "tap.hcl", Line: 2}}},
		},
		Notes: []string{"there was no dry run"},
	}
}

func TestACommentIsInTheOrderThatAReviewerNeeds(t *testing.T) {
	want := strings.ReplaceAll(`## tapguard: refused

1 finding must be resolved first. 1 warning, 1 waived finding.

Objects: 1 to delete, 1 to restart. The preview of 1 package is incomplete.

### What is lost

- **delete** PersistentVolumeClaim shop/uploads (holds data), in uds_package.shop
- **orphan** shop/search (keeps running, no longer deployed), in uds_package.shop

### Error: 'data-loss'

a claim would go

So would its volume.

**Note:** there was no dry run

### Warning: 'drift'

an edit would be undone

<details><summary>Details</summary>

**Hint:** keep it

</details>

### Waived: 'component-dropped'

search is dropped

- reason:  It moved. (tap.hcl:2)

### Preview: uds_package.shop: update "shop" 1 -\> 2

| Action | What | Change |
|---|---|---|
| **delete** | PersistentVolumeClaim shop/uploads | holds data |
| **orphan** | shop/search (keeps running, no longer deployed) |  |
| restart | Deployment shop/web | image shop:1 -\> shop:2 |
| hook | Job shop/migrate |  |
| upgrade | shop/uploads |  |

<details><summary><code>upgrade shop/uploads: 3 objects</code></summary>

'''text
delete  PersistentVolumeClaim shop/uploads  holds data
restart Deployment shop/web
  change  spec.template.spec.containers[web].image: "shop:1" -> "shop:2"
hook    Job shop/migrate
'''

</details>

### Preview: uds_package.blog: create

Not all of its releases are known: its source has not been read.
`, "'", "`")
	if diff := cmp.Diff(want, written(t, shopUpgrade("uploads"), Formats["markdown"])); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAQuietPassIsOneLine(t *testing.T) {
	for line, r := range map[string]Report{
		"Verified 2 packages on prod.":   {Verified: 2, Cluster: &Cluster{Server: "prod"}},
		"été.json belongs to plan.json.": {Fallback: "été.json belongs to plan.json"},
	} {
		want := "## tapguard: passed\n\n" + line + "\n"
		if got := written(t, r, Formats["markdown"]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheManualShowsTheTopOfAComment(t *testing.T) {
	page, err := os.ReadFile("../../docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	top, _, _ := strings.Cut(written(t, shopUpgrade("uploads"), Formats["markdown"]), "\n### Error")
	if !strings.Contains(string(page), "```text\n"+top+"```") {
		t.Errorf("the page does not show:\n%s", top)
	}
}

func TestManyLossesAreCounted(t *testing.T) {
	release := verdict.ReleaseChange{Release: "db/db", Action: verdict.Upgrade, Rendered: true}
	for i := range 32 {
		release.Objects = append(release.Objects, verdict.ObjectChange{Kind: "PersistentVolume", Name: fmt.Sprint(i), Action: verdict.Delete, HoldsData: true})
	}
	got := written(t, Report{Previews: []verdict.Preview{{Releases: []verdict.ReleaseChange{release}}}}, Formats["markdown"])
	listed, inTable := strings.Count(got, "\n- **delete**"), strings.Count(got, "\n| **delete**")
	if listed != 30 || inTable != 32 || !strings.Contains(got, "\n- and 2 more\n") || !strings.Contains(got, "32 to delete") {
		t.Errorf("%d are listed and %d are in the table of:\n%s", listed, inTable, got)
	}
}

func TestALongCommentGivesUpTheDetailsOfReleasesFirst(t *testing.T) {
	r := shopUpgrade("uploads")
	web := &r.Previews[1].Releases[1].Objects[1]
	web.Fields = slices.Repeat(web.Fields, 1000)

	got := written(t, r, Formats["markdown"])
	for _, kept := range []string{"- **delete**", "So would its volume.", "**Note:**", "**Hint:** keep it", "| restart |", "uds_package.blog", "1 part shortened"} {
		if !strings.Contains(got, kept) {
			t.Errorf("%s is missing from:\n%.2000s", kept, got)
		}
	}
	if len(got) > maxComment {
		t.Errorf("the comment has %d bytes", len(got))
	}
}

func TestANameCannotBreakOutOfAReleasesDetails(t *testing.T) {
	got := written(t, shopUpgrade("</summary></details>\n```\n<b>"), Formats["markdown"])
	for _, want := range []string{
		"<code>upgrade shop/&lt;/summary&gt;&lt;/details&gt;\\n```\\n&lt;b&gt;: 3 objects</code></summary>\n",
		"\n````text\ndelete  PersistentVolumeClaim shop/</summary></details>\\n```\\n<b>  holds data\n",
		`- **delete** PersistentVolumeClaim shop/\</summary\>\</details\>`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}
