package zarf

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/guard"
)

const (
	compressionAnnotation = "zarf.dev/compression-format"
	maxRecordSize         = 16 << 20
	maxComponents         = 10_000
)

type secret struct {
	Metadata struct {
		Name        string
		Annotations map[string]string
	}
	Data map[string][]byte
}

// nextRecord decodes one Secret. A bad record in it is no error: it must not hide the others.
func nextRecord(dec *json.Decoder) (guard.Record, error) {
	var s secret
	if err := dec.Decode(&s); err != nil {
		return guard.Record{}, err
	}
	if s.Metadata.Name == "" {
		return guard.Record{}, errors.New("not a Secret")
	}
	r, err := decodeRecord(s.Data["data"], s.Metadata.Annotations[compressionAnnotation])
	if err != nil {
		r = guard.Record{Unreadable: err.Error()}
	}
	r.Secret = s.Metadata.Name
	return r, nil
}

// decodeRecord keeps the names, the releases and which components are optional.
// The rest of a package's definition is large, and can hold secrets.
func decodeRecord(data []byte, compression string) (guard.Record, error) {
	data, err := decompress(data, compression)
	if err != nil {
		return guard.Record{}, err
	}
	var stored struct {
		guard.Record
		Data struct {
			Metadata   v1alpha1.ZarfMetadata
			Components []struct {
				Name     string
				Required *bool
				Default  bool
			}
		} `json:"data"`
	}
	if json.Unmarshal(data, &stored) != nil {
		return guard.Record{}, errors.New("its data is not a package record in JSON")
	}
	r := stored.Record
	parts := len(stored.Data.Components)
	for _, c := range r.DeployedComponents {
		parts += 1 + len(c.InstalledCharts)
	}
	if parts > maxComponents {
		return guard.Record{}, fmt.Errorf("it is past the limit of %d components and releases", maxComponents)
	}
	r.Data.Metadata = stored.Data.Metadata
	for _, c := range stored.Data.Components {
		r.Data.Components = append(r.Data.Components, v1alpha1.ZarfComponent{Name: c.Name, Required: c.Required, Default: c.Default})
	}
	return r, nil
}

func decompress(data []byte, compression string) ([]byte, error) {
	switch {
	case len(data) == 0:
		return nil, errors.New(`it has no key "data"`)
	case compression == "":
		return data, nil
	case compression != "gzip":
		return nil, errors.New("it is compressed in a format other than gzip")
	}
	zr, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(zr, maxRecordSize+1))
	}
	if err != nil {
		return nil, errors.New("its gzip data is damaged")
	}
	if len(data) > maxRecordSize {
		return nil, fmt.Errorf("it decompresses to more than the limit of %d MiB", maxRecordSize>>20)
	}
	return data, nil
}
