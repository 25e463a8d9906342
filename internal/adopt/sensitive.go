package adopt

import (
	"context"
	"slices"
	"strings"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/adopt/bundle"
)

// A secrecy says which of the bundle's variables are secrets. UDS CLI gives one variable to
// many packages, so a secret to any package is a secret to all, whether or not that package is adopted.
type secrecy struct {
	names  map[string]bool // in capitals
	unread string          // a package that may mark more variables sensitive, but could not be read
}

// findSecrets asks the cluster's records, every package of the bundle, and the places that the bundle puts variables in.
func (in Input) findSecrets(ctx context.Context, deployments map[*bundle.Package]*deployment) secrecy {
	s := secrecy{names: map[string]bool{}}
	for _, record := range in.Cluster.Records {
		s.addDeclared(&record.Data)
	}
	for i := range in.Bundle.Packages {
		entry := &in.Bundle.Packages[i]
		s.addUses(entry, in.Settings)

		if d := deployments[entry]; d != nil {
			s.addDeclared(d.definition())
			continue
		}
		if _, err := in.Cluster.record(idOf(entry)); err == nil {
			continue
		}
		holds, _, err := in.readSource(ctx, entry, in.Cluster.Architecture())
		if err != nil {
			s.unread = entry.Name
			continue
		}
		s.addDeclared(holds.Package)
	}
	return s
}

func (s secrecy) addDeclared(pkg *v1alpha1.ZarfPackage) {
	for _, v := range pkg.Variables {
		if v.Sensitive {
			s.names[strings.ToUpper(v.Name)] = true
		}
	}
}

// addUses adds the variables that the bundle marks sensitive, reads from a file, or puts where a secret goes.
// Values that cannot be worked out are reported later, if their package is adopted.
func (s secrecy) addUses(entry *bundle.Package, settings bundle.Settings) {
	var probes marks
	probe := func(name string, v bundle.Variable) (string, bool) {
		return probes.add(mark{input: &input{wanted: name}}), canBeSecret(v.Value)
	}
	variables := settings.Variables(entry, nil)
	for _, chart := range entry.Charts() {
		for _, v := range chart.Variables {
			if v.Sensitive || v.IsFile() {
				s.names[strings.ToUpper(v.Name)] = true
			}
		}
		values, _ := chart.Resolve(variables, probe)
		s.addProbed(probes, nil, values)
	}
	values, _ := settings.Values(entry, probe)
	s.addProbed(probes, nil, values)
}

// addProbed adds each variable whose probe has ended up at a path that looks secret.
func (s secrecy) addProbed(probes marks, path []string, value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			s.addProbed(probes, append(slices.Clip(path), meaningOf(v, key)), member)
		}
	case []any:
		for _, element := range v {
			s.addProbed(probes, path, element)
		}
	case string:
		for _, part := range probes.split(v) {
			if part.mark != nil && isSecretPath(path...) {
				s.names[part.input.wanted] = true
			}
		}
	}
}

// meaningOf returns the word that says what a map holds under a key. That is the key
// itself, except that the value of a container's environment variable goes by its name.
func meaningOf(members map[string]any, key string) string {
	if name, ok := members["name"].(string); ok && key == "value" && !hasMark(name) {
		return name
	}
	return key
}
