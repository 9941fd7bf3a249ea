package container

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func totallingFunctions() []function.Def {
	return []function.Def{
		higherOrder("arrayMin", extreme(1), "The least element, or value of a lambda."),
		higherOrder("arrayMax", extreme(-1), "The greatest element, or value of a lambda."),
		higherOrder("arraySum", summed, "The sum of the elements, or of a lambda's values."),
		higherOrder("arrayAvg", averaged, "The mean of the elements, or of a lambda's values."),
		higherOrder("arrayProduct", multiplied, "The product of the elements, or of a lambda's values."),
		higherOrder("arrayCumSum", accumulated(false), "The running sums."),
		higherOrder("arrayCumSumNonNegative", accumulated(true), "The running sums, which restart from 0 instead of going below."),
		higherOrder("arrayDifference", differences, "Each element minus the one before it, starting with 0."),
	}
}

func extreme(direction int) reducer {
	return func(_, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
		return value, func(m mapping) vector.Vector {
			places, compare := vector.Zeros[uint32](m.arena, m.Len()), ordering(m.arena, value, m.values, direction)
			for row := range places {
				for at := uint32(m.Offsets[row]); at < uint32(m.Offsets[row+1]); at++ {
					if places[row] == 0 || compare(at, places[row]-1) < 0 {
						places[row] = at + 1
					}
				}
			}
			return elementsAt(m.arena, value, m.values, places)
		}
	}
}

// sumType returns the type of a sum of values, or nil if they are not numbers.
func sumType(t *types.Type) *types.Type {
	switch {
	case t.IsFloat():
		return types.Float64
	case t.IsInteger():
		return types.Integer(t.IsSigned(), max(t.Width(), 8))
	case t.Kind == types.KindDecimal:
		return types.Decimal(types.MaxPrecision(max(t.Width(), 16)), t.Scale)
	}
	return nil
}

// runningSums returns the sum of each value and those before it in its array, in t's storage.
func (m mapping) runningSums(t *types.Type, nonNegative bool) vector.Vector {
	nonNegative = nonNegative && !t.IsUnsigned()
	switch {
	case t.IsFloat():
		return vector.Of(runningWords[float64](m, nonNegative)...)
	case t.Width() == 8:
		return numeric.Store(m.arena, t, vector.Of(runningWords[int64](m, nonNegative)...))
	}
	values := numeric.Wides[wide.Int256](m.arena, m.values)
	sums := vector.Alloc[wide.Int256](m.arena, len(values))
	for row := range m.Len() {
		var sum wide.Int256
		for at := m.Offsets[row]; at < m.Offsets[row+1]; at++ {
			if sum = wide.Add(sum, values[at]); nonNegative && wide.IsNegative(sum) {
				sum = wide.Int256{}
			}
			sums[at] = sum
		}
	}
	return numeric.Store(m.arena, t, vector.Of(sums...))
}

func runningWords[T int64 | float64](m mapping, nonNegative bool) []T {
	values := numeric.As[T](m.arena, m.values)
	sums := vector.Alloc[T](m.arena, len(values))
	for row := range m.Len() {
		var sum T
		for at := m.Offsets[row]; at < m.Offsets[row+1]; at++ {
			if sum += values[at]; nonNegative && sum < 0 {
				sum = 0
			}
			sums[at] = sum
		}
	}
	return sums
}

func (m mapping) sums(t *types.Type) vector.Vector {
	ends := vector.Zeros[uint32](m.arena, m.Len())
	for row := range ends {
		if end := m.Offsets[row+1]; end > m.Offsets[row] {
			ends[row] = uint32(end)
		}
	}
	return elementsAt(m.arena, t, m.runningSums(t, false), ends)
}

func summed(_, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
	result := sumType(value)
	return result, func(m mapping) vector.Vector { return m.sums(result) }
}

func accumulated(nonNegative bool) reducer {
	return func(_, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
		sum := sumType(value)
		if sum == nil {
			return nil, nil
		}
		return types.Array(sum), func(m mapping) vector.Vector { return m.around(m.runningSums(sum, nonNegative)) }
	}
}

// averaged cuts the mean of decimals to their scale, as ClickHouse does.
func averaged(_, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
	if !value.IsNumber() {
		return nil, nil
	}
	sum, unit := sumType(value), math.Pow10(value.Scale)
	return types.Float64, func(m mapping) vector.Vector {
		means := vector.Alloc[float64](m.arena, m.Len())
		for row, sum := range numeric.As[float64](m.arena, m.sums(sum)) {
			if means[row] = sum / float64(max(m.Offsets[row+1]-m.Offsets[row], 1)); value.Kind == types.KindDecimal {
				means[row] = math.Trunc(means[row]) / unit
			}
		}
		return vector.Of(means...)
	}
}

func multiplied(_, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
	if !value.IsNumber() {
		return nil, nil
	}
	unit := math.Pow10(value.Scale)
	return types.Float64, func(m mapping) vector.Vector {
		products, values := vector.Alloc[float64](m.arena, m.Len()), numeric.As[float64](m.arena, m.values)
		for row := range products {
			factors := values[m.Offsets[row]:m.Offsets[row+1]]
			products[row] = float64(min(len(factors), 1)) // ClickHouse's empty product is 0
			for _, factor := range factors {
				products[row] *= factor / unit
			}
		}
		return vector.Of(products...)
	}
}

func differenceType(t *types.Type) *types.Type {
	switch {
	case t.IsFloat():
		return types.Float64
	case t.Kind == types.KindDecimal:
		return t
	case t.Kind == types.KindDateTime64:
		return types.Decimal(types.MaxPrecision(8), t.Scale)
	case t.IsInteger() || t.IsDate() || t.IsDateTime():
		return types.Integer(true, max(t.Width(), min(2*t.Width(), 8)))
	}
	return nil
}

func differences(_, value *types.Type) (*types.Type, func(mapping) vector.Vector) {
	elem := differenceType(value)
	if elem == nil {
		return nil, nil
	}
	return types.Array(elem), func(m mapping) vector.Vector {
		var steps vector.Vector
		switch a := m.arena; {
		case elem.IsFloat():
			steps = stepsOf(m, numeric.As[float64](a, m.values), func(x, y float64) float64 { return x - y })
		case elem.Width() <= 8:
			steps = stepsOf(m, numeric.As[int64](a, m.values), func(x, y int64) int64 { return x - y })
		default:
			steps = stepsOf(m, numeric.Wides[wide.Int256](a, m.values), wide.Sub)
		}
		return m.around(numeric.Store(m.arena, elem, steps))
	}
}

func stepsOf[T vector.Scalar](m mapping, values []T, minus func(x, y T) T) vector.Vector {
	steps := vector.Zeros[T](m.arena, len(values))
	for row := range m.Len() {
		for at := m.Offsets[row] + 1; at < m.Offsets[row+1]; at++ {
			steps[at] = minus(values[at], values[at-1])
		}
	}
	return vector.Of(steps...)
}
