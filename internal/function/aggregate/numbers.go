package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// FloatsOf is toFloats for a caller that only reads them.
func FloatsOf(a *vector.Arena, v vector.Vector) []float64 {
	if floats, ok := v.(*vector.Fixed[float64]); ok {
		return floats.Values
	}
	return ToFloats(a, v)
}

// ToFloats returns a copy of the stored numbers of a vector, as floats.
func ToFloats(a *vector.Arena, v vector.Vector) []float64 {
	floats := vector.Alloc[float64](a, v.Len())
	switch v := vector.Unwrap(a, v).(type) {
	case *vector.Fixed[wide.Int128]:
		wideToFloats(floats, v.Values)
	case *vector.Fixed[wide.Uint128]:
		wideToFloats(floats, v.Values)
	case *vector.Fixed[wide.Int256]:
		wideToFloats(floats, v.Values)
	case *vector.Fixed[wide.Uint256]:
		wideToFloats(floats, v.Values)
	default:
		convertFrom(floats, v)
	}
	return floats
}

func wideToFloats[T wide.Integer](floats []float64, values []T) {
	for i, value := range values {
		floats[i] = wide.ToFloat64(value)
	}
}

// convertFrom converts a flat vector of native numbers.
func convertFrom[R uint64 | float64](results []R, v vector.Vector) {
	switch v := v.(type) {
	case *vector.Fixed[uint8]:
		simd.Convert(results, v.Values)
	case *vector.Fixed[uint16]:
		simd.Convert(results, v.Values)
	case *vector.Fixed[uint32]:
		simd.Convert(results, v.Values)
	case *vector.Fixed[uint64]:
		simd.Convert(results, v.Values)
	case *vector.Fixed[int8]:
		simd.Convert(results, v.Values)
	case *vector.Fixed[int16]:
		simd.Convert(results, v.Values)
	case *vector.Fixed[int32]:
		simd.Convert(results, v.Values)
	case *vector.Fixed[int64]:
		simd.Convert(results, v.Values)
	case *vector.Fixed[float32]:
		simd.Convert(results, v.Values)
	case *vector.Fixed[float64]:
		simd.Convert(results, v.Values)
	}
}

// MapFloats changes floats in place.
func MapFloats(floats []float64, change func(float64) float64) []float64 {
	for i, x := range floats {
		floats[i] = change(x)
	}
	return floats
}

// FromFloats returns floats as the stored numbers of a type. For integers they are cut, and NaN is 0.
func FromFloats(a *vector.Arena, t *types.Type, floats []float64) vector.Vector {
	switch t.Storage().Kind {
	case types.KindFloat64:
		return vector.Of(floats...)
	case types.KindFloat32:
		results := vector.Alloc[float32](a, len(floats))
		simd.Convert(results, floats)
		return vector.Of(results...)
	}
	width := t.Width()
	data := vector.Zeros[byte](a, width*len(floats))
	for i, x := range floats {
		if !math.IsNaN(x) {
			copy(data[i*width:][:width], view.Bytes([]wide.Int256{wide.FromFloat64[wide.Int256](x)}))
		}
	}
	return FromData(t, data)
}

// FromData returns the vector of a type whose numbers are the given bytes.
func FromData(t *types.Type, data []byte) vector.Vector {
	return vector.New(t).(vector.Raw).FromData(data)
}

// BitsOf returns the bits of numbers of up to 8 bytes, padded with zeros. They are read-only.
func BitsOf(a *vector.Arena, v vector.Vector) []uint64 {
	raw := vector.Unwrap(a, v).(vector.Raw)
	if raw.Width() == 8 {
		return view.Values[uint64](raw.Data())
	}
	words := vector.Alloc[uint64](a, raw.Len())
	switch raw.Width() {
	case 1:
		simd.Convert(words, raw.Data())
	case 2:
		simd.Convert(words, view.Values[uint16](raw.Data()))
	default:
		simd.Convert(words, view.Values[uint32](raw.Data()))
	}
	return words
}

// Widened returns integers of up to 8 bytes as 64 bits, with their signs. They are read-only.
func Widened(a *vector.Arena, v vector.Vector) []uint64 {
	if v.(vector.Raw).Width() == 8 {
		return BitsOf(a, v)
	}
	words := vector.Alloc[uint64](a, v.Len())
	convertFrom(words, v)
	return words
}

// FromBits undoes bitsOf.
func FromBits(a *vector.Arena, t *types.Type, words []uint64) vector.Vector {
	width := t.Storage().Width()
	data := vector.Alloc[byte](a, width*len(words)+8)
	for i, word := range words {
		binary.LittleEndian.PutUint64(data[i*width:], word)
	}
	return FromData(t, data[:width*len(words)])
}

// PerRow computes something for each row of v, but for a Const or a small Dict only once for each value.
func PerRow[T view.Element](a *vector.Arena, v vector.Vector, compute func(flat vector.Vector) []T) []T {
	switch v := v.(type) {
	case *vector.Const:
		return vector.Fill(a, compute(v.Value)[0], v.Rows)
	case *vector.Dict:
		if v.Values.Len() <= len(v.Codes) {
			return vector.Spread(a, v, compute(v.Values))
		}
	}
	return compute(vector.Unwrap(a, v))
}

// WithoutRepeats returns a flat vector that has each of v's values at least once, in any
// order. It leaves out the repeats that a Const or Dict makes plain.
func WithoutRepeats(a *vector.Arena, v vector.Vector) vector.Vector {
	switch v := v.(type) {
	case *vector.Const:
		return v.Value
	case *vector.Dict:
		if v.Values.Len() <= 8*len(v.Codes) {
			return v.Values.Take(a, UsedEntries(a, v))
		}
	}
	return vector.Unwrap(a, v)
}

// UsedEntries returns the entries that a Dict's rows use, in order.
func UsedEntries(a *vector.Arena, v *vector.Dict) []uint32 {
	if v.UsesAll() {
		return vector.Sequence(a, v.Values.Len())
	}
	used := vector.Zeros[uint8](a, v.Values.Len())
	for _, code := range v.Codes {
		used[code] = 1
	}
	return vector.Select(a, used)
}

// InArrays makes arrays of the results of f, which gives n rows for each group.
func InArrays(f *Func, n int) *Func {
	if f == nil {
		return nil
	}
	return f.Finishing(types.Array(f.Type), func(a *vector.Arena, results vector.Vector) vector.Vector {
		return EvenArrays(a, results, results.Len()/n, n)
	})
}

// EvenArrays cuts elements into so many arrays of one size.
func EvenArrays(a *vector.Arena, elements vector.Vector, arrays, size int) vector.Vector {
	offsets := vector.Alloc[int](a, arrays+1)
	for i := range offsets {
		offsets[i] = i * size
	}
	return &vector.Array{Offsets: offsets, Elems: elements}
}
