package serialization

import (
	"encoding/binary"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// AppendValue appends a row of v, which has type t, in the form that [DecodeValue] reads.
func AppendValue(dst []byte, t *types.Type, v vector.Vector, row int) []byte {
	v, row = vector.Locate(v, row)
	switch t.Kind {
	case types.KindString:
		return appendStr(dst, v.(*vector.Strings).At(row))
	case types.KindFixedString, types.KindAggregateFunction:
		return append(dst, v.(*vector.Strings).At(row)...)
	case types.KindLowCardinality:
		return AppendValue(dst, t.Elems[0], v, row)
	case types.KindNullable:
		if vector.IsNull(v, row) {
			return append(dst, 1)
		}
		return AppendValue(append(dst, 0), t.Elems[0], v.(*vector.Nullable).Values, row)
	case types.KindArray, types.KindMap, types.KindQBit:
		return appendArray(dst, t, v.(*vector.Array), row)
	case types.KindTuple:
		return appendFields(dst, t.Elems, v, row)
	case types.KindVariant, types.KindDynamic:
		return appendMember(dst, t, v.(*vector.Variant), row)
	case types.KindJSON:
		return appendObject(dst, t, v.(*vector.Tuple), row)
	case types.KindNothing:
		return dst
	}
	start := len(dst)
	switch dst = vector.AppendKey(dst, v, row); t.Kind { // the key of a number is its bytes
	case types.KindBFloat16: // the upper half
		return append(dst[:start], dst[start+2:]...)
	case types.KindIPv6:
		slices.Reverse(dst[start:])
	}
	return dst
}

func appendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendStr[S string | []byte](dst []byte, s S) []byte {
	return append(appendCount(dst, len(s)), s...)
}

func appendArray(dst []byte, t *types.Type, v *vector.Array, row int) []byte {
	dst = appendCount(dst, v.Offsets[row+1]-v.Offsets[row])
	for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
		if t.Kind == types.KindMap {
			dst = appendFields(dst, t.Elems, v.Elems, i)
		} else {
			dst = AppendValue(dst, t.Elems[0], v.Elems, i)
		}
	}
	return dst
}

func appendFields(dst []byte, fields []*types.Type, v vector.Vector, row int) []byte {
	v, row = vector.Locate(v, row)
	for i, field := range fields {
		dst = AppendValue(dst, field, v.(*vector.Tuple).Fields[i], row)
	}
	return dst
}

func appendMember(dst []byte, t *types.Type, v *vector.Variant, row int) []byte {
	tag := v.Tags[row]
	switch {
	case tag == vector.NullTag && t.Kind == types.KindVariant:
		return append(dst, nullDiscriminator)
	case tag == vector.NullTag:
		return appendTypeCode(dst, types.Nothing)
	case t.Kind == types.KindVariant:
		dst = append(dst, byte(tag))
	default:
		dst = appendTypeCode(dst, v.Types[tag])
	}
	return AppendValue(dst, v.Types[tag], v.Members[tag], int(v.Index[row]))
}

func appendObject(dst []byte, t *types.Type, v *vector.Tuple, row int) []byte {
	field, at := vector.Locate(v.Fields[len(t.Elems)], row)
	untyped := field.(*vector.Array)
	dst = appendCount(dst, len(t.Elems)+untyped.Offsets[at+1]-untyped.Offsets[at])
	for i, path := range t.Names {
		dst = AppendValue(appendStr(dst, path), t.Elems[i], v.Fields[i], row)
	}
	pair := []*types.Type{types.String, types.Dynamic}
	for i := untyped.Offsets[at]; i < untyped.Offsets[at+1]; i++ {
		dst = appendFields(dst, pair, untyped.Elems, i)
	}
	return dst
}
