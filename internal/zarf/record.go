package zarf

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tapguard/tapguard/internal/fact"
)

const (
	compressionAnnotation = "zarf.dev/compression-format"
	maxRecordSize         = 16 << 20
	maxComponents         = 10_000
	maxJSONObjects        = 100_000
)

type secret struct {
	Metadata struct {
		Name        string
		Annotations map[string]string
	}
	Data map[string][]byte
}

// nextRecord decodes one Secret. A bad record in it is no error: it must not hide the others.
func nextRecord(dec *json.Decoder) (fact.Record, error) {
	var s secret
	if err := dec.Decode(&s); err != nil {
		return fact.Record{}, err
	}
	if s.Metadata.Name == "" {
		return fact.Record{}, errors.New("not a Secret")
	}
	r, err := decodeRecord(s.Data["data"], s.Metadata.Annotations[compressionAnnotation])
	if err != nil {
		r = fact.Record{Unreadable: err.Error()}
	}
	r.Secret = s.Metadata.Name
	return r, nil
}

func decodeRecord(data []byte, compression string) (fact.Record, error) {
	data, err := decompress(data, compression)
	if err != nil {
		return fact.Record{}, err
	}
	// Two bytes of JSON can decode to a kilobyte, so the size alone does not bound the memory.
	if bytes.Count(data, []byte("{")) > maxJSONObjects {
		return fact.Record{}, errTooManyParts
	}
	var stored struct {
		fact.Record
		Definition json.RawMessage `json:"data"`
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return fact.Record{}, errors.New("its data is not a package record in JSON")
	}
	r := stored.Record
	// A newer Zarf may give a field of the definition another type. That field is then left
	// empty, and the rest is decoded. Record.Flaw notices if the package's name is missing.
	_ = json.Unmarshal(stored.Definition, &r.Data)

	parts := len(r.Data.Components)
	for _, c := range r.DeployedComponents {
		parts += 1 + len(c.InstalledCharts)
	}
	if parts > maxComponents {
		return fact.Record{}, errTooManyParts
	}
	for i, v := range r.Data.Variables {
		if v.Sensitive {
			r.Data.Variables[i].Default = ""
		}
	}
	return r, nil
}

var errTooManyParts = fmt.Errorf("it is past the limit of %d components and releases, or of %d JSON objects", maxComponents, maxJSONObjects)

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
