package misc

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/textual"
	"github.com/mergetree/mergetree/internal/kernel/view"
)

// unitFunctions read what formatReadableSize and formatReadableTimeDelta write.
func unitFunctions() []function.Def {
	return []function.Def{
		textual.Fallible("parseReadableSize", "The bytes in a size such as 1.5 KiB, rounded up.", 1, types.UInt64, parseSizes),
		textual.Total("parseReadableSizeOrNull", "As parseReadableSize, or NULL.", 1, types.Nullable(types.UInt64), func(in *function.Input) (vector.Vector, error) {
			sizes, bad := readSizes(in)
			return &vector.Nullable{Nulls: bad, Values: sizes}, nil
		}),
		textual.Total("parseReadableSizeOrZero", "As parseReadableSize, or 0.", 1, types.UInt64, func(in *function.Input) (vector.Vector, error) {
			sizes, _ := readSizes(in)
			return sizes, nil
		}),
		textual.Fallible("parseTimeDelta", "The seconds in a text such as 1h 30min.", 1, types.Float64, parseDurations),
	}
}

func readSizes(in *function.Input) (_ vector.Vector, bad []uint8) {
	column, sizes, bad := in.Strings(0), function.Results[uint64](in), function.Results[uint8](in)
	for row := range sizes {
		size, ok := parseSize(view.String(column.At(row)))
		sizes[row], bad[row] = size, textual.Flag(!ok)
	}
	return vector.Of(sizes...), bad
}

func parseSizes(in *function.Input) (vector.Vector, error) {
	sizes, bad := readSizes(in)
	if row := bytes.IndexByte(bad, 1); row >= 0 {
		return nil, fmt.Errorf("parseReadableSize: %.60q is not a size such as 1.5 KiB", vector.StringAt(in.Args[0], row))
	}
	return sizes, nil
}

func parseSize(s string) (size uint64, ok bool) {
	s, ok = strings.CutSuffix(strings.ToLower(s), "b")
	s, binary := strings.CutSuffix(s, "i")
	if !ok || s == "" {
		return 0, false
	}
	power := strings.IndexByte("kmgtpe", s[len(s)-1]) + 1
	unit := math.Pow10(3 * power)
	if binary {
		unit = math.Ldexp(1, 10*power)
	}
	number := strings.TrimRight(s[:len(s)-min(power, 1)], " \t\n\v\f\r")
	x, err := strconv.ParseFloat(number, 64)
	if x = math.Ceil(x * unit); err != nil || binary && power == 0 || strings.ContainsAny(number, "x_") || !(0 <= x && x < 1<<64) {
		return 0, false
	}
	return uint64(x), true
}

func parseDurations(in *function.Input) (vector.Vector, error) {
	column, seconds := in.Strings(0), function.Results[float64](in)
	for row := range seconds {
		var ok bool
		if seconds[row], ok = parseDuration(view.String(column.At(row))); !ok {
			return nil, fmt.Errorf("parseTimeDelta: %.60q is not a duration such as 1h 30min", column.At(row))
		}
	}
	return vector.Of(seconds...), nil
}

func parseDuration(s string) (seconds float64, ok bool) {
	take := func(set string) string {
		taken := s[:len(s)-len(strings.TrimLeft(s, set))]
		s = strings.TrimLeft(s[len(taken):], " ")
		return taken
	}
	for take(" "); ; take(" ") {
		number, unit := take("0123456789."), secondsIn(take("abcdefghijklmnopqrstuvwxyzμµ"))
		x, err := strconv.ParseFloat(number, 64)
		if err != nil || unit == 0 || number[0] == '.' || number[len(number)-1] == '.' {
			return 0, false
		}
		if seconds += x * unit; s == "" {
			return seconds, true
		}
		if strings.IndexByte(";-+,:", s[0]) >= 0 {
			s = s[1:]
		}
	}
}

// secondsIn returns the length of a unit, or 0.
func secondsIn(unit string) float64 {
	const day = 86400
	switch unit {
	case "years", "year", "yr", "y":
		return 365 * day
	case "months", "month", "mo":
		return 30.5 * day
	case "weeks", "week", "w":
		return 7 * day
	case "days", "day", "d":
		return day
	case "hours", "hour", "hr", "h":
		return 3600
	case "minutes", "minute", "min", "m":
		return 60
	case "seconds", "second", "sec", "s":
		return 1
	case "milliseconds", "millisecond", "millisec", "ms":
		return 1e-3
	case "microseconds", "microsecond", "microsec", "μs", "µs", "us":
		return 1e-6
	case "nanoseconds", "nanosecond", "nanosec", "ns":
		return 1e-9
	}
	return 0
}
