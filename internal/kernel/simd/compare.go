package simd

import "math"

// An Op is a comparison.
type Op uint8

// The comparisons. Only NotEqual holds for a NaN.
const (
	Equal Op = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// Compare sets mask[i] to values[i] op constant, for every value.
//
// Each comparison is a test for being inside or outside a range, so one kernel serves a width.
func Compare[T Number](mask []uint8, values []T, op Op, constant T) {
	mask = mask[:len(values)]
	l := laneOf[T]()
	if half := T(1) / 2; half != 0 {
		compareFloats(mask, bytesOf(values), l.width, op, float64(constant))
	} else if l.sign != 0 {
		compareIntegers(mask, bytesOf(values), l, op, uint64(int64(constant)))
	} else {
		compareIntegers(mask, bytesOf(values), l, op, uint64(constant))
	}
}

// Between sets mask[i] to lo <= values[i] <= hi, for every value.
func Between[T Integer](mask []uint8, values []T, lo, hi T) {
	if mask = mask[:len(values)]; lo > hi {
		clear(mask)
		return
	}
	within(mask, bytesOf(values), laneOf[T]().width, uint64(lo), uint64(hi), 0)
}

func compareIntegers(mask []uint8, values []byte, l lane, op Op, constant uint64) {
	lo, hi, outside := constant, constant, uint8(0)
	switch op {
	case NotEqual:
		outside = 1
	case Less:
		hi, outside = l.sign-1, 1
	case LessOrEqual:
		lo = l.sign
	case Greater:
		lo, outside = l.sign, 1
	case GreaterOrEqual:
		hi = l.sign - 1
	}
	within(mask, values, l.width, lo, hi, outside)
}

// within marks the integers met on counting from lo up to hi, wrapping around at their width.
// With outside = 1 it marks the others.
func within(mask []uint8, values []byte, width int, lo, hi uint64, outside uint8) {
	done := withinVector(mask, values, width, lo, hi-lo, outside)
	mask, values = mask[done:], values[done*width:]
	switch width {
	case 1:
		withinPortable(mask, values, uint8(lo), uint8(hi-lo), outside)
	case 2:
		withinPortable(mask, valuesOf[uint16](values), uint16(lo), uint16(hi-lo), outside)
	case 4:
		withinPortable(mask, valuesOf[uint32](values), uint32(lo), uint32(hi-lo), outside)
	default:
		withinPortable(mask, valuesOf[uint64](values), lo, hi-lo, outside)
	}
}

func withinPortable[T uint8 | uint16 | uint32 | uint64](mask []uint8, values []T, lo, span T, outside uint8) {
	mask = mask[:len(values)]
	for i, v := range values {
		mask[i] = bit(v-lo <= span) ^ outside
	}
}

func compareFloats(mask []uint8, values []byte, width int, op Op, constant float64) {
	// next returns the neighbour of the constant, or a NaN if it has none on that side.
	next := func(limit float64) float64 {
		if constant == limit {
			return math.NaN()
		} else if width == 4 {
			return float64(math.Nextafter32(float32(constant), float32(limit)))
		}
		return math.Nextafter(constant, limit)
	}
	lo, hi, outside := math.Inf(-1), math.Inf(1), bit(op == NotEqual)
	switch op {
	case Equal, NotEqual:
		lo, hi = constant, constant
	case Less:
		hi = next(lo)
	case LessOrEqual:
		hi = constant
	case Greater:
		lo = next(hi)
	case GreaterOrEqual:
		lo = constant
	}
	done := withinFloatsVector(mask, values, width, lo, hi, outside)
	if mask, values = mask[done:], values[done*width:]; width == 4 {
		withinFloatsPortable(mask, valuesOf[float32](values), float32(lo), float32(hi), outside)
	} else {
		withinFloatsPortable(mask, valuesOf[float64](values), lo, hi, outside)
	}
}

func withinFloatsPortable[T float32 | float64](mask []uint8, values []T, lo, hi T, outside uint8) {
	mask = mask[:len(values)]
	for i, v := range values {
		mask[i] = bit(lo <= v)&bit(v <= hi) ^ outside
	}
}

// bit compiles to no branch.
func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
