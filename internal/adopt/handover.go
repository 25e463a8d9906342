package adopt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/verdict"
)

// A Script frees an alias's workload for the package that it really is.
type Script struct {
	Text     []byte
	Warnings []string // as those of an Adoption
	Changes  bool
}

// Handover writes the script for an alias, or refuses where it cannot be sure that the
// package in source would take over all of the alias's workload and nothing else.
func Handover(ctx context.Context, in Input, alias fact.ID, source string) (*Script, error) {
	entry := &bundle.Package{Name: alias.Name, Namespace: alias.Namespace}
	if in.Bundle == nil {
		in.Bundle = &bundle.Bundle{Packages: []bundle.Package{*entry}}
	}
	if bundle.IsHCL(in.Bundle.Field.String()) {
		return nil, fmt.Errorf("%s deploys no package under an alias: only a bundle in YAML can", in.Bundle.Field)
	}
	position := slices.IndexFunc(in.Bundle.Packages, func(p bundle.Package) bool { return idOf(&p) == alias })
	if position < 0 {
		return nil, fmt.Errorf("%s has no package %q", in.Bundle.Field, alias)
	}
	entry = &in.Bundle.Packages[position]

	d, err := in.joinAlias(ctx, entry, source)
	if err != nil {
		return nil, err
	}
	s, err := in.planScript(ctx, d)
	if err != nil {
		return nil, err
	}

	t := newTranslator(in, in.findSecrets(ctx, map[*bundle.Package]*deployment{entry: d}))
	for i := range position {
		t.pass(&in.Bundle.Packages[i])
	}
	r, err := t.translate(ctx, d, t.createAfter(d, s.Moves))
	if _, isObstacle := errors.AsType[*obstacleError](err); isObstacle {
		return nil, fmt.Errorf("%s cannot be handed over: %w", alias, err)
	}
	if err != nil {
		return nil, err
	}
	// The script is printed, so it cannot hold the secrets.
	variables, _ := inputsOf(r)
	for _, variable := range variables {
		t.warn("var.%s is a secret, and is not printed; set it before the apply. %s", variable.name, variable.description)
	}

	var block writer
	declareInputs(&block, r)
	r.write(&block)
	t.writeNotes(&block)
	s.Block = string(block.bytes())
	s.FirstApply = describe(t.effects)
	var text bytes.Buffer
	if err := s.write(&text); err != nil {
		return nil, err
	}
	return &Script{text.Bytes(), t.warnings, t.changes}, nil
}

func (in Input) joinAlias(ctx context.Context, entry *bundle.Package, source string) (*deployment, error) {
	record, err := in.Cluster.record(idOf(entry))
	if err != nil {
		return nil, err
	}
	d := &deployment{entry: entry, id: idOf(entry), record: record, source: source, architecture: record.Data.Metadata.Architecture}
	if err := checkSource(source); err != nil {
		return nil, err
	}
	d.holds, err = in.read(ctx, source, d.architecture)
	if err != nil {
		return nil, err
	}
	if err := in.readLive(ctx, d); err != nil {
		return nil, err
	}

	address, managed := in.Directory.Managed[d.id]
	switch {
	case !d.isAlias():
		return nil, fmt.Errorf("%s is not an alias: %s holds a package of that name, which can be imported as it is", d.id, source)
	case d.isOtherBuild() || record.Data.Metadata.AggregateChecksum == "":
		return nil, fmt.Errorf("%s does not hold the package that was deployed as %s: their checksums differ", source, d.id)
	case managed:
		return nil, fmt.Errorf("%s manages %s; take it out of the configuration, and run: tf state rm %s", address, d.id, verdict.ShellWord(address))
	}
	if moved, found := d.movedChart(); found {
		return nil, moved.Errorf("it puts a chart in a namespace of its own, which uds_package cannot say")
	}
	return d, errors.Join(d.checkComponents(), in.checkSoleOwner(d), d.checkHealthy())
}

// canonical returns the identity under which the provider will deploy the package.
func (d *deployment) canonical() fact.ID {
	return fact.ID{Namespace: d.id.Namespace, Name: d.definition().Metadata.Name}
}

func (in Input) checkSoleOwner(d *deployment) error {
	for _, other := range in.Cluster.Records {
		switch {
		case other.Secret == d.record.Secret:
			continue
		case other.Secret == d.canonical().Secret():
			return fmt.Errorf("the cluster has a record of %s already, beside that of %s", d.canonical(), d.id)
		case other.Unreadable != "":
			return fmt.Errorf("there is no telling whether another package shares a release with %s: %s", d.id, other.Flaw())
		}
		for _, release := range other.Releases() {
			if slices.Contains(d.record.Releases(), release) {
				return fmt.Errorf("%s shares release %s with %s", d.id, release, other.ID())
			}
		}
	}
	return nil
}

func (d *deployment) checkHealthy() error {
	var errs []error
	for _, c := range d.record.Unfinished() {
		errs = append(errs, fmt.Errorf("component %s is %s; deploy %s again until it succeeds", c.Name, c.Status, d.id))
	}
	if unreached := d.record.Unreached(); len(errs) == 0 && len(unreached) > 0 {
		errs = append(errs, d.stoppedBefore(unreached[0].Name))
	}
	for _, release := range d.record.Releases() {
		switch live := d.live[release]; {
		case live.Problem != "":
			errs = append(errs, fmt.Errorf("release %s cannot be read: %s", release, live.Problem))
		case live.Revision == 0:
			errs = append(errs, fmt.Errorf("the record of %s lists release %s, which does not exist; if a handover was cut short, run its script again", d.id, release))
		case live.Status != "deployed":
			errs = append(errs, fmt.Errorf("release %s is %s; deploy %s again until it succeeds", release, live.Status, d.id))
		}
	}
	return errors.Join(errs...)
}

// planScript pairs each of the alias's releases with the one that the package will have.
func (in Input) planScript(ctx context.Context, d *deployment) (script, error) {
	s := script{
		Alias: d.id, Canonical: d.canonical(), Context: in.Cluster.Context, UID: in.Cluster.UID,
		Backup: identifier("handover", d.id.String()),
	}
	var expected, targets []fact.Release
	for _, c := range d.components() {
		for _, chart := range c.Charts {
			s.Charts = append(s.Charts, d.chartRelease(chart))
			expected = append(expected, d.chartRelease(chart))
		}
		for _, manifest := range c.Manifests {
			from := d.release(manifest.Namespace, fact.RawReleaseName(d.id.Name, c.Name, manifest.Name))
			to := d.release(manifest.Namespace, fact.RawReleaseName(s.Canonical.Name, c.Name, manifest.Name))
			objects, err := objectsIn(d.live[from].Manifest, from.Namespace)
			if err != nil {
				return script{}, fmt.Errorf("release %s: %w", from, err)
			}
			s.Moves = append(s.Moves, move{from, to, d.live[from].Revision, objects})
			expected = append(expected, from)
			targets = append(targets, to)
		}
	}
	if err := d.checkReleases(expected); err != nil {
		return script{}, err
	}

	existing := in.Reader.Releases(ctx, targets)
	for _, release := range targets {
		if live := existing[release]; live.Revision > 0 || live.Problem != "" {
			return script{}, fmt.Errorf("release %s, which %s would install, is not known to be free", release, s.Canonical)
		}
	}
	return s, nil
}

// checkReleases fails unless the record has just the releases that the source's components give.
func (d *deployment) checkReleases(expected []fact.Release) error {
	recorded := d.record.Releases()
	for _, release := range recorded {
		if !slices.Contains(expected, release) {
			return fmt.Errorf("%s has release %s, which %s would not take over", d.id, release, d.source)
		}
	}
	for _, release := range expected {
		if !slices.Contains(recorded, release) {
			return fmt.Errorf("%s would install release %s, which %s does not have", d.source, release, d.id)
		}
	}
	for _, c := range d.definition().Components {
		if c.IsRequired() && c.Only.LocalOS == "" && !slices.Contains(d.deployed(), c.Name) {
			return fmt.Errorf("the record of %s lacks the required component %s", d.id, c.Name)
		}
	}
	return nil
}

// createAfter is the cluster as the script leaves it, but that each raw release is still there under its new name.
// The script deletes those, so this is the last chance to compare the variables in their manifests.
func (t *translator) createAfter(d *deployment, moves []move) trial {
	trial := t.importInto(d)
	trial.imports = false
	trial.moves = moves
	trial.cluster.Records = slices.DeleteFunc(slices.Clone(t.Cluster.Records), func(r fact.Record) bool { return r.Secret == d.record.Secret })
	trial.releases = maps.Clone(d.live)
	for _, m := range moves {
		trial.releases[m.To] = d.live[m.From]
		delete(trial.releases, m.From)
	}
	return trial
}
