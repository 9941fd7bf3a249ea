package hashtable

import (
	"math/bits"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// A spacing says that integers are an offset plus multiples of a step, as times rounded to the hour are.
// A step of 0 says nothing.
type spacing struct{ step, offset uint64 }

// spacingOf returns the widest spacing of a column's values.
func spacingOf(column vector.Raw) spacing {
	switch column.Width() {
	case 4:
		return widestSpacing(view.Values[uint32](column.Data()))
	case 8:
		return widestSpacing(view.Values[uint64](column.Data()))
	}
	return spacing{}
}

func widestSpacing[T uint32 | uint64](values []T) spacing {
	var step T
	for _, value := range values {
		for gap := max(value, values[0]) - min(value, values[0]); gap != 0; {
			step, gap = gap, step%gap
			if step == 1 {
				return spacing{}
			}
		}
	}
	if step == 0 {
		return spacing{}
	}
	return spacing{uint64(step), uint64(values[0] % step)}
}

// steps returns how many steps each value is from the offset. Values between the steps get huge
// numbers, but no two values the same, so a spacing that has stopped being true does no harm.
func (s spacing) steps(a *vector.Arena, column vector.Raw) vector.Raw {
	switch {
	case s.step == 0:
		return column
	case column.Width() == 4:
		return vector.Of(divideExactly(a, view.Values[uint32](column.Data()), s)...)
	}
	return vector.Of(divideExactly(a, view.Values[uint64](column.Data()), s)...)
}

// divideExactly multiplies by the inverse of the step's odd part, and rotates its even part away.
func divideExactly[T uint32 | uint64](a *vector.Arena, values []T, s spacing) []T {
	twos := bits.TrailingZeros64(s.step)
	odd, offset := T(s.step>>twos), T(s.offset)
	inverse := odd
	for odd*inverse != 1 {
		inverse *= 2 - odd*inverse // Newton's method
	}
	quotients := vector.Alloc[T](a, len(values))
	for i, value := range values {
		if product := (value - offset) * inverse; view.Size[T]() == 4 {
			quotients[i] = T(bits.RotateLeft32(uint32(product), -twos))
		} else {
			quotients[i] = T(bits.RotateLeft64(uint64(product), -twos))
		}
	}
	return quotients
}
