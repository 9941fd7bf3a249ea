package compare

import (
	"cmp"
	"fmt"
	"math"
	"math/big"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// parseConstant reads the constant string on one side as a value of the other side's type.
// Beside a date, one with a time of day is read as a time: ClickHouse refuses it, but ORMs send it.
// It reports false if the text is sound but the type has no such value.
func parseConstant(b *function.Binding, side int, op simd.Op) (inRange bool, err error) {
	const dateLength = len("2006-01-02")
	text, target := b.ConstString(side), b.Type(1-side)
	switch {
	case target.Kind == types.KindNothing:
		return false, nil
	case target.IsEnum():
		if _, known := target.Enum.Value(text); !known && op != simd.NotEqual {
			return false, nil
		}
	case target.IsDate() && len(text) > dateLength: // a cast would drop the time of day
		if text[len("2006")] != '-' {
			return false, fmt.Errorf("cannot read %q as %s", text, target)
		}
		target = types.DateTime64(6, "") // the finest that spans every date
	case target.IsInteger() && target.Kind != types.KindBool && target.Width() < 8:
		b.Cast(side, types.Integer(target.IsSigned(), 8))
		return b.Type(side).IsInteger() && numeric.Fits(target, numeric.Big(b.Args[side].Const)), nil
	}
	b.Cast(side, target)
	return true, nil
}

// fitConstant gives the constant on one side the type of the other side, rounded in the
// direction that keeps the result of op. It returns the result if that is the same for all rows.
func fitConstant(b *function.Binding, side int, op simd.Op) (decided *function.Impl) {
	if side == 0 {
		op = mirrored[op]
	}
	target := b.Type(1 - side)
	if b.Type(side).Equal(target) {
		return nil
	}
	if source := b.Type(side); source.IsUnsigned() && target.IsInteger() && source.Width() < target.Width() {
		b.SetConst(side, target, numeric.Store(nil, target, b.Args[side].Const)) // the usual literal fits as it is
		return nil
	}
	value, ok := valueAmong(b, b.Args[side], target)
	if !ok {
		return nil
	}
	if value == nil {
		return always(unordered(op))
	}
	up := op == simd.Less || op == simd.GreaterOrEqual
	round := roundToInteger
	if target.IsFloat() {
		round = roundToFloat
	}
	rounded, exact := round(value, target, up)
	switch {
	case rounded == nil: // beyond every value of the column
		return always(holds(op, -value.Sign()))
	case !exact && (op == simd.Equal || op == simd.NotEqual):
		return always(unordered(op))
	}
	b.SetConst(side, target, rounded)
	return nil
}

// valueAmong returns where a constant lies among the stored values of a type, or nil for NaN.
// It reports false if it equals several of them.
func valueAmong(b *function.Binding, constant function.Arg, target *types.Type) (value *big.Rat, ok bool) {
	switch source := constant.Type; {
	case source.IsFloat() && isScaled(target):
		return floatAmongDecimals(numeric.As[float64](nil, constant.Const)[0], target)
	case isScaled(source) && target.IsFloat():
		return new(big.Rat).SetFloat64(numeric.As[float64](nil, constant.Const)[0] / math.Pow10(source.Scale)), true
	case source.IsDate() && target.IsDateTime():
		day := numeric.As[int64](nil, constant.Const)[0]
		if saturates(source, target) {
			day = min(day, lastDay)
		}
		value = big.NewRat(b.Zone(target).Instant(day*calendar.SecondsPerDay), 1)
	case source.IsDateTime() && target.IsDate():
		value = instantAmongDays(numeric.Exact(source, constant.Const, 0), b.Zone(source))
		return value, !saturates(target, source) || value.Cmp(big.NewRat(lastDay, 1)) < 0
	default:
		if value = numeric.Exact(source, constant.Const, 0); value == nil {
			return nil, true
		}
	}
	return value.Mul(value, new(big.Rat).SetInt(numeric.Pow10(target.Scale))), true
}

func instantAmongDays(instant *big.Rat, zone *calendar.Zone) *big.Rat {
	second := floor(instant).Int64()
	day := calendar.FloorDiv(zone.Local(second), calendar.SecondsPerDay)
	if instant.IsInt() && zone.Instant(day*calendar.SecondsPerDay) == second {
		return big.NewRat(day, 1)
	}
	return big.NewRat(2*day+1, 2)
}

// floatAmongDecimals follows ClickHouse in comparing a decimal with a float as a float.
func floatAmongDecimals(x float64, target *types.Type) (value *big.Rat, ok bool) {
	const (
		exactDigits = 15 // no two decimals of so few digits round to one float
		exactPower  = 22 // the greatest power of ten that a float holds
	)
	unit := math.Pow10(target.Scale)
	if !(math.Abs(x*unit) < math.Pow10(exactDigits)) || target.Scale > exactPower {
		return nil, false
	}
	nearest := math.Round(x * unit)
	return big.NewRat(2*int64(nearest)+int64(cmp.Compare(x, nearest/unit)), 2), true
}

func floor(x *big.Rat) *big.Int { return new(big.Int).Div(x.Num(), x.Denom()) }

func roundToInteger(value *big.Rat, target *types.Type, up bool) (rounded vector.Vector, exact bool) {
	integer := floor(value)
	if up && !value.IsInt() {
		integer.Add(integer, big.NewInt(1))
	}
	if !numeric.Fits(target, integer) {
		return nil, false
	}
	return numeric.FromBig(target, integer), value.IsInt()
}

func roundToFloat(value *big.Rat, target *types.Type, up bool) (rounded vector.Vector, exact bool) {
	direction := -1
	if up {
		direction = 1
	}
	nearest, _ := value.Float64()
	rounded = numeric.Store(nil, target, vector.Of(nearest))
	order := numeric.Exact(target, rounded, 0).Cmp(value)
	switch {
	case order != -direction:
	case target.Kind == types.KindFloat64:
		rounded = vector.Of(math.Nextafter(nearest, math.Inf(direction)))
	default:
		rounded = vector.Of(math.Nextafter32(float32(nearest), float32(math.Inf(direction))))
	}
	return rounded, order == 0
}
