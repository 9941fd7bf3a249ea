package hash

import (
	"encoding/binary"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// A sum is a hash of up to 128 bits, low word first.
type sum = wide.Uint128

var (
	// ofNothing is the hash of no arguments, and of an empty tuple that comes first.
	ofNothing = sum{0xe28dbde7fe22e41c}
	// ofNull is the hash of a NULL inside an array or tuple.
	ofNull = sum{0xc58ad2da03d9a871, 0x5715f196cbea7a40}
)

// An algorithm hashes any number of values of any type. Each value is hashed by itself and folded
// into the hash of those before it. A tuple counts as its fields, and an array as its length and
// then its elements.
type algorithm struct {
	bytes func([]byte) sum
	// combine folds two hashes into one. If it is nil, their bytes are hashed.
	combine func(first, second uint64) uint64
	// mixesNumbers says that a plain number goes through mix64 rather than bytes.
	mixesNumbers bool
	width        int // of the result, in bytes
}

func (h algorithm) def(name, what string, result *types.Type) function.Def {
	if h.width = result.Length; h.width == 0 {
		h.width = result.Width()
	}
	return function.Def{Names: name, Doc: what + " of any values.", Arity: function.Arity{0, function.Many}, Flags: function.Total,
		Bind: func(b *function.Binding) (*function.Impl, error) {
			all := types.Tuple(b.Types()...)
			if all.Contains(isOpaque) {
				return nil, errs.Unsupported("hashing %s", types.List(all.Elems))
			}
			return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
				run := hasher{algorithm: h, arena: in.Arena}
				sums := run.fold(nil, all, &vector.Tuple{Fields: in.Args, Rows: in.Rows})
				if result.Kind == types.KindUInt128 {
					return vector.Of(sums...), nil
				}
				return h.result(in.Arena, sums), nil
			}}, nil
		}}
}

func isOpaque(t *types.Type) bool {
	return slices.Contains([]types.Kind{types.KindVariant, types.KindDynamic, types.KindJSON, types.KindQBit, types.KindAggregateFunction}, t.Kind)
}

// isPlainNumber reports whether t is stored as a number of up to 64 bits with no scale.
func isPlainNumber(t *types.Type) bool {
	switch t.Kind {
	case types.KindDecimal, types.KindDateTime64, types.KindTime, types.KindTime64, types.KindBFloat16:
		return false
	}
	return t.IsNumber() && t.Width() <= 8 || t.IsDate() || t.IsDateTime() || t.IsEnum() || t.Kind == types.KindIPv4
}

func (h algorithm) result(a *vector.Arena, sums []sum) vector.Vector {
	switch h.width {
	case 4:
		return lowWords[uint32](a, sums)
	case 8:
		return lowWords[uint64](a, sums)
	}
	fixed := &vector.Strings{Offsets: vector.Alloc[int](a, len(sums)+1), Data: view.Bytes(sums)}
	for i := range fixed.Offsets {
		fixed.Offsets[i] = i * h.width
	}
	return fixed
}

func lowWords[T uint32 | uint64](a *vector.Arena, sums []sum) vector.Vector {
	words := vector.Alloc[T](a, len(sums))
	for i := range sums {
		words[i] = T(sums[i][0])
	}
	return vector.Of(words...)
}

// A hasher applies an algorithm to one batch.
type hasher struct {
	algorithm
	arena   *vector.Arena
	scratch [32]byte
}

func (h *hasher) join(first, second sum) sum {
	if h.combine != nil {
		return sum{h.combine(first[0], second[0])}
	}
	pair := h.scratch[:0]
	for _, s := range [2]sum{first, second} {
		for _, word := range s[:h.width/8] {
			pair = binary.LittleEndian.AppendUint64(pair, word)
		}
	}
	return h.bytes(pair)
}

// joinAll folds more into sums, which is nil before the first value.
func (h *hasher) joinAll(sums, more []sum) []sum {
	if sums == nil {
		return more
	}
	for i := range sums {
		sums[i] = h.join(sums[i], more[i])
	}
	return sums
}

// narrowed cuts a constant to the width of the result.
func (h *hasher) narrowed(value sum) sum {
	if h.width == 4 {
		return sum{uint64(uint32(value[0]))}
	}
	return value
}

// fold folds each row of v into sums, which is nil before the first value.
func (h *hasher) fold(sums []sum, t *types.Type, v vector.Vector) []sum {
	switch v := vector.Unwrap(h.arena, v).(type) {
	case *vector.Tuple:
		if len(v.Fields) == 0 && sums == nil {
			return vector.Fill(h.arena, h.narrowed(ofNothing), v.Rows)
		}
		for i, field := range v.Fields {
			sums = h.fold(sums, t.Elems[i], field)
		}
		return sums
	case *vector.Array:
		return h.foldArrays(sums, t, v)
	case *vector.Nullable:
		own := h.fold(nil, t.Bare(), v.Values)
		for _, row := range vector.Select(h.arena, v.Nulls) {
			own[row] = h.narrowed(ofNull)
		}
		return h.joinAll(sums, own)
	case *vector.Strings:
		own := vector.Alloc[sum](h.arena, v.Len())
		for row := range own {
			own[row] = h.bytes(v.At(row))
		}
		return h.joinAll(sums, own)
	default:
		return h.joinAll(sums, h.scalars(t.Bare(), v.(vector.Raw)))
	}
}

func (h *hasher) foldArrays(sums []sum, t *types.Type, v *vector.Array) []sum {
	lengths := vector.Alloc[sum](h.arena, v.Len())
	for row := range lengths {
		if n := uint64(v.Offsets[row+1] - v.Offsets[row]); h.width == 8 {
			lengths[row] = sum{mix64(n)}
		} else {
			lengths[row] = sum{uint64(mix32(n))}
		}
	}
	sums = h.joinAll(sums, lengths)
	elems := h.fold(nil, t.Elem(), v.Elems)
	for row := range sums {
		for _, elem := range elems[v.Offsets[row]:v.Offsets[row+1]] {
			sums[row] = h.join(sums[row], elem)
		}
	}
	return sums
}

func (h *hasher) scalars(t *types.Type, v vector.Raw) []sum {
	sums, data, width := vector.Alloc[sum](h.arena, v.Len()), v.Data(), v.Width()
	mixed := h.mixesNumbers && isPlainNumber(t)
	for row := range sums {
		value := data[row*width:][:width]
		switch t.Kind {
		case types.KindBFloat16: // it is held as a Float32
			value = value[width-2:]
		case types.KindIPv6: // its bytes count in network order
			value = append(h.scratch[:0], value...)
			slices.Reverse(value)
		}
		if mixed {
			sums[row] = sum{mix64(littleEndian(value))}
		} else {
			sums[row] = h.bytes(value)
		}
	}
	return sums
}
