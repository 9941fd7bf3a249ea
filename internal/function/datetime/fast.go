package datetime

import (
	"math"
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// margin is more than the seconds by which a fast kernel looks back on the clock.
const margin = 2 * day

// fastKernel uses the rule's tight loop for each batch that meets no change of offset, which is
// nearly every one of a table sorted by time, and the general kernel for the others.
func (r rule) fastKernel(s timeArg, general function.Kernel) function.Kernel {
	if offset, fixed := s.zone.Fixed(); fixed && s.Kind == types.KindDateTime {
		return r.fast(offset)
	}
	return func(in *function.Input) (vector.Vector, error) {
		if in.Rows == 0 {
			return general(in)
		}
		instants, first, last := s.asDateTimes(in)
		if first < margin || last > calendar.MaxDateTime || !s.zone.IsSteady(first-margin, last) {
			return general(in)
		}
		results, err := r.fast(s.zone.Offset(first))(&function.Input{Arena: in.Arena, Rows: in.Rows, Args: []vector.Vector{vector.Of(instants...)}})
		if err == nil && r.result.Kind == types.KindDateTime64 {
			results = vector.Of(cast.Int64s(in.Arena, results)...)
		}
		return results, err
	}
}

// asDateTimes returns the first argument in whole seconds, which are right if the first and last are in a DateTime's range.
func (s timeArg) asDateTimes(in *function.Input) (instants []uint32, first, last int64) {
	if s.Kind == types.KindDateTime {
		instants = function.Values[uint32](in, 0)
		least, greatest := simd.MinMax(instants)
		return instants, int64(least), int64(greatest)
	}
	instants, ticks := function.Results[uint32](in), function.Values[int64](in, 0)
	switch s.Scale { // dividing by a constant is a multiplication
	case 3:
		toSeconds(instants, ticks, 1e3)
	case 6:
		toSeconds(instants, ticks, 1e6)
	case 9:
		toSeconds(instants, ticks, 1e9)
	default:
		toSeconds(instants, ticks, uint64(s.perSecond))
	}
	first, last = simd.MinMax(ticks)
	return instants, first / s.perSecond, last / s.perSecond
}

// toSeconds divides without sign, which is cheaper, and wrong only before 1970.
func toSeconds(seconds []uint32, ticks []int64, perSecond uint64) {
	seconds = seconds[:len(ticks)]
	for i, tick := range ticks {
		seconds[i] = uint32(uint64(tick) / perSecond)
	}
}

// A divisor divides numbers of up to 33 bits by one below 2^31 with a multiplication.
type divisor struct{ value, inverse uint64 }

// newDivisor takes a value of at least 2.
func newDivisor(value int64) divisor { return divisor{uint64(value), math.MaxUint64/uint64(value) + 1} }

func (d divisor) remainder(x uint64) uint64 {
	rest, _ := bits.Mul64(x*d.inverse, d.value)
	return rest
}

// floorKernel rounds a DateTime down to a multiple of step seconds on a clock with an offset,
// but to no less than the earliest. Inlined, its closure would make a call for each row.
//
//go:noinline
func floorKernel(step, offset, earliest int64) function.Kernel {
	by, shift := newDivisor(step), uint64(calendar.FloorMod(offset, step))
	return func(in *function.Input) (vector.Vector, error) {
		instants := function.Values[uint32](in, 0)
		results := function.Results[uint32](in)[:len(instants)]
		for i, instant := range instants {
			results[i] = uint32(max(int64(instant)-int64(by.remainder(uint64(instant)+shift)), earliest))
		}
		return vector.Of(results...), nil
	}
}

// handKernel gives what a hand of a clock shows that goes round in count steps of some seconds.
//
//go:noinline
func handKernel(step, count, offset int64) function.Kernel {
	round, shift := newDivisor(step*count), uint64(calendar.FloorMod(offset, day))
	return func(in *function.Input) (vector.Vector, error) {
		instants := function.Values[uint32](in, 0)
		results := function.Results[uint8](in)[:len(instants)]
		for i, instant := range instants {
			// The product's low word is how far round the hand is, as a fraction of 2^64.
			position, _ := bits.Mul64((uint64(instant)+shift)*round.inverse, uint64(count))
			results[i] = uint8(position)
		}
		return vector.Of(results...), nil
	}
}
