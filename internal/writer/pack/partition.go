package pack

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
	"github.com/mergetree/mergetree/serialization"
)

// PartitionID returns the id that the part's name begins with: "all" without a key, the values
// joined by dashes if all are plain integers or dates, and otherwise their hash.
func (p *Part) PartitionID() string {
	if len(p.PartitionKey) == 0 {
		return "all"
	}
	if slices.ContainsFunc(p.PartitionKey, func(c Column) bool { return vector.IsNull(c.Values, 0) || !isInteger(c.Type.Bare()) }) {
		var tagged []byte
		for _, column := range p.PartitionKey {
			tagged = appendTagged(tagged, column.Type, vector.Flatten(nil, column.Values.Slice(nil, 0, 1)), 0)
		}
		low, high := siphash.Sum128(tagged)
		return hex.EncodeToString(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, low), high))
	}
	var fields []string
	for _, column := range p.PartitionKey {
		values, _ := vector.SplitNulls(nil, column.Values)
		switch t, n := column.Type.Bare(), integerAt(values, 0); {
		case t.Kind == types.KindDate:
			fields = append(fields, strings.ReplaceAll(string(text.AppendDate(nil, n)), "-", ""))
		case t.Storage().IsSigned():
			fields = append(fields, strconv.FormatInt(n, 10))
		default:
			fields = append(fields, strconv.FormatUint(uint64(n), 10))
		}
	}
	return strings.Join(fields, "-")
}

func isInteger(t *types.Type) bool {
	return t.Storage() != nil && t.Storage().IsInteger() && t.Width() <= 8 && !isScaled(t)
}

func isScaled(t *types.Type) bool {
	return t.Kind == types.KindDecimal || t.Kind == types.KindDateTime64 || t.Kind == types.KindTime64
}

func integerAt(v vector.Vector, row int) int64 { return cast.Int64s(nil, v.Slice(nil, row, row+1))[0] }

// The bytes that tell the kinds of value apart in a partition's hash.
const (
	tagNull       = 0
	tagUnsigned   = 1
	tagSigned     = 2
	tagFloat      = 3
	tagUInt128    = 4
	tagInt128     = 5
	tagString     = 16
	tagArray      = 17
	tagTuple      = 18
	tagDecimal32  = 19
	tagDecimal64  = 20
	tagDecimal128 = 21
	tagDecimal256 = 23
	tagUInt256    = 24
	tagInt256     = 25
	tagMap        = 26
	tagIPv4       = 30
)

// appendTagged appends a row of a flat vector as it is hashed: a tag, a 64-bit length if the size
// varies, and the value, in which plain numbers have 64 bits.
func appendTagged(dst []byte, t *types.Type, v vector.Vector, row int) []byte {
	word := func(tag byte, n uint64) []byte { return binary.LittleEndian.AppendUint64(append(dst, tag), n) }
	t = t.Bare()
	switch v := v.(type) {
	case *vector.Nullable:
		if v.Nulls[row] != 0 {
			return append(dst, tagNull)
		}
		return appendTagged(dst, t, v.Values, row)
	case *vector.Strings:
		return append(word(tagString, uint64(len(v.At(row)))), v.At(row)...)
	case *vector.Array:
		tag := byte(tagArray)
		if t.Kind == types.KindMap {
			tag = tagMap
		}
		dst = word(tag, uint64(v.Offsets[row+1]-v.Offsets[row]))
		for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
			dst = appendTagged(dst, t.Elem(), v.Elems, i)
		}
		return dst
	case *vector.Tuple:
		dst = word(tagTuple, uint64(len(v.Fields)))
		for i, field := range v.Fields {
			dst = appendTagged(dst, t.Elems[i], field, row)
		}
		return dst
	case *vector.Fixed[float32]:
		return word(tagFloat, math.Float64bits(float64(v.Values[row])))
	}
	switch {
	case t.Kind == types.KindIPv6:
		dst = word(tagString, uint64(t.Width()))
	case !isInteger(t) || t.Kind == types.KindIPv4:
		dst = append(dst, storedTag(t))
	case t.Storage().IsSigned():
		return word(tagSigned, uint64(integerAt(v, row)))
	default:
		return word(tagUnsigned, uint64(integerAt(v, row)))
	}
	return serialization.AppendValue(dst, t, v, row)
}

// storedTag returns the tag of a type whose values are hashed as they are stored.
func storedTag(t *types.Type) byte {
	if isScaled(t) {
		return map[int]byte{4: tagDecimal32, 8: tagDecimal64, 16: tagDecimal128, 32: tagDecimal256}[t.Width()]
	}
	return map[types.Kind]byte{
		types.KindFloat64: tagFloat, types.KindIPv4: tagIPv4, types.KindUUID: tagUInt128,
		types.KindUInt128: tagUInt128, types.KindInt128: tagInt128, types.KindUInt256: tagUInt256, types.KindInt256: tagInt256,
	}[t.Kind]
}
