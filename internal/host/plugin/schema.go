package plugin

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// The fields of GetProviderSchema.Response, and of the messages in it.
const (
	schemaProvider     = 1
	schemaResources    = 2
	schemaDiagnostics  = 4
	schemaCapabilities = 6

	capabilitySchemaOptional = 2
	entryKey, entryValue     = 1, 2
	schemaBlock              = 2

	blockAttributes, blockBlocks        = 2, 3
	nestedName, nestedBlock, nestedMode = 1, 2, 3

	attributeName, attributeType = 1, 2
	attributeObject              = 10 // in protocol 6; an attribute that has a type has none
	objectAttributes             = 1
	objectNesting                = 3
)

// How a block or an object is nested. The other modes give a single object.
const (
	nestingList = 2
	nestingSet  = 3
	nestingMap  = 4
)

// A Schema is a provider's answer to [Methods.Schema].
type Schema struct{ fields message }

// ParseSchema splits the answer into its parts, and decodes none of them yet.
func ParseSchema(answer []byte) (Schema, error) {
	fields, err := parse(answer)
	return Schema{fields}, err
}

// Keepable reports whether the answer may be given in the provider's place: it
// has no diagnostics, and says that the provider works without being asked.
func (s Schema) Keepable() bool {
	capabilities, err := s.fields.child(schemaCapabilities)
	return err == nil && capabilities.number(capabilitySchemaOptional) != 0 && s.fields.bytes(schemaDiagnostics) == nil
}

// ProviderType returns the type of the provider's own configuration.
func (s Schema) ProviderType() (cty.Type, error) {
	return typeOfSchema(s.fields.bytes(schemaProvider))
}

// ResourceType returns the type of a resource's state, plan and configuration.
func (s Schema) ResourceType(name string) (cty.Type, error) {
	for _, data := range s.fields.all(schemaResources) {
		entry, err := parse(data)
		if err != nil {
			return cty.NilType, err
		}
		if string(entry.bytes(entryKey)) == name {
			return typeOfSchema(entry.bytes(entryValue))
		}
	}
	return cty.NilType, fmt.Errorf("the provider's schema has no %s", name)
}

func typeOfSchema(data []byte) (cty.Type, error) {
	schema, err := parse(data)
	if err != nil {
		return cty.NilType, err
	}
	return typeOfBlock(schema.bytes(schemaBlock))
}

func typeOfBlock(data []byte) (cty.Type, error) {
	block, err := parse(data)
	if err != nil {
		return cty.NilType, err
	}
	types, err := typesOfAttributes(block.all(blockAttributes))
	if err != nil {
		return cty.NilType, err
	}
	for _, data := range block.all(blockBlocks) {
		nested, err := parse(data)
		if err != nil {
			return cty.NilType, err
		}
		element, err := typeOfBlock(nested.bytes(nestedBlock))
		if err != nil {
			return cty.NilType, err
		}
		whole := nest(element, nested.number(nestedMode))
		if element.HasDynamicTypes() && (whole.IsListType() || whole.IsMapType()) {
			whole = cty.DynamicPseudoType // such blocks may differ in type, so they travel as a tuple or an object
		}
		types[string(nested.bytes(nestedName))] = whole
	}
	return cty.Object(types), nil
}

func typesOfAttributes(attributes [][]byte) (map[string]cty.Type, error) {
	types := map[string]cty.Type{}
	for _, data := range attributes {
		attribute, err := parse(data)
		if err != nil {
			return nil, err
		}
		t, err := typeOfAttribute(attribute)
		if err != nil {
			return nil, err
		}
		types[string(attribute.bytes(attributeName))] = t
	}
	return types, nil
}

func typeOfAttribute(attribute message) (cty.Type, error) {
	if text := attribute.bytes(attributeType); len(text) > 0 {
		return ctyjson.UnmarshalType(text)
	}
	object, err := attribute.child(attributeObject)
	if err != nil {
		return cty.NilType, err
	}
	types, err := typesOfAttributes(object.all(objectAttributes))
	if err != nil {
		return cty.NilType, err
	}
	return nest(cty.Object(types), object.number(objectNesting)), nil
}

func nest(element cty.Type, nesting uint64) cty.Type {
	switch nesting {
	case nestingList:
		return cty.List(element)
	case nestingSet:
		return cty.Set(element)
	case nestingMap:
		return cty.Map(element)
	default:
		return element
	}
}
