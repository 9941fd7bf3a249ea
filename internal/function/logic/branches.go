package logic

import (
	"errors"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/lookup"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// bindBranches binds condition, value, condition, value, ..., default.
func bindBranches(b *function.Binding) (*function.Impl, error) {
	last := len(b.Args) - 1
	if last%2 != 0 {
		return nil, errors.New("it takes an odd number of arguments")
	}
	for i := range b.Args {
		b.Args[i].Type = b.Type(i).Plain()
		b.Require(i%2 == 1 || i == last || isCondition(b.Type(i)))
	}
	if x, y := b.Type(1), b.Type(2); last == 2 && x.IsString() && y.IsString() && !x.Equal(y) {
		b.Args[1].Type, b.Args[2].Type = types.String, types.String // a cast would drop a FixedString's padding
	}
	values := append(b.Positions(1, 2), last)
	result := b.Unify(values...)
	isNull := func(i int) bool { return b.Args[i].Const != nil && vector.IsNull(b.Args[i].Const, 0) }
	if last == 2 && result.Kind == types.KindNullable && isNull(2) {
		return &function.Impl{Type: result, Kernel: valueOrNull}, nil
	}
	if last == 2 && result.Kind == types.KindNullable && isNull(1) {
		return &function.Impl{Type: result, Kernel: nullOrValue}, nil
	}
	if last == 2 && result.Storage() != nil && result.Storage().Width() <= 8 {
		return &function.Impl{Type: result, Kernel: eitherNumber(result)}, nil
	}
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		// A row's choice is the number of conditions that fail before one holds.
		choices, undecided := vector.Zeros[uint32](in.Arena, in.Rows), vector.Fill[uint8](in.Arena, 1, in.Rows)
		sources := make([]vector.Vector, 0, len(values))
		for i, left := 0, in.Rows; left > 0; i += 2 {
			if i == last {
				sources = append(sources, in.Args[last])
				break
			}
			simd.AndNot(undecided, undecided, vector.Mask(in.Arena, in.Args[i]))
			if remaining := simd.Count(undecided); remaining < left {
				sources, left = append(sources, in.Args[i+1]), remaining
				for row, passed := range undecided {
					choices[row] += uint32(passed)
				}
			}
		}
		if len(sources) == 1 {
			return sources[0], nil
		}
		return vector.Choose(in.Arena, result, sources, choices), nil
	}}, nil
}

// valueOrNull is the kernel of if(condition, value, NULL), which need not touch the values.
func valueOrNull(in *function.Input) (vector.Vector, error) {
	value := vector.Unwrap(in.Arena, in.Args[1]).(*vector.Nullable)
	nulls := vector.Alloc[uint8](in.Arena, in.Rows)
	simd.AndNot(nulls, vector.Mask(in.Arena, in.Args[0]), value.Nulls)
	simd.Not(nulls, nulls)
	return &vector.Nullable{Nulls: nulls, Values: value.Values}, nil
}

// nullOrValue is the kernel of if(condition, NULL, value). As in ClickHouse, the values stay under the NULLs.
func nullOrValue(in *function.Input) (vector.Vector, error) {
	value := vector.Unwrap(in.Arena, in.Args[2]).(*vector.Nullable)
	nulls := vector.Alloc[uint8](in.Arena, in.Rows)
	simd.Or(nulls, vector.Mask(in.Arena, in.Args[0]), value.Nulls)
	return &vector.Nullable{Nulls: nulls, Values: value.Values}, nil
}

// eitherNumber is the kernel of if for values of up to 64 bits.
func eitherNumber(t *types.Type) function.Kernel {
	empty := vector.New(t).(vector.Raw)
	kernel := map[int]func(*function.Input) []byte{1: blend[uint8], 2: blend[uint16], 4: blend[uint32], 8: blend[uint64]}[empty.Width()]
	return func(in *function.Input) (vector.Vector, error) { return empty.FromData(kernel(in)), nil }
}

// blend masks bits where it could branch, since the condition is often unpredictable.
func blend[T vector.Unsigned](in *function.Input) []byte {
	bitsOf := func(i int) ([]T, int) {
		v, mask := numeric.Compact(in.Args[i])
		return view.Values[T](vector.Unwrap(in.Arena, v).(vector.Raw).Data()), mask
	}
	then, thenMask := bitsOf(1)
	otherwise, otherwiseMask := bitsOf(2)
	condition := vector.Mask(in.Arena, in.Args[0])
	results := vector.Alloc[T](in.Arena, in.Rows)[:len(condition)]
	for i, truth := range condition {
		x, y := then[i&thenMask], otherwise[i&otherwiseMask]
		results[i] = y ^ (x^y)&-T(numeric.Flag(truth != 0))
	}
	return view.Bytes(results)
}

func bindCase(b *function.Binding) (*function.Impl, error) {
	if len(b.Args)%2 != 0 {
		return nil, errors.New("it takes an even number of arguments")
	}
	terms := b.Terms()
	for i := 1; i+1 < len(terms); i += 2 {
		terms[i] = b.Apply("_equalsOrBothNull", terms[0], terms[i])
	}
	return b.Apply("multiIf", terms[1:]...).Impl(), nil
}

func bindTransform(b *function.Binding) (*function.Impl, error) {
	for _, arg := range b.Args[1:3] {
		if arg.Type.Kind != types.KindArray || arg.Const == nil {
			return nil, errors.New("arguments 2 and 3 must be constant arrays")
		}
	}
	keys, err := lookup.Among(b.Type(0), b.Type(1).Elem(), b.Args[1].Const.(*vector.Array).Elems, b.Settings.SessionZone)
	if err != nil {
		return nil, err
	}
	otherwise := b.Term(0)
	if len(b.Args) == 4 {
		otherwise = b.Term(3)
	}
	result, err := types.Common(b.Type(2).Elem(), otherwise.Type)
	if err != nil {
		return nil, err
	}
	b.Cast(2, types.Array(result))
	replacements, fallback := b.Args[2].Const.(*vector.Array).Elems, b.Convert(otherwise, result)
	if replacements.Len() != b.Args[1].Const.(*vector.Array).Elems.Len() {
		return nil, errors.New("the arrays must have the same length")
	}
	entries := vector.New(result) // entry 0 is for the rows that match no key
	if fallback.Const != nil {
		entries.Append(fallback.Const)
	} else {
		entries.Append(vector.Default(result))
	}
	entries.Append(replacements)
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		replaced := &vector.Dict{Values: entries, Codes: keys.Find(in.Arena, in.Args[0])}
		if fallback.Const != nil {
			return replaced, nil
		}
		others, err := fallback.Impl().Kernel(in)
		if err != nil {
			return nil, err
		}
		choices := function.Results[uint32](in)
		for row, place := range replaced.Codes {
			choices[row] = min(place, 1)
		}
		return vector.Choose(in.Arena, result, []vector.Vector{others, replaced}, choices), nil
	}}, nil
}
