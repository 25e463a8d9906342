package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/klauspost/compress/zstd"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/zarf-dev/zarf/src/api/v1alpha1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// A source is a package, wholly in memory.
type source struct {
	v1alpha1.ZarfPackage
	files files
}

type files map[string][]byte

func (s settings) load(ctx context.Context, m *model) (*source, error) {
	location := m.Source.ValueString()
	if dir := os.Getenv("UDS_LOCAL_PATH_OVERRIDE"); dir != "" {
		if !strings.HasPrefix(location, "oci://") {
			location = filepath.Base(location)
		}
		location = filepath.Join(dir, fmt.Sprintf("zarf-package-%x.tar.zst", sha1.Sum([]byte(location))))
	}
	var src source
	var err error
	if reference, ok := strings.CutPrefix(location, "oci://"); ok {
		src.files, err = s.pull(ctx, reference, cmp.Or(m.Architecture.ValueString(), s.architecture))
	} else {
		src.files, err = readArchive(location)
	}
	if err != nil {
		return nil, err
	}
	if src.files["zarf.yaml"] == nil {
		return nil, errors.New("the package has no zarf.yaml")
	}
	return &src, yaml.Unmarshal(src.files["zarf.yaml"], &src.ZarfPackage)
}

func (s settings) pull(ctx context.Context, reference, architecture string) (files, error) {
	repository, err := remote.NewRepository(reference)
	if err != nil {
		return nil, err
	}
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	repository.PlainHTTP = s.plainHTTP
	repository.Client = &auth.Client{Credential: credentials.Credential(store), Cache: auth.NewCache()}

	root, err := repository.Resolve(ctx, repository.Reference.ReferenceOrDefault())
	if err != nil {
		return nil, err
	}
	options := oras.DefaultFetchBytesOptions
	if root.MediaType == ocispec.MediaTypeImageIndex { // a digest may name the index, or one architecture's manifest
		options.TargetPlatform = &ocispec.Platform{OS: "multi", Architecture: architecture}
	}
	_, text, err := oras.FetchBytes(ctx, repository, repository.Reference.ReferenceOrDefault(), options)
	if err != nil {
		return nil, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, err
	}
	layers := files{}
	for _, layer := range manifest.Layers {
		layers[layer.Annotations[ocispec.AnnotationTitle]], err = content.FetchAll(ctx, repository, layer)
		if err != nil {
			return nil, err
		}
	}
	return layers, nil
}

func readArchive(path string) (files, error) {
	data, err := os.ReadFile(path)
	if err == nil && strings.HasSuffix(path, ".zst") {
		data, err = zstd.DecodeTo(nil, data)
	}
	if err != nil {
		return nil, err
	}
	return untar(bytes.NewReader(data))
}

func untar(r io.Reader) (files, error) {
	all := files{}
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all[header.Name], err = io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
	}
}
