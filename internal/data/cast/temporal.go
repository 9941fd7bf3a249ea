package cast

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

const day = calendar.SecondsPerDay

func (p planner) toTemporal(from, to *types.Type) (conversion, error) {
	zoned := to
	if from.IsDateTime() {
		zoned = from
	}
	session := calendar.UTC
	if changesWithZone(from, to) {
		session = p.zone
	}
	zone, err := ZoneOf(zoned, session)
	if from.IsNumber() {
		zone.Use()
	}
	switch {
	case err != nil:
		return conversion{}, err
	case from.IsDateTime():
		return fromInstant(from, to, zone), nil
	case from.IsDate() && to.IsDate() && p.mode == AccurateOrNull:
		return exactly(number(from, to), from, to), nil
	case from.IsDate():
		return fromDate(from, to, zone), nil
	case from.IsTime() && to.IsDate():
		return fromInstant(from, to, calendar.UTC), nil
	case isScaled(to) && (from.IsTime() || isScaled(from)), from.IsTime():
		return number(from, to), nil
	case isScaled(from):
		return impossible(from, to)
	}
	c := fromNumber(from, to, zone)
	switch {
	case p.mode == Plain || isScaled(to) || to.Kind == types.KindDate32:
		return c, nil
	case p.mode == AccurateOrNull:
		return exactly(number(from, to), from, to), nil
	}
	return refusing(from, c, func(x int64) bool { return x < 0 || x > calendar.MaxDateTime }), nil
}

// changesWithZone reports whether a conversion goes between an instant and a day or a time of day.
func changesWithZone(from, to *types.Type) bool {
	switch {
	case from.IsDateTime():
		return !to.IsDateTime()
	case from.IsDate():
		return to.IsDateTime()
	}
	return to.IsDate() && from.IsNumber() && from.Width() > 2 // a larger number may be a timestamp
}

// mapping converts between types that are stored as integers of up to 64 bits. Results wrap around.
func mapping(to *types.Type, f func(int64) int64, order Order) conversion {
	return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
		values := as[int64](a, v)
		for i, x := range values {
			values[i] = f(x)
		}
		return FromInt64s(a, values, to)
	}, order)
}

// rising is the mapping of a function that never falls, so that only wrapping breaks the order.
func rising(from, to *types.Type, f func(int64) int64) conversion {
	return mapping(to, f, func(low, high vector.Vector) bool {
		first, last := Bounds(from, low, high)
		least, most := Bounds(to, nil, nil)
		return least <= f(first) && f(last) <= most
	})
}

func fromInstant(from, to *types.Type, zone *calendar.Zone) conversion {
	perSecond := calendar.TicksPerSecond(from.Scale)
	switch {
	case to.Kind == types.KindDateTime64, to.Kind == from.Kind:
		return rescale(from, to)
	case to.Kind == types.KindDateTime:
		return rising(from, to, func(ticks int64) int64 { return calendar.FloorDiv(ticks, perSecond) })
	case to.IsTime():
		perTarget := calendar.TicksPerSecond(to.Scale)
		return mapping(to, func(ticks int64) int64 {
			seconds := calendar.FloorDiv(ticks, perSecond)
			return calendar.FloorMod(zone.Local(seconds), day)*perTarget + (ticks-seconds*perSecond)*perTarget/perSecond
		}, nil)
	}
	return instantToDate(from, to, zone)
}

func instantToDate(from, to *types.Type, zone *calendar.Zone) conversion {
	perSecond, earliest := calendar.TicksPerSecond(from.Scale), int64(math.MinInt64)
	if from.Kind == types.KindDateTime && to.Kind == types.KindDate {
		earliest = 0
	}
	secondsOf := func(ticks int64) int64 {
		return min(max(calendar.FloorDiv(ticks, perSecond), calendar.MinDateTime64), calendar.MaxDateTime64)
	}
	c := rising(from, to, func(ticks int64) int64 { return max(zone.Day(secondsOf(ticks)), earliest) })
	unwrapped := c.order
	c.order = func(low, high vector.Vector) bool {
		first, last := Bounds(from, low, high)
		return unwrapped(low, high) && zone.NeverFalls(secondsOf(first), secondsOf(last), zone.Day)
	}
	if offset, fixed := zone.Fixed(); fixed && earliest == 0 {
		c.step = func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
			instants := vector.Values[uint32](a, v)
			days := vector.Alloc[uint16](a, len(instants))[:len(instants)]
			for i, instant := range instants {
				days[i] = uint16(uint64(max(int64(instant)+offset, 0)) / day)
			}
			return vector.Of(days...), nil
		}
	}
	return c
}

// secondsRange returns the whole seconds that a DateTime64 or a Time64 has.
func secondsRange(t *types.Type) (least, most int64) {
	if t.IsTime() {
		return -calendar.MaxTime, calendar.MaxTime
	}
	most = math.MaxInt64 / calendar.TicksPerSecond(t.Scale)
	return max(-most, calendar.MinDateTime64), min(most, calendar.MaxDateTime64)
}

func fromDate(from, to *types.Type, zone *calendar.Zone) conversion {
	start := zone.StartOfDay
	if from.Kind == types.KindDate && start(0) < 0 { // ClickHouse takes the first day that starts after 1970 did
		start = func(days int64) int64 { return zone.StartOfDay(max(days, 1)) }
	}
	switch {
	case to.IsDate():
		return number(from, to)
	case to.IsTime():
		return mapping(to, func(int64) int64 { return 0 }, always)
	case to.Kind == types.KindDateTime64:
		perSecond := calendar.TicksPerSecond(to.Scale)
		least, most := secondsRange(to)
		return mapping(to, func(days int64) int64 { return min(max(start(days), least), most) * perSecond }, always)
	}
	return rising(from, to, start)
}

// fromNumber reads a number as seconds, but a small one as days if the target is a date.
func fromNumber(from, to *types.Type, zone *calendar.Zone) conversion {
	var c conversion
	switch to.Kind {
	case types.KindDate:
		c = numberToDate(from, to, zone, 0, calendar.MaxDate, calendar.MaxDateTime)
	case types.KindDate32:
		c = numberToDate(from, to, zone, calendar.MinDate32, calendar.MaxDate32, (calendar.MaxDate32+1)*day-1)
	case types.KindDateTime:
		c = mapping(to, func(x int64) int64 { return min(max(x, 0), calendar.MaxDateTime) }, always)
	case types.KindTime:
		if !from.IsFloat() {
			return number(from, to)
		}
		c = mapping(to, func(x int64) int64 { return min(max(x, -calendar.MaxTime), calendar.MaxTime) }, always)
	default:
		least, most := secondsRange(to)
		if from.IsFloat() {
			return clampFloats(float64(least), float64(most)).then(floatToDecimal(types.Float64, to))
		}
		perSecond := calendar.TicksPerSecond(to.Scale)
		c = mapping(to, func(x int64) int64 { return min(max(x, least), most) * perSecond }, always)
	}
	whole := saturating(from).then(c)
	if !from.IsFloat() && from.Kind != types.KindUInt256 {
		whole.order = c.order
	}
	return whole
}

func numberToDate(from, to *types.Type, zone *calendar.Zone, firstDay, lastDay, lastSecond int64) conversion {
	return mapping(to, func(x int64) int64 {
		if x <= lastDay {
			return max(x, firstDay)
		}
		return min(zone.Day(min(x, lastSecond)), lastDay)
	}, func(low, high vector.Vector) bool {
		first, last := Bounds(from, low, high)
		return last <= lastDay || first > lastDay && zone.NeverFalls(first, last, zone.Day)
	})
}

func clampFloats(least, most float64) conversion {
	return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
		return vector.Of(eachWith(a, as[float64](a, v), func(x float64) float64 { return min(max(x, least), most) })...)
	}, always)
}

// saturating converts numbers to the nearest integers that an int64 has, and NaN to the lowest.
func saturating(from *types.Type) conversion {
	if !from.IsFloat() && spanOf(types.Int64).holds(spanOf(from)) {
		return identity
	}
	return total(func(a *vector.Arena, v vector.Vector) vector.Vector {
		if !from.IsFloat() {
			return vector.Of(eachWith(a, widen(a, v), saturate)...)
		}
		return vector.Of(eachWith(a, as[float64](a, v), func(x float64) int64 {
			if math.IsNaN(x) {
				return math.MinInt64
			}
			return int64(min(max(x, -1<<62), 1<<62))
		})...)
	}, nil)
}

// refusing returns c, with the numbers marked that refuse holds for.
func refusing(from *types.Type, c conversion, refuse func(int64) bool) conversion {
	whole := saturating(from)
	return conversion{partial: true, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		numbers, _ := whole.apply(a, v)
		failed := marks{arena: a, rows: v.Len()}
		for i, x := range as[int64](a, numbers) {
			if refuse(x) {
				failed.mark(i)
			}
		}
		result, bad := c.apply(a, v)
		return result, vector.UnionMask(a, bad, failed.bad)
	}}
}

// betweenIntervals multiplies or divides by the usual ratios, in which a month has four weeks.
func betweenIntervals(from, to types.Unit) conversion {
	ratio := int64(1)
	for unit := min(from, to); unit < max(from, to); unit++ {
		ratio *= [...]int64{1000, 1000, 1000, 60, 60, 24, 7, 4, 3, 4}[unit]
	}
	if from < to {
		return mapping(types.Int64, func(x int64) int64 { return x / ratio }, always)
	}
	return mapping(types.Int64, func(x int64) int64 { return x * ratio }, nil)
}
