package datetime

import (
	"math"
	"math/bits"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func differences() []function.Def {
	const flags = function.AnyCase | function.Total
	return []function.Def{
		{
			Names: "dateDiff date_diff timestampDiff timestamp_diff", Doc: "Counts the boundaries of a unit between two times.",
			Arity: function.Arity{3, 4}, Flags: flags, Bind: bindDifference(false),
		},
		{Names: "age", Doc: "Counts the whole units between two times.", Arity: function.Arity{3, 4}, Flags: flags, Bind: bindDifference(true)},
		{Names: "timeDiff", Doc: "Counts the seconds between two times.", Arity: function.Arity{2, 2}, Flags: flags, Bind: func(b *function.Binding) (*function.Impl, error) {
			return difference(b, 0, types.Second, false), nil
		}},
	}
}

func bindDifference(whole bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		unit, err := parseUnit(b.ConstString(0))
		return difference(b, 1, unit, whole), err
	}
}

// difference compares the argument at a position with the next one.
func difference(b *function.Binding, at int, unit types.Unit, whole bool) *function.Impl {
	start, end := timeArgOf(b, at, at+2), timeArgOf(b, at+1, at+2)
	anyZone := start.countsIn(unit) && end.countsIn(unit) && unit != types.Hour // some zones' hours begin at half past
	return &function.Impl{Type: types.Int64, AnyZone: anyZone, Kernel: func(in *function.Input) (vector.Vector, error) {
		from, fromRests := start.split(in.Arena, in.Args[at], unit, whole)
		results, toRests := end.split(in.Arena, in.Args[at+1], unit, whole)
		for i := range results {
			switch results[i] -= from[i]; {
			case whole && results[i] > 0 && toRests[i] < fromRests[i]:
				results[i]--
			case whole && results[i] < 0 && toRests[i] > fromRests[i]:
				results[i]++
			}
		}
		return vector.Of(results...), nil
	}}
}

// split numbers the unit that each value is in. The rests grow with the place inside it, and are right only if they are wanted.
func (s timeArg) split(a *vector.Arena, v vector.Vector, unit types.Unit, wantRests bool) (numbers, rests []int64) {
	const nano = 1e9
	if constant, ok := v.(*vector.Const); ok {
		numbers, rests = s.split(a, constant.Value, unit, wantRests)
		return vector.Fill(a, numbers[0], v.Len()), vector.Fill(a, rests[0], v.Len())
	}
	numbers, rests = cast.Int64s(a, v), vector.Zeros[int64](a, v.Len())
	if s.Scale > 0 && (wantRests || unit < types.Second) {
		for i, stored := range numbers {
			rests[i] = s.nanoseconds(stored)
		}
	}
	if unit < types.Day {
		s.see(numbers, asInstant)
	} else {
		s.see(numbers, asClock)
	}
	switch {
	case unit < types.Second:
		perSecond := calendar.TicksPerSecond(scaleOf(unit))
		for i, step := 0, nano/perSecond; i < len(numbers); i++ {
			numbers[i], rests[i] = numbers[i]*perSecond+rests[i]/step, rests[i]%step
		}
	case unit < types.Month:
		step, shift := secondsIn(unit), int64(0)
		if unit == types.Hour { // as in ClickHouse, even where the two times have different zones
			shift = -s.zone.Offset(0)
		} else if unit >= types.Day {
			shift = sinceMonday(0) * day
		}
		inverse := math.MaxUint64/uint64(step) + 1
		for i, seconds := range numbers {
			if seconds += shift; uint64(seconds) < 1<<33 && step > 1 { // then multiplying is exact
				quotient, _ := bits.Mul64(uint64(seconds), inverse)
				numbers[i] = int64(quotient)
			} else {
				numbers[i] = calendar.FloorDiv(seconds, step)
			}
			rests[i] += (seconds - numbers[i]*step) * nano
		}
	default:
		step := monthsIn(unit)
		for i, local := range numbers {
			year, month, date := calendar.Civil(calendar.FloorDiv(local, day))
			months := int64(year*12 + month - 1)
			numbers[i] = months / step
			rests[i] += ((months%step*32+int64(date))*day + calendar.FloorMod(local, day)) * nano
		}
	}
	return numbers, rests
}
