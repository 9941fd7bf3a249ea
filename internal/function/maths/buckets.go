package maths

import (
	"errors"
	"math"
	"math/bits"
	"sort"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

func bindRoundToExp2(b *function.Binding) (*function.Impl, error) {
	const mantissa = 1<<52 - 1
	t := b.Type(0)
	b.Require(t.IsNative())
	return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
		if t.IsFloat() {
			results := function.Results[float64](in)
			for i, x := range numeric.As[float64](in.Arena, in.Args[0]) {
				results[i] = math.Float64frombits(math.Float64bits(x) &^ mantissa)
			}
			return numeric.Store(in.Arena, t, vector.Of(results...)), nil
		}
		results := vector.Zeros[uint64](in.Arena, in.Rows)
		for i, x := range numeric.As[uint64](in.Arena, in.Args[0]) {
			if x != 0 && (t.IsUnsigned() || int64(x) > 0) {
				results[i] = 1 << (bits.Len64(x) - 1)
			}
		}
		return numeric.Store(in.Arena, t, vector.Of(results...)), nil
	}}, nil
}

func bindRoundDown(b *function.Binding) (*function.Impl, error) {
	if array, ok := b.Args[1].Const.(*vector.Array); !ok || array.Elems.Len() == 0 || b.Type(1).Kind != types.KindArray {
		return nil, errors.New("argument 2 must be a constant array that is not empty")
	}
	t, err := types.Common(b.Type(0), b.Type(1).Elem())
	if err != nil || !t.IsNumber() {
		return nil, function.ErrTypes
	}
	b.Cast(0, t)
	sorted := b.Apply("arraySort", b.Convert(b.Term(1), types.Array(t)))
	array, ok := sorted.Const.(*vector.Array)
	if !ok {
		return nil, function.ErrTypes
	}
	bounds := array.Elems
	return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
		values, places := in.Flat(0), function.Results[uint32](in)
		if t.IsNative() && (t.IsFloat() || t.Width() < 8) && bounds.Len() <= fewBounds {
			countReached(places, numeric.As[float64](in.Arena, values), numeric.As[float64](in.Arena, bounds)[1:])
		} else {
			for row := range places {
				places[row] = uint32(sort.Search(bounds.Len()-1, func(i int) bool { return vector.Compare(bounds, i+1, values, row, vector.NullsHigh) > 0 }))
			}
		}
		rounded := bounds.Take(in.Arena, places)
		if !t.IsFloat() {
			return rounded, nil
		}
		for row, x := range numeric.As[float64](in.Arena, values) {
			places[row] = uint32(numeric.Flag(math.IsNaN(x)))
		}
		return vector.Choose(in.Arena, t, []vector.Vector{rounded, values}, places), nil
	}}, nil
}

// buckets returns the function that gives labels[n] to a number that reaches n of the bounds.
func buckets(result *types.Type, bounds []float64, labels []uint16) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		toFloats(b, 1)
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			results := function.Results[uint16](in)
			for row, x := range function.Values[float64](in, 0) {
				results[row] = labels[sort.Search(len(bounds), func(i int) bool { return x < bounds[i] })]
			}
			return numeric.Store(in.Arena, result, vector.Of(results...)), nil
		}}, nil
	}
}

func bindWidthBucket(b *function.Binding) (*function.Impl, error) {
	if !b.Type(3).IsUnsigned() || !b.Type(3).IsNative() {
		return nil, function.ErrTypes
	}
	toFloats(b, 3)
	result := types.Integer(false, min(2*b.Type(3).Width(), 8))
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		lows, highs := numeric.OperandOf[float64](in.Arena, in.Args[1]), numeric.OperandOf[float64](in.Arena, in.Args[2])
		counts, results := numeric.OperandOf[uint64](in.Arena, in.Args[3]), function.Results[uint64](in)
		for i, x := range function.Values[float64](in, 0) {
			switch low, high, count := lows.At(i), highs.At(i), counts.At(i); {
			case count == 0 || math.IsNaN(x) || !isFinite(low) || !isFinite(high):
				return nil, errors.New("it needs a number, finite bounds and at least one bucket")
			case x < low || low >= high:
				results[i] = 0
			case x >= high:
				results[i] = count + 1
			default:
				results[i] = uint64(float64(count)*((x-low)/(high-low)) + 1)
			}
		}
		return numeric.Store(in.Arena, result, vector.Of(results...)), nil
	}}, nil
}

// fewBounds are quicker compared with one by one than searched.
const fewBounds = 16

// countReached counts the bounds that each value is not below.
func countReached(counts []uint32, values, bounds []float64) {
	for i, x := range values {
		count := uint32(0)
		for _, bound := range bounds {
			count += uint32(numeric.Flag(x >= bound))
		}
		counts[i] = count
	}
}
