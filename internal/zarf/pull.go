package zarf

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/tapguard/tapguard/internal/fact"
)

const (
	// maxManifestSize is what the OCI distribution specification lets a client rely on.
	maxManifestSize = 4 << 20
	// platformOS stands in an index for every operating system.
	platformOS = "multi"
)

type pulled struct {
	definition []byte
	digest     string // of what the reference named
	layers     *layers
}

// pullDefinition fetches the index, the architecture's manifest and the layer
// titled zarf.yaml: three requests, each checked against its digest. The package's
// own values and their schema take one more each.
func pullDefinition(ctx context.Context, repo *remote.Repository, architecture string) (pulled, error) {
	desc, body, err := repo.FetchReference(ctx, repo.Reference.Reference)
	if errors.Is(err, errdef.ErrNotFound) {
		return pulled{}, absence{"the registry has no such package or tag"}
	}
	if err != nil {
		return pulled{}, err
	}
	root, err := readManifest(desc, body)
	if err != nil {
		return pulled{}, err
	}
	digest := desc.Digest.String()
	if desc.MediaType == ocispec.MediaTypeImageIndex {
		i := slices.IndexFunc(root.Manifests, func(m ocispec.Descriptor) bool {
			return m.Platform != nil && m.Platform.Architecture == architecture && m.Platform.OS == platformOS
		})
		if i < 0 {
			return pulled{}, refusal("the registry has no build of it for " + architecture)
		}
		desc = root.Manifests[i]
		body, err = repo.Manifests().Fetch(ctx, desc)
		if err != nil {
			return pulled{}, err
		}
		root, err = readManifest(desc, body)
		if err != nil {
			return pulled{}, err
		}
	}

	// The manifest's own title annotation is free text, and need not be the package's name.
	i := slices.IndexFunc(root.Layers, func(l ocispec.Descriptor) bool { return l.Annotations[ocispec.AnnotationTitle] == definitionName })
	if i < 0 {
		return pulled{}, refusal("it is not a Zarf package: no layer is titled zarf.yaml")
	}
	if root.Layers[i].Size > maxDefinitionSize {
		return pulled{}, refusal(errDefinitionSize.Error())
	}
	definition, err := content.FetchAll(ctx, repo.Blobs(), root.Layers[i])
	if err != nil {
		return pulled{}, err
	}
	l, err := pullTopFiles(ctx, repo, root.Layers)
	return pulled{definition, digest, l}, err
}

func pullTopFiles(ctx context.Context, repo *remote.Repository, all []ocispec.Descriptor) (*layers, error) {
	l := &layers{collector: newCollector(), repo: repo, byTitle: map[string]ocispec.Descriptor{}}
	for _, layer := range all {
		title := layer.Annotations[ocispec.AnnotationTitle]
		l.byTitle[title] = layer
		l.files.Signed = l.files.Signed || slices.Contains(signatureFiles, title)
	}
	for _, name := range topFiles {
		layer, exists := l.byTitle[name]
		if !exists {
			continue
		}
		if layer.Size > maxValuesFile {
			l.files.ByName[name] = tooLarge(maxValuesFile)
			continue
		}
		text, err := content.FetchAll(ctx, repo.Blobs(), layer)
		if err != nil {
			return nil, err
		}
		l.files.ByName[name] = fact.File{Text: text}
	}
	return l, nil
}

// A manifest is an image index or an image manifest.
type manifest struct {
	Manifests, Layers []ocispec.Descriptor
}

func readManifest(desc ocispec.Descriptor, body io.ReadCloser) (manifest, error) {
	defer func() { _ = body.Close() }()
	var m manifest
	if desc.Size > maxManifestSize {
		return m, refusal(fmt.Sprintf("its manifest is larger than the limit of %d MiB", maxManifestSize>>20))
	}
	data, err := content.ReadAll(body, desc)
	if err != nil {
		return m, err
	}
	err = json.Unmarshal(data, &m)
	return m, err
}
