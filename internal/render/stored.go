package render

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	release "helm.sh/helm/v4/pkg/release/v1"
	"sigs.k8s.io/yaml"
)

// nearLimit is three quarters of what Kubernetes allows in a Secret.
const nearLimit = 768 << 10

// storedSize returns about how many bytes Helm stores for a release, or 0 if that is nowhere near the limit.
// Helm stores the values, the manifest, the hooks and the chart without its subcharts, as JSON that is compressed and then put in base64.
func storedSize(c *chart.Chart, values map[string]any, output sorted) int {
	valuesText, _ := json.Marshal([]map[string]any{values, c.Values}) // what JSON cannot hold counts as nothing
	size := output.size + len(valuesText) + len(c.Schema)
	for _, file := range slices.Concat(c.Templates, c.Files) {
		size += len(file.Data)
	}
	// Even what cannot be compressed grows only by the third that base64 adds.
	if base64.StdEncoding.EncodedLen(size) < nearLimit {
		return 0
	}

	measure := func(marshal func(any) ([]byte, error), level int) int {
		var text bytes.Buffer
		for _, object := range slices.Concat(output.Objects, output.Hooks) {
			data, _ := marshal(object) // it was parsed from YAML
			text.WriteString("---\n")
			text.Write(data)
		}
		var packed bytes.Buffer
		packer, _ := gzip.NewWriterLevel(&packed, level) // the level is valid
		_ = json.NewEncoder(packer).Encode(release.Release{Chart: c, Config: values, Manifest: text.String()})
		_ = packer.Close() // a buffer takes everything
		return base64.StdEncoding.EncodedLen(packed.Len())
	}
	// The quick measure is too high, and takes a tenth of the time.
	if measure(json.Marshal, gzip.BestSpeed) < nearLimit {
		return 0
	}
	return measure(yaml.Marshal, gzip.BestCompression)
}
