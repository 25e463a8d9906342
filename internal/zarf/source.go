package zarf

import (
	"context"
	"crypto/sha1"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
)

const (
	scheme           = "oci://"
	overrideVariable = "UDS_LOCAL_PATH_OVERRIDE"

	// How many are read at a time. An archive takes a core and some 20 MB; a registry only waits.
	parallelArchives = 4
	parallelPulls    = 8
)

// A Location is where the provider will load a package from. Equal ones hold the same package.
type Location struct {
	File      string // an absolute path, or else
	Reference string // an OCI reference without its scheme, and how to pull it:
	Pull      Pull

	redirected   bool
	dockerConfig string
	patience     time.Duration
}

// Pull is the settings that bear on an OCI reference.
type Pull struct {
	Architecture  string
	AllowHTTP     bool // insecure_force_http, under which HTTPS is still tried first
	SkipTLSVerify bool
}

// Locate resolves a resource's source.
func (e Env) Locate(source string, pull Pull) Location {
	if source == "" {
		return Location{}
	}
	reference, remote := strings.CutPrefix(source, scheme)
	override := e.Getenv(overrideVariable)
	if override != "" {
		if !remote {
			source = filepath.Base(source)
		}
		source = filepath.Join(override, fmt.Sprintf("zarf-package-%x.tar.zst", sha1.Sum([]byte(source))))
	} else if remote {
		return Location{Reference: reference, Pull: pull, dockerConfig: e.dockerConfig(), patience: e.Patience}
	}
	return Location{File: e.path(source), redirected: override != ""}
}

// Contents is what a source holds.
type Contents struct {
	Package    *v1alpha1.ZarfPackage
	Files      *fact.Files // from a registry, without the components until [SourceReader.AddComponents] fetches them
	Definition string      // a hash of all of zarf.yaml but its build data
	Digest     string      // what an OCI reference resolved to; empty for a file

	layers *layers // nil for a file
}

// An Outcome is what a location holds, or why it cannot be read.
type Outcome struct {
	Contents
	Err error
}

// A SourceReader reads sources. It remembers archives for as long as they do not change, and asks a registry anew each time.
type SourceReader struct {
	archives archiveCache
	pulled   sync.Map // the *layers behind each *fact.Files that came from a registry
}

// ReadAll reads each distinct location once, several at a time, and calls done, if
// it is not nil, after each. The calls to done are not concurrent.
func (r *SourceReader) ReadAll(ctx context.Context, locations []Location, done func()) map[Location]Outcome {
	outcomes := make(map[Location]Outcome, len(locations))
	seen := map[Location]bool{}
	archiveSlots, pullSlots := make(chan struct{}, parallelArchives), make(chan struct{}, parallelPulls)
	registries := newRegistries()
	var mu sync.Mutex
	var wg sync.WaitGroup
	for _, l := range locations {
		if seen[l] {
			continue
		}
		seen[l] = true
		slots, read := pullSlots, registries.read
		if l.File != "" {
			slots, read = archiveSlots, r.readArchive
		}
		wg.Go(func() {
			slots <- struct{}{}
			contents, err := read(ctx, l)
			<-slots
			if contents.layers != nil {
				r.pulled.Store(contents.Files, contents.layers)
			}
			mu.Lock()
			defer mu.Unlock()
			outcomes[l] = Outcome{contents, err}
			if done != nil {
				done()
			}
		})
	}
	wg.Wait()
	return outcomes
}

func (r *SourceReader) readArchive(ctx context.Context, l Location) (Contents, error) {
	contents, err := r.archives.read(ctx, l.File)
	if err != nil && l.redirected {
		err = fmt.Errorf("%s redirects it, and %w", overrideVariable, err)
	}
	return contents, err
}
