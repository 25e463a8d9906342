package rollout

import (
	"slices"
	"sync"

	"github.com/tapguard/tapguard/internal/crd"
	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
)

// A player plays the sequences of one change.
type player struct {
	world World
	api   fact.API // what the cluster serves today

	mu    sync.Mutex
	today map[fact.Ref]fact.Found

	schemas schemas

	readAhead func() // reads the stored objects of every step, once
	dryRuns   sync.WaitGroup
}

// Play plays each sequence after those that it waits for, and fills in its steps.
func Play(world World, api fact.API, sequences []*Sequence) {
	p := &player{world: world, api: api, today: map[fact.Ref]fact.Found{}}
	p.schemas.compiled = map[schemaKey]*crd.Schema{}
	var steps []*Step
	for _, sequence := range sequences {
		sequence.done = make(chan struct{})
		steps = append(steps, sequence.Steps...)
	}

	// Most objects stay in their releases. So they are read in one go, while the first charts are rendered.
	var stored []fact.Ref
	for _, s := range steps {
		s.player, s.api = p, api
		if s.Command == nil && s.Gap.Kind == NoGap {
			world.Expect(1)
			stored = append(stored, s.refsOf(s.Stored)...)
		}
	}
	p.readAhead = sync.OnceFunc(func() { p.find(stored) })

	var playing sync.WaitGroup
	playing.Go(p.readAhead)
	for _, sequence := range sequences {
		playing.Go(sequence.play)
	}
	playing.Wait()
	p.dryRuns.Wait()
	findPeers(steps)
	findAddressRivals(steps)
}

func (q *Sequence) play() {
	defer close(q.done)
	var earlier []*Step
	for _, awaited := range q.After {
		<-awaited.done
		earlier = append(earlier, awaited.Steps...)
	}
	for _, s := range q.Steps {
		s.Earlier, s.afterOthers = slices.Clip(earlier), q.AfterOthers
		if s.Command == nil && s.Gap.Kind == NoGap {
			s.play()
		}
		earlier = append(earlier, s)
	}
}

func (s *Step) play() {
	for _, earlier := range s.Earlier {
		s.api = withDefinitions(s.api, earlier.Objects)
	}
	if s.Job == nil {
		s.uninstall()
	} else {
		s.deploy()
	}

	// No later step depends on the answers, so they are gathered meanwhile.
	s.player.dryRuns.Go(func() {
		s.findCasualties()
		s.dryRun()
		s.findMisfits()
		s.player.world.Done()
	})
}

// find returns what the cluster holds today. It asks for each thing once.
func (p *player) find(refs []fact.Ref) []fact.Found {
	p.mu.Lock()
	unread := slices.DeleteFunc(slices.Clone(refs), func(ref fact.Ref) bool {
		_, read := p.today[ref]
		return read
	})
	p.mu.Unlock()

	answers := p.world.Find(unread)

	p.mu.Lock()
	defer p.mu.Unlock()
	for i, ref := range unread {
		p.today[ref] = answers[i]
	}
	found := make([]fact.Found, len(refs))
	for i, ref := range refs {
		found[i] = p.today[ref]
	}
	return found
}

func findPeers(steps []*Step) {
	byKey := map[manifest.Key][]*Object{}
	for _, s := range steps {
		for key, o := range s.byKey {
			byKey[key] = append(byKey[key], o)
		}
	}
	for _, objects := range byKey {
		for i, o := range objects {
			o.Peers = slices.Concat(objects[:i], objects[i+1:])
		}
	}
}
