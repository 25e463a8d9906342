package zarf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/sync/errgroup"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/tapguard/tapguard/internal/fact"
)

const (
	// maxWholeLayer is the size up to which a component is fetched whole, and checked against its digest.
	// A larger one holds repositories or data, and only the small files are picked out of it.
	maxWholeLayer = 4 << 20
	// maxPicked bounds what is downloaded of such a layer.
	maxPicked = 64 << 20
	// worthSeeking is the gap from which a new request is quicker than reading on.
	worthSeeking = 256 << 10
)

// layers is a package in a registry, whose components are fetched only when they are asked for.
type layers struct {
	*collector
	repo     *remote.Repository
	location Location
	byTitle  map[string]ocispec.Descriptor
}

// AddComponents fetches more components into the Files that [SourceReader.ReadAll] has returned.
// Afterwards each has an entry for every component that was named.
func (r *SourceReader) AddComponents(ctx context.Context, wanted map[*fact.Files][]string) {
	var group errgroup.Group
	group.SetLimit(parallelPulls)
	var down sync.Map // by host, the error of one that did not answer; its other layers do not wait in turn
	for files, components := range wanted {
		stored, pulled := r.pulled.Load(files)
		if !pulled {
			continue // an archive's Files have every component from the start
		}
		l := stored.(*layers)
		for _, component := range components {
			group.Go(func() error {
				found, err := l.component(ctx, component, &down)
				l.addComponent(component, found, err)
				return nil
			})
		}
	}
	_ = group.Wait() // each failure is kept with its component
}

// Forget lets go of what was kept for AddComponents, which must not be given those Files again.
func (r *SourceReader) Forget(files *fact.Files) { r.pulled.Delete(files) }

func (l *layers) component(ctx context.Context, name string, down *sync.Map) (map[string]fact.File, error) {
	layer, exists := l.byTitle["components/"+name+".tar"]
	if !exists {
		return nil, nil // Zarf makes no archive of a component without files
	}
	host := l.repo.Reference.Registry
	if known, isDown := down.Load(host); isDown {
		return nil, word(known.(error), l.location.Pull)
	}
	files, err := persist(ctx, cmp.Or(l.location.patience, pullPatience), func(ctx context.Context) (map[string]fact.File, error) {
		return l.scan(ctx, layer)
	})
	if err == nil {
		return files, nil
	}
	if mayPass(err) {
		down.Store(host, err)
	}
	return nil, word(err, l.location.Pull)
}

func (l *layers) scan(ctx context.Context, layer ocispec.Descriptor) (map[string]fact.File, error) {
	if layer.Size <= maxWholeLayer {
		whole, err := content.FetchAll(ctx, l.repo.Blobs(), layer)
		if err != nil {
			return nil, err
		}
		files, err := scanComponent(bytes.NewReader(whole))
		return files, componentError(err)
	}
	body, err := l.repo.Blobs().Fetch(ctx, layer)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	return scanComponent(&skipper{body: body})
}

// componentError words a failure to read an archive whose bytes were all there.
func componentError(err error) error {
	if err == nil || errors.Is(err, errKept) {
		return err
	}
	return refusal("its component's archive is damaged")
}

var errPicked = refusal(fmt.Sprintf("its component is past the limit of %d MiB to download", maxPicked>>20))

// A skipper reads a blob, and skips large gaps with a range request if the registry takes those.
type skipper struct {
	body           io.Reader
	at, downloaded int64
}

func (s *skipper) Read(p []byte) (int, error) {
	if s.downloaded > maxPicked {
		return 0, errPicked
	}
	n, err := s.body.Read(p)
	s.at += int64(n)
	s.downloaded += int64(n)
	return n, err
}

// Seek only goes forward from where it is, which is all that archive/tar asks.
func (s *skipper) Seek(gap int64, _ int) (int64, error) {
	seeker, canSeek := s.body.(io.Seeker)
	if !canSeek || gap < worthSeeking {
		_, err := io.CopyN(io.Discard, s, gap)
		return s.at, err
	}
	s.at += gap
	return seeker.Seek(s.at, io.SeekStart)
}
