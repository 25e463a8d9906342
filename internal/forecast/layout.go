package forecast

import (
	"fmt"
	"slices"
	"sync"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/rollout"
	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/values"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A layout turns the packages' changes into the steps of a rollout.
type layout struct {
	f *Forecast

	canPlay bool // the cluster is there, and has said what it serves
	api     fact.API
	zarf    fact.ZarfState
}

func (l *layout) read(world rollout.World, deploys bool) {
	var reading sync.WaitGroup
	reading.Go(func() { l.api = world.API() })
	if deploys {
		reading.Go(func() { l.zarf = world.ZarfState() })
	}
	reading.Wait()
	l.canPlay = l.api.Problem == ""
}

// sequences returns one sequence for each package that is removed, and one for each that is deployed.
func (l *layout) sequences(changing []*Package) []*rollout.Sequence {
	// A package waits for all that its own dependencies wait for, so the count gives an order.
	awaited := map[*Package]map[string]bool{}
	for _, p := range changing {
		awaited[p], _ = l.f.Changes.Order.Awaited(p.Address)
	}
	changing = slices.SortedStableFunc(slices.Values(changing), func(a, b *Package) int { return len(awaited[a]) - len(awaited[b]) })

	var all []*rollout.Sequence
	var blocks []string // of each sequence that others can wait for; otherwise empty
	for _, p := range changing {
		block := change.Block(p.Address)
		var removal []*rollout.Sequence
		if p.Removes() {
			sequence := &rollout.Sequence{Steps: l.removal(p)}
			all, blocks = append(all, sequence), append(blocks, "")
			if p.Fate == change.DeletedFirst {
				removal, blocks[len(blocks)-1] = append(removal, sequence), block
			}
		}
		if !p.Deploys() {
			continue
		}

		sequence := &rollout.Sequence{AfterOthers: l.followsOtherResource(awaited[p])}
		for i, earlier := range all {
			if awaited[p][blocks[i]] && blocks[i] != block {
				sequence.After = append(sequence.After, earlier)
			}
		}
		sequence.After = append(sequence.After, removal...)
		if p.Fate == change.Updated {
			sequence.Steps = l.removal(p)
		}
		sequence.Steps = append(sequence.Steps, l.deployment(p)...)
		all, blocks = append(all, sequence), append(blocks, block)
	}
	return append(all, l.orphans(changing)...)
}

// orphans returns a sequence for each release that is left running, to show what uninstalling it by hand would do.
func (l *layout) orphans(changing []*Package) []*rollout.Sequence {
	var sequences []*rollout.Sequence
	for _, p := range changing {
		for _, o := range p.OutcomesWith(verdict.Orphan) {
			o.IfUninstalled = l.uninstall(p, o.Release)
			o.IfUninstalled.Imagined = true
			sequences = append(sequences, &rollout.Sequence{Steps: []*rollout.Step{o.IfUninstalled}})
		}
	}
	return sequences
}

// followsOtherResource reports whether a resource that is no package changes first. In flight that has happened.
func (l *layout) followsOtherResource(awaited map[string]bool) bool {
	return l.f.InFlight == nil && slices.ContainsFunc(l.f.Changes.Others, func(r change.Resource) bool {
		return r.Changes && awaited[change.Block(r.Address)]
	})
}

// removal returns the steps that uninstall a package, or the components that an update drops. Zarf goes from the last to the first.
func (l *layout) removal(p *Package) []*rollout.Step {
	var steps []*rollout.Step
	uninstalled := p.Uninstalled()
	if len(uninstalled) == 0 {
		return nil
	}
	for _, deployed := range slices.Backward(p.Record.DeployedComponents) {
		var onRemove v1alpha1.ZarfComponentActionSet
		i := slices.IndexFunc(p.Record.Data.Components, func(c v1alpha1.ZarfComponent) bool { return c.Name == deployed.Name })
		if i >= 0 && (p.Removes() || p.RemovesComponent(deployed.Name)) {
			onRemove = p.Record.Data.Components[i].Actions.OnRemove
		}
		steps = append(steps, commandSteps(onRemove.Before)...)
		for _, release := range slices.Backward(p.Record.ReleasesOf(deployed.Name)) {
			if o := p.OutcomeOf(release); slices.Contains(uninstalled, release) && o != nil && o.Removal == nil {
				o.Removal = l.uninstall(p, release)
				steps = append(steps, o.Removal)
			}
		}
		steps = append(steps, commandSteps(onRemove.After, onRemove.OnSuccess)...)
	}
	return steps
}

func (l *layout) uninstall(p *Package, release fact.Release) *rollout.Step {
	step := &rollout.Step{Address: p.Address, Release: release, Gap: l.clusterGap()}
	if step.Gap.Kind == rollout.NoGap {
		step.Stored, step.Gap = l.stored(release)
		step.StoredHooks, _ = manifest.Parse(l.f.Live(release).Hooks) // they are only listed
	}
	return step
}

func (l *layout) clusterGap() rollout.Gap {
	switch {
	case l.api.Problem != "":
		return rollout.GapOfRead(l.api.Problem, l.api.Forbidden)
	case l.canPlay:
		return rollout.Gap{}
	case l.f.Cluster.Reached || l.f.Cluster.Outage == fact.Failed && !l.f.NewCluster:
		return rollout.Gap{Kind: rollout.Reported, Reason: "the cluster cannot be read"}
	}
	return gapOfNewCluster
}

var gapOfNewCluster = rollout.Gap{Kind: rollout.NotYet, Reason: "the cluster does not exist yet"}

// stored returns the objects of the revision in force.
func (l *layout) stored(release fact.Release) ([]manifest.Object, rollout.Gap) {
	live := l.f.Live(release)
	switch {
	case l.f.ReadLater(live.Forbidden):
		return nil, rollout.Gap{Kind: rollout.Forbidden, Reason: "the release cannot be read: " + live.Problem}
	case live.Problem != "":
		return nil, rollout.Gap{Kind: rollout.Reported, Reason: "the release cannot be read: " + live.Problem}
	}
	objects, err := l.f.releases[release].objects()
	if err != nil {
		return nil, rollout.Gap{Kind: rollout.Unrendered, Reason: "the release's stored manifest " + err.Error()}
	}
	return objects, rollout.Gap{}
}

// deployment returns the steps that deploy a package.
func (l *layout) deployment(p *Package) []*rollout.Step {
	id, known := p.Target()
	if !known {
		return []*rollout.Step{{Gap: rollout.Gap{Kind: rollout.NotYet}}} // it stands for whatever the package has
	}
	p.planned = l.f.preparations(p.Source, id, p.plannedJob(), p, l.zarf)
	if l.f.lastIsDeployed(p) {
		p.last = l.f.preparations(p.LastSource, p.ID(), p.lastJob(), p, l.zarf)
	} else if p.Managed() && !p.JustImported() {
		p.last = l.f.preparations(p.Source, id, values.Job{Inputs: p.Before.Inputs, Components: p.Components}, p, l.zarf)
	}

	var steps []*rollout.Step
	for _, c := range p.Components {
		steps = append(steps, commandSteps(c.Actions.OnDeploy.Before)...)
		for i, claim := range p.Claims {
			// Two components can deploy one release, as in the init package. What counts is what the second leaves.
			again := slices.ContainsFunc(p.Claims[i+1:], func(later Claim) bool { return later.Release == claim.Release })
			if o := p.OutcomeOf(claim.Release); claim.Component == c.Name && !again && o != nil && o.Deploys() {
				o.Deployment = l.deploy(p, o, claim)
				steps = append(steps, o.Deployment)
			}
		}
		steps = append(steps, commandSteps(c.Actions.OnDeploy.After, c.Actions.OnDeploy.OnSuccess)...)
	}
	return steps
}

func (l *layout) deploy(p *Package, o *Outcome, claim Claim) *rollout.Step {
	step := &rollout.Step{Address: p.Address, Release: o.Release, Job: &o.job, Gap: l.deploymentGap(p)}
	var live fact.LiveRelease
	if o.Action == verdict.Upgrade {
		live = o.Live
	}
	switch {
	case step.Gap.Kind != rollout.NoGap:
	case o.FromState && o.Action == verdict.Upgrade:
		stored, _, gap := p.last.job(o.Release, secret.Unvaried, live)
		step.StoredJob, step.Gap = &stored, gap
	case o.Action == verdict.Upgrade || o.Live.Problem != "" && o.Action == verdict.Install:
		step.Stored, step.Gap = l.stored(o.Release)
	}
	if step.Gap.Kind != rollout.NoGap {
		return step
	}

	o.prepared = p.planned.of(o.Release, secret.Unvaried)
	o.job, o.Assumed, step.Gap = p.planned.job(o.Release, secret.Unvaried, live)
	if o.Fails {
		step.Gap.Kind = rollout.Reported
	}

	// A release keeps the method of its last revision, unless the package says otherwise. A first one is server-side.
	method := claim.serverSideApply()
	step.ServerSide = method == "true" || method != "false" && (live.ServerSide || !live.Exists())
	step.FromClientSide = !live.ServerSide
	step.ForceConflicts = step.ServerSide && l.f.ForcesConflicts[p.Address]
	step.DryRun = !l.f.Policy.NoDryRun && !o.FromState
	return step
}

// deploymentGap says why none of a package's releases can be rendered.
func (l *layout) deploymentGap(p *Package) rollout.Gap {
	switch {
	case !l.f.DeploysToExistingCluster(p):
		return gapOfNewCluster
	case !l.canPlay:
		return l.clusterGap()
	case p.ComponentsUnknown():
		return rollout.Gap{Kind: rollout.NotYet, Reason: "its components are not known until apply"}
	case l.zarf.Problem != "" && (!l.doesWithoutState() || p.Source.Package.Metadata.YOLO):
		return rollout.GapOfRead("Zarf's state cannot be read: "+l.zarf.Problem, l.zarf.Forbidden)
	}
	return rollout.Gap{}
}

// doesWithoutState reports whether Zarf's state is forbidden, and a note or the check cluster-unreachable says so.
func (l *layout) doesWithoutState() bool {
	return l.zarf.Forbidden && (!l.f.Applying || l.f.Cluster.Restricted)
}

func commandSteps(lists ...[]v1alpha1.ZarfComponentAction) []*rollout.Step {
	var steps []*rollout.Step
	for _, action := range slices.Concat(lists...) {
		if action.Wait == nil {
			steps = append(steps, &rollout.Step{Command: &rollout.Command{Label: fmt.Sprintf("action %q", nameOf(action)), Text: action.Cmd}})
		}
	}
	return steps
}
