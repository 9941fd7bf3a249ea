package final

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/view"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func isSummable(t *types.Type) bool { return t.Bare().IsNumber() }

// sum adds up each group of a flat vector in its own type, so that it may wrap around.
// The sum of nothing but NULLs is NULL.
func sum(a *vector.Arena, t *types.Type, values vector.Vector, g groups) vector.Vector {
	if nullable, ok := values.(*vector.Nullable); ok {
		present, nulls := withoutNulls(a, g, nullable.Nulls)
		return &vector.Nullable{Nulls: nulls, Values: sum(a, t, nullable.Values, present)}
	}
	switch t.Bare().Kind {
	case types.KindBFloat16:
		return sumBFloat16(a, values, g)
	case types.KindFloat32:
		return vector.Of(sumNative(a, vector.Values[float32](a, values), g)...)
	case types.KindFloat64:
		return vector.Of(sumNative(a, vector.Values[float64](a, values), g)...)
	}
	// Signed and unsigned integers wrap around alike.
	raw := values.(vector.Raw)
	switch data := raw.Data(); raw.Width() {
	case 1:
		return raw.FromData(sumNative(a, data, g))
	case 2:
		return raw.FromData(view.Bytes(sumNative(a, view.Values[uint16](data), g)))
	case 4:
		return raw.FromData(view.Bytes(sumNative(a, view.Values[uint32](data), g)))
	case 8:
		return raw.FromData(view.Bytes(sumNative(a, view.Values[uint64](data), g)))
	case 16:
		return raw.FromData(view.Bytes(sumWith(a, view.Values[wide.Uint128](data), g, wide.Add[wide.Uint128])))
	default:
		return raw.FromData(view.Bytes(sumWith(a, view.Values[wide.Uint256](data), g, wide.Add[wide.Uint256])))
	}
}

// withoutNulls returns the groups without their NULL rows, and marks those that are then empty.
func withoutNulls(a *vector.Arena, g groups, nulls []uint8) (present groups, empty []uint8) {
	present = groups{rows: vector.Alloc[uint32](a, len(g.rows))[:0], starts: vector.Zeros[uint32](a, len(g.starts))}
	empty = vector.Fill[uint8](a, 1, g.count())
	for group := range empty {
		for _, row := range g.at(group) {
			if nulls[row] == 0 {
				present.rows, empty[group] = append(present.rows, row), 0
			}
		}
		present.starts[group+1] = uint32(len(present.rows))
	}
	return present, empty
}

func sumNative[T vector.Unsigned | vector.Float](a *vector.Arena, values []T, g groups) []T {
	sums := vector.Zeros[T](a, g.count())
	for group := range sums {
		for _, row := range g.at(group) {
			sums[group] += values[row]
		}
	}
	return sums
}

func sumWith[T vector.Scalar](a *vector.Arena, values []T, g groups, add func(T, T) T) []T {
	sums := vector.Zeros[T](a, g.count())
	for group := range sums {
		for _, row := range g.at(group) {
			sums[group] = add(sums[group], values[row])
		}
	}
	return sums
}

// sumBFloat16 cuts each partial sum to the upper half of a Float32.
func sumBFloat16(a *vector.Arena, values vector.Vector, g groups) vector.Vector {
	return vector.Of(sumWith(a, vector.Values[float32](a, values), g, func(x, y float32) float32 {
		return math.Float32frombits(math.Float32bits(x+y) &^ math.MaxUint16)
	})...)
}

// anyNonZero marks the rows in which one of the given columns is not its type's default.
func anyNonZero(a *vector.Arena, columns []vector.Vector, summed []int) []uint8 {
	mask := vector.Zeros[uint8](a, columns[summed[0]].Len())
	for _, i := range summed {
		if nullable, ok := columns[i].(*vector.Nullable); ok {
			notNull := vector.Alloc[uint8](a, len(mask))
			simd.Not(notNull, nullable.Nulls)
			simd.Or(mask, mask, notNull)
		} else {
			simd.Or(mask, mask, vector.Mask(a, columns[i]))
		}
	}
	return mask
}
