package manifest

import (
	"encoding/base64"
	"fmt"
)

// IsData reports whether the path leads to the data of a Secret or a ConfigMap, or into it.
func (p Path) IsData() bool {
	return len(p) > 0 && (p[0].Name == "data" || p[0].Name == "stringData")
}

// SecretData returns a Secret's data, decoded. It is empty for any other kind.
func (o Object) SecretData() map[string]string {
	if o.Kind() != Secret {
		return nil
	}
	data := map[string]string{}
	for key, value := range partsOf(o["data"]) {
		text := fmt.Sprint(value)
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = string(decoded)
		}
		data[key] = text
	}
	for key, value := range partsOf(o["stringData"]) {
		data[key] = fmt.Sprint(value)
	}
	return data
}

// WithSecretData returns a copy of a Secret with other data, in the form in which the API server keeps it.
func (o Object) WithSecretData(data map[string]string) Object {
	encoded := make(map[string]any, len(data))
	for key, text := range data {
		encoded[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return o.With(PathOf("stringData"), nil).With(PathOf("data"), encoded)
}
