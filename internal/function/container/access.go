package container

import (
	"errors"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func accessFunctions() []function.Def {
	return []function.Def{
		define("arrayElement", 2, 2, 0, bindElement(false), "a[i], counted from 1 or back from -1, or m[key]; the default if there is none."),
		define("arrayElementOrNull", 2, 2, 0, bindElement(true), "arrayElement, or NULL if there is none."),
		define("length OCTET_LENGTH CARDINALITY", 1, 1, total|function.AnyCase, bindLength, "The bytes of a string, or the elements of an array or map."),
		define("empty", 1, 1, total, bindEmpty(true), "Whether a string, array or map is empty, or a UUID or address is zero."),
		define("notEmpty", 1, 1, total, bindEmpty(false), "The opposite of empty."),
	}
}

func bindElement(orNull bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		t := b.Type(0)
		if t.Kind != types.KindArray && t.Kind != types.KindMap {
			return nil, function.ErrTypes
		}
		result := t.Elems[len(t.Elems)-1]
		if orNull {
			result = result.OrNull()
		}
		if t.Kind == types.KindMap {
			return bindMapElement(b, result)
		}
		if !b.Type(1).IsInteger() || b.Type(1).Width() > 8 {
			return nil, function.ErrTypes
		}
		if index := b.Args[1].Const; index != nil && b.Args[0].Const == nil && !orNull && numeric.Big(index).Sign() == 0 {
			return &function.Impl{Type: result, Kernel: func(*function.Input) (vector.Vector, error) { return nil, errors.New("arrays are indexed from 1") }}, nil
		}
		signed := b.Type(1).IsSigned()
		return &function.Impl{Type: result, Total: true, Kernel: func(in *function.Input) (vector.Vector, error) {
			arrays, indexes := listOf(in.Arena, in.Args[0]), numeric.OperandOf[uint64](in.Arena, in.Args[1])
			places := vector.Zeros[uint32](in.Arena, in.Rows)
			for row := range places {
				from, to := arrays.span(row)
				if index, length := indexes.At(row), uint64(to-from); index-1 < length {
					places[row] = uint32(from + int(index))
				} else if signed && -index-1 < length {
					places[row] = uint32(to + int(index) + 1)
				}
			}
			return elementsAt(in.Arena, result, arrays.elems, places), nil
		}}, nil
	}
}

func bindMapElement(b *function.Binding, result *types.Type) (*function.Impl, error) {
	matches, err := matcherOf(b, b.Type(0).Elems[0])
	if err != nil {
		return nil, err
	}
	return &function.Impl{Type: result, Total: matches.total(), Kernel: func(in *function.Input) (vector.Vector, error) {
		// Of a map that several rows share, only the keys are repeated.
		maps := listOf(in.Arena, in.Args[0])
		offsets, keys, values := maps.offsets, vector.Field(in.Arena, maps.elems, 0), vector.Field(in.Arena, maps.elems, 1)
		if maps.codes != nil {
			numbered := &vector.Array{Offsets: offsets, Elems: vector.Of(vector.Sequence(in.Arena, keys.Len())...)}
			numbered = numbered.Take(in.Arena, maps.codes).(*vector.Array)
			entries := vector.Values[uint32](in.Arena, numbered.Elems)
			offsets, keys, values = numbered.Offsets, keys.Take(in.Arena, entries), vector.Refer(in.Arena, values, entries)
		}
		mask, err := matches.mask(in, offsets, keys)
		if err != nil {
			return nil, err
		}
		return elementsAt(in.Arena, result, values, firstPlaces(in.Arena, offsets, mask)), nil
	}}, nil
}

func hasOffsets(t *types.Type) bool {
	return t.IsString() || t.Kind == types.KindArray || t.Kind == types.KindMap
}

// measure applies a function of offsets to a vector of strings or arrays, without expanding a Dict.
func measure(a *vector.Arena, v vector.Vector, of func(offsets []int) vector.Vector) vector.Vector {
	switch v := v.(type) {
	case *vector.Strings:
		return of(v.Offsets)
	case *vector.Array:
		return of(v.Offsets)
	case *vector.Dict:
		return measure(a, v.Values, of).Take(a, v.Codes)
	}
	return measure(a, vector.Unwrap(a, v), of)
}

func bindLength(b *function.Binding) (*function.Impl, error) {
	b.Require(hasOffsets(b.Type(0)) || b.Type(0).Kind == types.KindQBit)
	return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
		return measure(in.Arena, in.Args[0], func(offsets []int) vector.Vector {
			lengths, start := vector.Alloc[uint64](in.Arena, len(offsets)-1), 0
			for i, end := range offsets[1:][:len(lengths)] {
				lengths[i], start = uint64(end-start), end
			}
			return vector.Of(lengths...)
		}), nil
	}}, nil
}

func bindEmpty(wanted bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		switch t := b.Type(0); t.Kind {
		case types.KindFixedString, types.KindUUID, types.KindIPv4, types.KindIPv6:
			name := "notEquals"
			if wanted {
				name = "equals"
			}
			return b.Apply(name, b.Term(0), function.Literal(t, vector.Default(t))).Impl(), nil
		}
		b.Require(hasOffsets(b.Type(0)))
		return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
			return measure(in.Arena, in.Args[0], func(offsets []int) vector.Vector {
				mask := vector.Alloc[uint8](in.Arena, len(offsets)-1)
				if simd.NonEmpty(mask, offsets); wanted {
					simd.Not(mask, mask)
				}
				return vector.Of(mask...)
			}), nil
		}}, nil
	}
}
