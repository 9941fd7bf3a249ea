package datetime

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
)

// secondsIn returns the length of a unit from Second to Week.
func secondsIn(unit types.Unit) int64 {
	return [...]int64{1, minute, hour, day, 7 * day}[unit-types.Second]
}

// monthsIn returns the length of a unit from Month to Year.
func monthsIn(unit types.Unit) int64 { return [...]int64{1, 3, 12}[unit-types.Month] }

// scaleOf returns the digits after the point that a unit needs.
func scaleOf(unit types.Unit) int { return 3 * max(int(types.Second)-int(unit), 0) }

// abbreviations are in the order of the units.
var abbreviations = [...]string{"ns", "us u", "ms", "ss s", "mi n", "hh h", "dd d", "wk ww", "mm m", "qq q", "yy yyyy"}

// parseUnit reads a unit's name, its plural or an abbreviation.
func parseUnit(name string) (types.Unit, error) {
	name = strings.ToLower(name)
	if unit, ok := types.ParseUnit(strings.TrimSuffix(name, "s")); ok {
		return unit, nil
	}
	for unit, short := range abbreviations {
		if slices.Contains(strings.Fields(short), name) {
			return types.Unit(unit), nil
		}
	}
	return 0, errUnit(name)
}

func errUnit(name string) error { return fmt.Errorf("%q is no unit of time", name) }

// add stops at the ends of int64, and so keeps order.
func add(x, y int64) int64 {
	if sum := x + y; (sum > x) == (y > 0) {
		return sum
	}
	return y>>63 ^ math.MaxInt64
}

// multiply is like add. The factor is positive.
func multiply(x, factor int64) int64 {
	if high, low := bits.Mul64(uint64(max(x, -x)), uint64(factor)); high == 0 && low <= math.MaxInt64 {
		return x * factor
	}
	return x>>63 ^ math.MaxInt64
}
