package versions

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tapguard/tapguard/patcher"
)

// Schemas answers the in_schema conditions of rules from the engine's schema export.
// It is safe for concurrent use.
type Schemas struct {
	providers map[string]providerSchemas // by full address

	mu      sync.Mutex
	decoded map[schemaName]*tfjson.SchemaBlock
}

// providerSchemas are left as JSON until asked for, since one provider may have thousands.
type providerSchemas struct {
	Provider  json.RawMessage            `json:"provider"`
	Resources map[string]json.RawMessage `json:"resource_schemas"`
	Data      map[string]json.RawMessage `json:"data_source_schemas"`
	Ephemeral map[string]json.RawMessage `json:"ephemeral_resource_schemas"`
}

type schemaName struct{ provider, kind, typ string }

// ReadSchemas reads the output of "providers schema -json".
func ReadSchemas(export []byte) (*Schemas, error) {
	var document struct {
		Providers map[string]providerSchemas `json:"provider_schemas"`
	}
	if err := json.Unmarshal(export, &document); err != nil {
		return nil, fmt.Errorf("reading the engine's schemas: %w", err)
	}
	return &Schemas{providers: document.Providers, decoded: map[schemaName]*tfjson.SchemaBlock{}}, nil
}

// Has reports whether a block can set what the query's path names. An attribute that
// only the provider sets does not count, nor does anything in a type that it lacks.
func (s *Schemas) Has(q patcher.SchemaQuery) (bool, error) {
	block, err := s.block(schemaName{q.Provider, q.Kind, q.Type})
	return block != nil && blockHas(block, q.Path), err
}

func (s *Schemas) block(name schemaName) (*tfjson.SchemaBlock, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if block, known := s.decoded[name]; known {
		return block, nil
	}
	provider, ok := s.provider(name.provider)
	if !ok {
		return nil, fmt.Errorf(`the provider %s is not installed for this configuration; require it in a terraform block, and run "tf init"`, name.provider)
	}

	var schema tfjson.Schema
	if raw := provider.of(name.kind, name.typ); raw != nil {
		if err := json.Unmarshal(raw, &schema); err != nil {
			return nil, fmt.Errorf("reading the schema of %s: %w", name.typ, err)
		}
	}
	s.decoded[name] = schema.Block
	return schema.Block, nil
}

// provider finds a provider by a source that may lack its host. Of several that fit it
// takes the one from the engine's own registry, which is what such a source means.
func (s *Schemas) provider(source string) (providerSchemas, bool) {
	fitting := slices.DeleteFunc(slices.Sorted(maps.Keys(s.providers)), func(address string) bool {
		return !strings.HasSuffix("/"+address, "/"+strings.ToLower(source))
	})
	if len(fitting) == 0 {
		return providerSchemas{}, false
	}
	public := slices.IndexFunc(fitting, func(address string) bool {
		return strings.HasPrefix(address, "registry.opentofu.org/") || strings.HasPrefix(address, "registry.terraform.io/")
	})
	return s.providers[fitting[max(public, 0)]], true
}

func (p providerSchemas) of(kind, typ string) json.RawMessage {
	switch kind {
	case "resource":
		return p.Resources[typ]
	case "data":
		return p.Data[typ]
	case "ephemeral":
		return p.Ephemeral[typ]
	default:
		return p.Provider
	}
}

func blockHas(block *tfjson.SchemaBlock, path []string) bool {
	if len(path) == 0 {
		return true
	}
	if nested := block.NestedBlocks[path[0]]; nested != nil {
		// Rules count nested blocks, also where there can be only one.
		return blockHas(nested.Block, withoutIndex(path[1:]))
	}
	return attributesHave(block.Attributes, path)
}

func attributesHave(attributes map[string]*tfjson.SchemaAttribute, path []string) bool {
	if len(path) == 0 {
		return true
	}
	attribute, rest := attributes[path[0]], path[1:]
	if attribute == nil || !attribute.Optional && !attribute.Required {
		return false
	}
	nested := attribute.AttributeNestedType
	if nested == nil {
		return typeHas(attribute.AttributeType, rest)
	}
	switch nested.NestingMode {
	case tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet:
		rest = withoutIndex(rest)
	case tfjson.SchemaNestingModeMap:
		rest = rest[min(1, len(rest)):]
	default:
	}
	return attributesHave(nested.Attributes, rest)
}

func typeHas(t cty.Type, path []string) bool {
	switch {
	case len(path) == 0 || t == cty.DynamicPseudoType:
		return true
	case t.IsObjectType():
		return t.HasAttribute(path[0]) && typeHas(t.AttributeType(path[0]), path[1:])
	case t.IsMapType():
		return typeHas(t.ElementType(), path[1:])
	case t.IsListType() || t.IsSetType():
		return isIndex(path[0]) && typeHas(t.ElementType(), path[1:])
	default:
		return false
	}
}

func isIndex(segment string) bool {
	_, err := strconv.Atoi(segment)
	return err == nil || segment == "-" || segment == "*"
}

func withoutIndex(path []string) []string {
	if len(path) > 0 && isIndex(path[0]) {
		return path[1:]
	}
	return path
}
