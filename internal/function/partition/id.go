// Package partition holds the functions of the ids of partitions, and of the names of parts, which begin with them.
package partition

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/siphash"
	"github.com/mergetree/mergetree/serialization"
)

// Family returns the functions.
func Family() function.Family {
	return function.Family{Name: "Partitions and parts", Defs: append(nameDefs(), function.Def{
		Names: "partitionId partitionID", Doc: "The id of the partition with a key, as in _partition_id.",
		Arity: function.Arity{1, function.Many}, Flags: function.Total, Bind: bindID,
	})}
}

func bindID(b *function.Binding) (*function.Impl, error) {
	key := b.Types()
	b.Require(!types.Tuple(key...).Contains(func(t *types.Type) bool { return t.Kind > types.KindTuple }))
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		return textual.Build(in, 8*in.Rows, func(dst []byte, row int) []byte { return append(dst, ID(key, in.Args, row)...) }), nil
	}}, nil
}

// ID returns the id for a row of a key's columns: "all" without a key, the values joined by
// dashes if all are plain integers or dates, and otherwise their hash.
func ID(key []*types.Type, columns []vector.Vector, row int) string {
	if len(key) == 0 {
		return "all"
	}
	var fields []string
	for i, column := range columns {
		if vector.IsNull(column, row) || !isInteger(key[i].Bare()) {
			return hashedID(key, columns, row)
		}
		values, _ := vector.SplitNulls(nil, column.Slice(nil, row, row+1))
		switch t, n := key[i].Bare(), integerAt(values, 0); {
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

func hashedID(key []*types.Type, columns []vector.Vector, row int) string {
	var tagged []byte
	for i, column := range columns {
		tagged = appendTagged(tagged, key[i], vector.Flatten(nil, column.Slice(nil, row, row+1)), 0)
	}
	low, high := siphash.Sum128(tagged)
	return hex.EncodeToString(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, low), high))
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
