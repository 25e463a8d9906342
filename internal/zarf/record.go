package zarf

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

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

// A storedRecord is the part of a record that the guards use. The rest of a package's definition is large, and can hold secrets.
type storedRecord struct {
	Name, NamespaceOverride, PackageConnectivity string

	Data struct {
		Kind       v1alpha1.ZarfPackageKind
		Metadata   v1alpha1.ZarfMetadata
		Variables  []v1alpha1.InteractiveVariable
		Constants  []v1alpha1.Constant
		Components []struct {
			Name      string
			Required  *bool
			Default   bool
			Charts    []struct{ Name, Namespace, ReleaseName string }
			Manifests []struct{ Name, Namespace string }
		}
	}
	DeployedComponents []struct {
		Name, Status    string
		InstalledCharts []guard.Release
	}
}

func decodeRecord(data []byte, compression string) (guard.Record, error) {
	data, err := decompress(data, compression)
	if err != nil {
		return guard.Record{}, err
	}
	var stored storedRecord
	if err := json.Unmarshal(data, &stored); err != nil {
		return guard.Record{}, errors.New("its data is not a package record in JSON")
	}
	parts := len(stored.Data.Components)
	for _, c := range stored.DeployedComponents {
		parts += 1 + len(c.InstalledCharts)
	}
	if parts > maxComponents {
		return guard.Record{}, fmt.Errorf("it is past the limit of %d components and releases", maxComponents)
	}
	return stored.record(), nil
}

func (s *storedRecord) record() guard.Record {
	r := guard.Record{Name: s.Name, NamespaceOverride: s.NamespaceOverride, Connected: s.PackageConnectivity == "connected"}
	r.Data = v1alpha1.ZarfPackage{Kind: s.Data.Kind, Metadata: s.Data.Metadata, Variables: s.Data.Variables, Constants: s.Data.Constants}
	for i, v := range r.Data.Variables {
		if v.Sensitive {
			r.Data.Variables[i].Default = ""
		}
	}
	for _, c := range s.Data.Components {
		component := v1alpha1.ZarfComponent{Name: c.Name, Required: c.Required, Default: c.Default}
		for _, chart := range c.Charts {
			component.Charts = append(component.Charts, v1alpha1.ZarfChart{Name: chart.Name, Namespace: chart.Namespace, ReleaseName: chart.ReleaseName})
		}
		for _, manifest := range c.Manifests {
			component.Manifests = append(component.Manifests, v1alpha1.ZarfManifest{Name: manifest.Name, Namespace: manifest.Namespace})
		}
		r.Data.Components = append(r.Data.Components, component)
	}
	// The element type has no name to make a slice by.
	r.DeployedComponents = slices.Grow(r.DeployedComponents, len(s.DeployedComponents))[:len(s.DeployedComponents)]
	for i, c := range s.DeployedComponents {
		r.DeployedComponents[i].Name, r.DeployedComponents[i].InstalledCharts = c.Name, c.InstalledCharts
		// Older versions of Zarf wrote no status.
		if c.Status != "" && c.Status != "Succeeded" {
			r.Unfinished = append(r.Unfinished, guard.ComponentStatus{Name: c.Name, Status: c.Status})
		}
	}
	return r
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
