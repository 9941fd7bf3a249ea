package misc

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

const quantities = ", thousand, million, billion, trillion, quadrillion, quintillion, sextillion, septillion, octillion," +
	" nonillion, decillion, undecillion, duodecillion, tredecillion, quattuordecillion, quindecillion, sexdecillion," +
	" septendecillion, octodecillion, novemdecillion, vigintillion"

func readableFunctions() []function.Def {
	const total = function.Total
	return []function.Def{
		define("formatReadableSize FORMAT_BYTES", 1, 2, total|function.AnyCase, scaled(1024, " B, KiB, MiB, GiB, TiB, PiB, EiB, ZiB, YiB"), "Bytes in KiB, MiB and so on."),
		define("formatReadableDecimalSize", 1, 2, total, scaled(1000, " B, KB, MB, GB, TB, PB, EB, ZB, YB"), "Bytes in KB, MB and so on."),
		define("formatReadableQuantity", 1, 2, total, scaled(1000, quantities), "A number in thousands, millions and so on."),
		define("formatReadableTimeDelta", 1, 3, total, bindTimeDelta, "Seconds in years, months, days and so on."),
		define("bar", 3, 4, 0, bindBar, "A bar whose length shows where a number lies between two others."),
	}
}

// formatter returns the function that appends a text for each number.
func formatter(b *function.Binding, format func(text []byte, x float64) []byte) *function.Impl {
	if b.Require(b.Type(0).IsNumber()) {
		b.Cast(0, types.Float64)
	}
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		texts := vector.NewStrings(in.Arena, in.Rows, 16*in.Rows)
		for _, x := range function.Values[float64](in, 0) {
			texts.Data = format(texts.Data, x)
			texts.EndRow()
		}
		return texts, nil
	}}
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func appendFixed(text []byte, x float64, digits int) []byte {
	if !isFinite(x) {
		return append(text, strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))...)
	}
	const exactHalves = 1 << 52
	unit := math.Pow10(digits)
	if whole, part := math.Modf(x * unit); math.Abs(part) == 0.5 && math.Abs(whole) < exactHalves && math.FMA(x, unit, -whole) == part {
		x = math.Round(x*unit) / unit // strconv would round a tie to even
	}
	return strconv.AppendFloat(text, x, 'f', digits, 64)
}

func scaled(step float64, suffixes string) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		const mostDigits = 60
		units, digits := strings.Split(suffixes, ","), int64(2)
		if len(b.Args) == 2 {
			digits = b.ConstInt(1)
		}
		b.Require(0 <= digits && digits <= mostDigits)
		return formatter(b, func(text []byte, x float64) []byte {
			unit := 0
			for ; unit < len(units)-1 && math.Abs(x) >= step; unit++ {
				x /= step
			}
			return append(appendFixed(text, x, int(digits)), units[unit]...)
		}), nil
	}
}

type timeUnit struct {
	name    string
	seconds float64
}

var timeUnits = [...]timeUnit{
	{"years", 365 * 86400}, {"months", 30.5 * 86400}, {"days", 86400}, {"hours", 3600}, {"minutes", 60},
	{"seconds", 1}, {"milliseconds", 1e-3}, {"microseconds", 1e-6}, {"nanoseconds", 1e-9},
}

const secondsUnit = 5

func bindTimeDelta(b *function.Binding) (*function.Impl, error) {
	if t := b.Type(0); t.Kind == types.KindInterval && t.Unit < types.Month { // months have no one length
		seconds := [...]float64{1e-9, 1e-6, 1e-3, 1, 60, 3600, 86400, 7 * 86400}[t.Unit]
		args := b.Terms()
		args[0] = b.Apply("multiply", b.Convert(args[0], types.Int64), function.Literal(types.Float64, vector.Of(seconds)))
		return b.Apply(b.Name, args...).Impl(), nil
	}
	bounds := [2]int{0, -1}
	for i := 1; i < len(b.Args); i++ {
		if name := b.ConstString(i); name != "" {
			if bounds[i-1] = slices.IndexFunc(timeUnits[:], func(u timeUnit) bool { return u.name == name }); bounds[i-1] < 0 {
				return nil, fmt.Errorf("unknown unit %q", name)
			}
		}
	}
	if bounds[1] < 0 && bounds[0] <= secondsUnit {
		bounds[1] = secondsUnit
	} else if bounds[1] < 0 {
		bounds[1] = len(timeUnits) - 1
	}
	if bounds[0] > bounds[1] {
		return nil, errors.New("the least unit is above the greatest")
	}
	return formatter(b, func(text []byte, x float64) []byte { return appendTimeDelta(text, x, timeUnits[bounds[0]:bounds[1]+1]) }), nil
}

func appendTimeDelta(text []byte, seconds float64, units []timeUnit) []byte {
	if !isFinite(seconds) {
		return appendFixed(text, seconds, 0)
	}
	if seconds < 0 {
		text = append(text, '-')
	}
	whole, fraction := math.Modf(math.Abs(seconds))
	rest := whole*1e9 + math.Round(fraction*1e9) // nanoseconds
	var parts []string
	for i, unit := range units {
		size := math.Round(unit.seconds * 1e9)
		count := math.Floor(rest / size)
		if rest -= count * size; unit.seconds == 1 {
			rest = math.Round(fraction * 1e9) // exact again, however large the whole was
		}
		if name := unit.name; count > 0 || parts == nil && (unit.seconds == 1 || unit.seconds < 1 && i == len(units)-1) {
			if count == 1 {
				name = strings.TrimSuffix(name, "s")
			}
			parts = append(parts, strconv.FormatFloat(count, 'f', 0, 64)+" "+name)
		}
	}
	if last := len(parts) - 1; last > 0 {
		text = append(text, strings.Join(parts[:last], ", ")+" and "...)
		parts = parts[last:]
	}
	return append(text, strings.Join(parts, "")...)
}

func bindBar(b *function.Binding) (*function.Impl, error) {
	const widest = 1000
	width := 80.0
	if len(b.Args) == 4 {
		width = b.ConstFloat(3)
	}
	if !(1 <= width && width <= widest) {
		return nil, fmt.Errorf("the width must be from 1 to %d", widest)
	}
	for i := range 3 {
		if b.Require(b.Type(i).IsNumber()) {
			b.Cast(i, types.Float64)
		}
	}
	return &function.Impl{Type: types.String, Kernel: func(in *function.Input) (vector.Vector, error) {
		low, high := function.Values[float64](in, 1), function.Values[float64](in, 2)
		bars := vector.NewStrings(in.Arena, in.Rows, 0)
		for i, x := range function.Values[float64](in, 0) {
			length := 0.0
			if x >= high[i] && x > low[i] {
				length = width
			} else if x > low[i] {
				length = (x - low[i]) / (high[i] - low[i]) * width
			}
			if !isFinite(length) {
				return nil, errors.New("the bounds must be finite")
			}
			bars.AddString(bar(length))
		}
		return bars, nil
	}}, nil
}

// bar draws to an eighth of a character. Unicode's partial blocks follow the full one, narrowing.
func bar(length float64) string {
	const full = '█'
	eighths := int(length * 8)
	text := strings.Repeat(string(full), eighths/8)
	if eighths%8 > 0 {
		text += string(full + rune(8-eighths%8))
	}
	return text
}
