package adopt

import (
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tapguard/tapguard/guard"
)

// A trial is the cluster as a resource's first apply will find it.
type trial struct {
	imports  bool // the package's record is there to be imported; otherwise the resource is created
	id       guard.ID
	cluster  guard.Cluster
	source   guard.Source
	releases map[guard.Release]guard.LiveRelease
}

func (t *translator) importInto(d *deployment) trial {
	cluster := guard.Cluster{UID: t.Cluster.UID, Records: t.Cluster.Records, Reached: true, Listed: true}
	return trial{imports: true, id: d.id, cluster: cluster, source: d.holds, releases: d.live}
}

// A verdict is what the guards make of a resource.
type verdict struct {
	changes []string // what its first apply would change, or be refused for
	doubts  []string // what cannot be told beforehand
}

// noWorseThan reports whether the other verdict has all that this one has to say.
func (v verdict) noWorseThan(other verdict) bool {
	others := slices.Concat(other.changes, other.doubts)
	return !slices.ContainsFunc(slices.Concat(v.changes, v.doubts), func(line string) bool { return !slices.Contains(others, line) })
}

// judge reads the resource back from its HCL, so the verdict is on what is written and not on what was meant.
func (t trial) judge(r *resource) (verdict, error) {
	change, err := plannedChange(r)
	if err != nil {
		return verdict{}, fmt.Errorf("the block for %s cannot be read back: %w", t.id, err)
	}
	change.Actions = tfjson.Actions{tfjson.ActionCreate}
	if t.imports {
		change.Actions = tfjson.Actions{tfjson.ActionUpdate}
		change.Importing = &tfjson.Importing{ID: t.id.String()}
		change.Before = map[string]any{"id": t.id.String(), "name": t.id.Name, "namespace": t.id.Namespace}
	}
	result := guard.Check(guard.Input{
		Plan: &tfjson.Plan{ResourceChanges: []*tfjson.ResourceChange{{
			Address: r.address(), Mode: tfjson.ManagedResourceMode, Type: resourceType, Name: r.name, ProviderName: providerSource, Change: change,
		}}},
		Cluster:  t.cluster,
		Sources:  map[string]guard.Source{r.address(): t.source},
		Releases: t.releases,
	})

	var v verdict
	for _, c := range result.Previews {
		for _, release := range c.Releases {
			v.addRelease(r.address(), release)
		}
	}
	for _, finding := range result.Findings {
		v.addFinding(finding)
	}
	return v, nil
}

func (v *verdict) addRelease(address string, release guard.ReleaseChange) {
	if release.Problem != "" {
		v.doubts = append(v.doubts, fmt.Sprintf("%s: the values of release %s were not compared: %s", address, release.Release, release.Problem))
	}
	if release.Action == guard.Install {
		v.changes = append(v.changes, fmt.Sprintf("%s would install release %s, which the cluster does not have", address, release.Release))
		return
	}
	var changed, unknown []string
	for _, value := range release.Values {
		if value.Action == guard.ValueUnknown {
			unknown = append(unknown, value.Path)
		} else {
			changed = append(changed, fmt.Sprintf("%s %s", value.Action, value.Path))
		}
	}
	if len(changed) > 0 {
		v.changes = append(v.changes, fmt.Sprintf("%s would still change release %s: %s", address, release.Release, strings.Join(changed, ", ")))
	}
	if len(unknown) > 0 {
		v.doubts = append(v.doubts, fmt.Sprintf("%s: only the apply can tell these values of release %s: %s", address, release.Release, strings.Join(unknown, ", ")))
	}
}

// toldElsewhere are the checks whose findings the changes and the translator's warnings already cover.
var toldElsewhere = []string{"values-reset", "other-build", "drift"}

func (v *verdict) addFinding(finding guard.Finding) {
	if slices.Contains(toldElsewhere, finding.Check) {
		return
	}
	line := fmt.Sprintf("%s [%s]", finding.Summary, finding.Check)
	if finding.Severity == guard.Block {
		v.changes = append(v.changes, line)
	} else {
		v.doubts = append(v.doubts, line)
	}
}
