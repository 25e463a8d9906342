package render

import (
	"crypto/sha256"
	"math"
	"reflect"

	"github.com/fxamacker/cbor/v2"

	"github.com/tapguard/tapguard/internal/fact"
)

// A digest names a chart's archive. It is zero for raw manifests.
type digest = [sha256.Size]byte

// A request goes from the parent to a child. It is a job, or the answer to the child's lookup.
type request struct {
	Job    fact.RenderJob // without its archive, if the child's last job had the same
	Chart  digest
	Limits limits

	Found fact.Found
}

// A reply goes from a child to the parent. It is a lookup, or else the job's result.
type reply struct {
	Lookup    *fact.Ref
	Rendering []byte // a [fact.Rendering], which is encoded apart so that a [Memory] can keep it
}

// The messages are CBOR. JSON would not tell 1000000 from 1e6, and a template prints those differently.
var decoding, _ = cbor.DecOptions{
	DefaultMapType:   reflect.TypeFor[map[string]any](),
	IntDec:           cbor.IntDecConvertSignedOrBigInt,
	UTF8:             cbor.UTF8DecodeInvalid,
	MaxNestedLevels:  math.MaxUint16,
	MaxArrayElements: math.MaxInt32,
	MaxMapPairs:      math.MaxInt32,
}.DecMode()
