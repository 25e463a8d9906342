package forecast

import (
	"bytes"
	"compress/gzip"
	"io"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/zarf-dev/zarf/src/api/v1alpha1"

	"github.com/tapguard/tapguard/internal/fact"
	"github.com/tapguard/tapguard/internal/manifest"
	"github.com/tapguard/tapguard/internal/secret"
	"github.com/tapguard/tapguard/internal/values"
)

// A Screen keeps one package's secrets out of what is shown of one of its releases.
//
// It goes by origin where it can. A new value is traced to the arguments that went into it. An old one
// is traced by working it out again from the arguments in state, since Helm does not store which were sensitive.
// An old value that cannot be worked out again is shown only if something else vouches for it.
type Screen struct {
	secrets    secret.Spellings // each sensitive argument, old and new
	secretKeys map[string]bool  // the keys inside those that the package does not have too
	public     map[string]bool  // the old arguments that are not sensitive, as JSON
	hadSecrets bool             // the last deployment is known to have had a secret

	lastValues values.Release // what the arguments in state give the release
	now, then  secret.Trace   // of its new objects, and of those that the arguments in state give

	inSecrets []values.Difference // the changed values that go into a Secret's data
	reaching  secret.Spellings    // their texts, and those of such variables
}

func newScreen(p *Package) Screen {
	s := Screen{public: map[string]bool{}, secretKeys: map[string]bool{}}
	p.Before.Inputs.EachLeaf(func(leaf *values.Tree) {
		s.learn(leaf)
		if !leaf.Secret {
			s.public[leaf.JSON()] = true
		}
	})

	var declared []v1alpha1.InteractiveVariable
	if p.Record != nil {
		declared = append(declared, p.Record.Data.Variables...)
	}
	for _, source := range []fact.Source{p.Source, p.LastSource} {
		if source.Package != nil {
			declared = append(declared, source.Package.Variables...)
		}
	}
	for _, v := range declared {
		if v.Sensitive {
			s.secrets.Add(v.Default)
			s.secrets.Add(p.Before.Inputs.Variables[strings.ToUpper(v.Name)].Value)
		}
	}
	// A value that came from neither the user nor the default must have been set by an action.
	for name, value := range p.Before.SetVariables {
		isDefault := func(v v1alpha1.InteractiveVariable) bool {
			return strings.EqualFold(v.Name, name) && v.Default == value && !v.Sensitive
		}
		if value != p.Before.Inputs.Variables[name].Value && !slices.ContainsFunc(declared, isDefault) {
			s.secrets.Add(value)
		}
	}
	s.hadSecrets = !s.secrets.Empty()

	p.After.Inputs.EachLeaf(s.learn)
	for _, v := range declared {
		if v.Sensitive {
			s.secrets.Add(p.After.Inputs.Variables[strings.ToUpper(v.Name)].Value)
		}
	}
	s.learnKeys(p)
	return s
}

func (s *Screen) learn(leaf *values.Tree) {
	if leaf.Secret {
		s.secrets.AddValue(leaf.Leaf)
	}
}

// learnKeys finds the keys inside sensitive arguments that neither the package nor one of its charts has.
func (s *Screen) learnKeys(p *Package) {
	keys := append(p.Before.Inputs.SensitiveKeys(), p.After.Inputs.SensitiveKeys()...)
	for _, key := range keys {
		s.secretKeys[key] = true
	}
	for _, source := range []fact.Source{p.Source, p.LastSource} {
		for text := range textsOf(source) {
			maps.DeleteFunc(s.secretKeys, func(key string, _ bool) bool { return hasWord(text, key) })
			if len(s.secretKeys) == 0 {
				return
			}
		}
	}
	for key := range s.secretKeys {
		s.secrets.Add(key)
	}
}

func (s Screen) isSecretKey(key string) bool { return s.secretKeys[key] }

// textsOf yields a package's definition and each of its small files. A chart is unpacked.
func textsOf(source fact.Source) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if source.Files == nil || !yield([]byte(manifest.JSON(source.Package))) {
			return
		}
		for _, file := range source.Files.ByName {
			if !yield(unpacked(file.Text)) {
				return
			}
		}
	}
}

// unpacked returns the content of a chart's archive, which has each of its files as plain text. Any other file stays as it is.
func unpacked(file []byte) []byte {
	const most = 32 << 20
	archive, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		return file
	}
	content, _ := io.ReadAll(io.LimitReader(archive, most)) // the renderer reports a damaged chart
	return content
}

// hasWord reports whether a text has a word that is not part of a longer one.
func hasWord(text []byte, word string) bool {
	inWord := func(i int) bool {
		return 0 <= i && i < len(text) && (text[i] == '_' || text[i] == '-' || unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	for from := 0; word != ""; {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			break
		}
		from += i + len(word)
		if !inWord(from-len(word)-1) && !inWord(from) {
			return true
		}
	}
	return false
}

// Text returns a message about the package's values without their secrets.
func (s Screen) Text(message string) string {
	hidden := s.secrets.Distinctive()
	for key := range s.secretKeys {
		hidden.Add(key)
	}
	return hidden.Scrub(message)
}

// isUnderFloor reports whether a leaf looks secret, whatever its origin. name is the key that it stands under.
func (s Screen) isUnderFloor(name string, leaf any) bool {
	if _, isSwitch := leaf.(bool); isSwitch {
		return false
	}
	text := manifest.JSON(leaf)
	_, isList := leaf.([]any) // its items have keys of their own
	return secret.IsName(name) || secret.IsText(text) || isList && secret.IsName(text) || s.secrets.Distinctive().In(text) || s.reaching.In(text)
}

var plainNumber = regexp.MustCompile(`^("?v?[\d.]+[A-Za-z]{0,2}"?|true|false)$`)

// vouchesFor reports whether an old value may be shown, though it cannot be traced. after is what is shown in its place.
func (s Screen) vouchesFor(before, after string, isImage bool) bool {
	// A package leaves null or an empty string where it expects a secret.
	replacedByPublic := !slices.Contains([]string{"", secret.Hidden, "null", `""`}, after)
	// A secret can have been transformed past recognition, but hardly into a number, a version or an image.
	cannotBeSecret := !s.hadSecrets || isImage || plainNumber.MatchString(before)
	return (s.public[before] || replacedByPublic && cannotBeSecret) && (isImage || !s.secrets.In(before))
}

// SensitiveNames returns the sensitive arguments that can show up in the names of records, releases and components.
func (f *Forecast) SensitiveNames() []string {
	var names []string
	for _, p := range slices.Concat(f.Packages, f.Drifts) {
		if p.Before.Namespace.Sensitive || p.After.Namespace.Sensitive {
			names = append(names, p.Before.Namespace.Value, p.After.Namespace.Value)
		}
		if p.Before.Optional.Sensitive || p.After.Optional.Sensitive {
			names = slices.Concat(names, p.Before.Optional.Values, p.After.Optional.Values)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
