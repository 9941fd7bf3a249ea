package calendar

import "slices"

// Day returns the day, counted from 1970-01-01, that the zone's clocks show at an instant.
func (z *Zone) Day(instant int64) int64 { return FloorDiv(z.Local(instant), SecondsPerDay) }

// StartOfDay returns the first instant of a day, also where clocks skip its midnight.
func (z *Zone) StartOfDay(days int64) int64 { return z.Reached(days * SecondsPerDay) }

// Reached is like Instant, but reads a wall time that was skipped with the offset before the change.
func (z *Zone) Reached(local int64) int64 {
	instant := z.Instant(local)
	if offset := z.Offset(instant); instant+offset < local {
		return local - offset
	}
	return instant
}

// NeverFalls reports whether f keeps from falling at each change of offset between two
// instants. For an f that rises with the wall clock, it then rises over the whole range.
func (z *Zone) NeverFalls(low, high int64, f func(instant int64) int64) bool {
	first, _ := slices.BinarySearch(z.starts, low)
	for _, change := range z.starts[first:] {
		if change > high {
			break
		}
		if change > low && f(change) < f(change-1) {
			return false
		}
	}
	return true
}

// IsSteady reports whether the zone has one offset from one instant to another.
func (z *Zone) IsSteady(low, high int64) bool {
	next, _ := slices.BinarySearch(z.starts, low+1)
	return next == len(z.starts) || z.starts[next] > high
}
