package hash

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/wide"
	"github.com/twmb/murmur3"
)

// icebergDefs returns the partition transforms of Apache Iceberg's specification.
func icebergDefs() []function.Def {
	return []function.Def{
		{Names: "icebergHash", Doc: "Iceberg's hash of a value.", Arity: function.Arity{1, 1}, Flags: function.Total, Bind: bindIcebergHash},
		{Names: "icebergBucket", Doc: "Which of so many buckets Iceberg puts a value in.", Arity: function.Arity{2, 2}, Bind: bindIcebergBucket},
		{Names: "icebergTruncate", Doc: "Cuts a string to a width, or a number down to a multiple of it.", Arity: function.Arity{2, 2}, Bind: bindIcebergTruncate},
	}
}

// icebergBytes appends the bytes that are hashed for a row.
type icebergBytes func(dst []byte, v vector.Vector, row int) []byte

func bindIcebergHash(b *function.Binding) (*function.Impl, error) {
	var spell icebergBytes
	switch t := b.Type(0); {
	case t.IsString():
		spell = func(dst []byte, v vector.Vector, row int) []byte { return append(dst, vector.StringAt(v, row)...) }
	case t.IsFloat():
		b.Cast(0, types.Float64)
		spell = func(dst []byte, v vector.Vector, row int) []byte {
			return binary.LittleEndian.AppendUint64(dst, math.Float64bits(vector.At[float64](v, row)+0)) // adding 0 makes -0 positive
		}
	case t.Kind == types.KindUUID:
		spell = func(dst []byte, v vector.Vector, row int) []byte {
			id := vector.At[wide.Uint128](v, row)
			return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, id[0]), id[1])
		}
	case t.Kind == types.KindDecimal && t.Width() <= 16:
		b.Cast(0, types.Decimal(38, t.Scale))
		spell = appendShortest
	case t.IsInteger() && t.IsNative() || t.IsDate() || t.Kind == types.KindDateTime64 && (t.Scale == 6 || t.Scale == 9):
		if t.IsDateTime() {
			b.Cast(0, types.DateTime64(6, ""))
		} else {
			b.Cast(0, types.Int64)
		}
		spell = func(dst []byte, v vector.Vector, row int) []byte {
			return binary.LittleEndian.AppendUint64(dst, uint64(vector.At[int64](v, row)))
		}
	default:
		return nil, function.ErrTypes
	}
	return &function.Impl{Type: types.Int32, Kernel: func(in *function.Input) (vector.Vector, error) {
		var scratch []byte
		hashes := function.Results[int32](in)
		for row := range hashes {
			scratch = spell(scratch[:0], in.Args[0], row)
			hashes[row] = int32(murmur3.Sum32(scratch))
		}
		return vector.Of(hashes...), nil
	}}, nil
}

// appendShortest appends a decimal's digits in as few bytes of two's complement as hold them, the highest first.
func appendShortest(dst []byte, v vector.Vector, row int) []byte {
	x := vector.At[wide.Int128](v, row)
	magnitude := x
	if wide.IsNegative(x) {
		magnitude = wide.Not(x)
	}
	for i := wide.BitLen(magnitude) / 8; i >= 0; i-- {
		dst = append(dst, byte(x[i/8]>>(i%8*8)))
	}
	return dst
}

func icebergWidth(b *function.Binding) (int64, error) {
	n := b.ConstInt(0)
	if n < 1 || n > math.MaxInt32 {
		return 1, errors.New("argument 1 must be positive and below 2^31")
	}
	return n, nil
}

func bindIcebergBucket(b *function.Binding) (*function.Impl, error) {
	_, err := icebergWidth(b)
	hash := b.Apply("bitAnd", b.Apply("icebergHash", b.Term(1)), function.Literal(types.Int32, vector.Of[int32](math.MaxInt32)))
	return b.Convert(b.Apply("modulo", hash, b.Term(0)), types.UInt32).Impl(), err
}

func bindIcebergTruncate(b *function.Binding) (*function.Impl, error) {
	width, err := icebergWidth(b)
	switch t, value := b.Type(1), b.Term(1); {
	case t.Kind == types.KindFixedString:
		return b.Apply("left", value, b.Term(0)).Impl(), err
	case t.Kind == types.KindString:
		return b.Apply("leftUTF8", value, b.Term(0)).Impl(), err
	case t.IsInteger():
		return b.Apply("minus", value, b.Apply("positiveModulo", value, b.Term(0))).Impl(), err
	case t.Kind == types.KindDecimal && t.Width() <= 8:
		return value.Then(t, func(a *vector.Arena, v vector.Vector) vector.Vector {
			digits := cast.Int64s(a, v)
			for i, x := range digits {
				digits[i] -= calendar.FloorMod(x, width)
			}
			return numeric.Store(a, t, vector.Of(digits...))
		}).Impl(), err
	}
	return nil, function.ErrTypes
}
