package statistics

import (
	"errors"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
)

// cashFlows are amounts, and the periods after which each is paid.
type cashFlows struct{ amounts, times []float64 }

// value returns the present value at a rate, and its derivative.
func (c cashFlows) value(rate float64) (value, slope float64) {
	for i, amount := range c.amounts {
		discounted := amount / math.Pow(1+rate, c.times[i])
		value, slope = value+discounted, slope-c.times[i]*discounted/(1+rate)
	}
	return value, slope
}

// The rates within which a return is sought.
const (
	leastRate    = -0.999999
	greatestRate = 100
)

// rateOfReturn uses Newton's method from the guess, and bisection if that strays.
func (c cashFlows) rateOfReturn(guess float64) float64 {
	if len(c.amounts) < 2 || slices.Min(c.amounts) >= 0 || slices.Max(c.amounts) <= 0 {
		return text.NaN()
	}
	for i := 1; i < len(c.times); i++ {
		if c.times[i] <= c.times[i-1] {
			return text.NaN()
		}
	}
	rate := guess
	for steps := 0; steps < 100 && leastRate < rate && rate < greatestRate; steps++ {
		value, slope := c.value(rate)
		step := value / slope
		if rate -= step; math.Abs(step) < 1e-12 {
			return rate
		}
	}
	isGain := func(rate float64) bool {
		value, _ := c.value(rate)
		return value > 0
	}
	low, high := leastRate, float64(greatestRate)
	if isGain(low) == isGain(high) {
		return text.NaN()
	}
	for range 64 {
		if middle := (low + high) / 2; isGain(middle) == isGain(high) {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

// A schedule says where a call has its cash flows, and when they are paid.
type schedule struct {
	amounts     int     // the argument
	first       float64 // the time of the first payment, if they come a period apart
	daysPerYear float64 // unless 0, the argument after the amounts holds their dates
}

// dated returns the schedule of a call whose optional argument at names the length of a year.
func dated(b *function.Binding, amounts, at int) (schedule, error) {
	t := b.Type(amounts + 1)
	b.Require(t.Kind == types.KindArray && t.Elem().IsDate())
	convention := "ACT_365F"
	if at < len(b.Args) {
		convention = b.ConstString(at)
	}
	switch convention {
	case "ACT_365F":
		return schedule{amounts: amounts, daysPerYear: 365}, nil
	case "ACT_365_25":
		return schedule{amounts: amounts, daysPerYear: 365.25}, nil
	}
	return schedule{}, errors.New("the day count must be 'ACT_365F' or 'ACT_365_25'")
}

func (s schedule) impl(b *function.Binding, measure func(c cashFlows, in *function.Input, row int) float64) *function.Impl {
	floats.CastArrays(b, s.amounts)
	return floats.Build(types.Float64, func(in *function.Input) func([]float64, int) error {
		var c cashFlows
		var dates floats.Arrays
		amounts := floats.ArraysOf(in, s.amounts)
		if s.daysPerYear > 0 {
			dates = floats.ArraysOf(in, s.amounts+1)
		}
		return func(out []float64, row int) error {
			c.amounts, c.times = amounts.At(row), c.times[:0]
			if s.daysPerYear == 0 {
				for i := range c.amounts {
					c.times = append(c.times, s.first+float64(i))
				}
			} else {
				for _, date := range dates.At(row) {
					c.times = append(c.times, (date-dates.At(row)[0])/s.daysPerYear)
				}
			}
			if len(c.times) != len(c.amounts) {
				return errLengths
			}
			out[0] = measure(c, in, row)
			return nil
		}
	})
}

func (s schedule) presentValue(b *function.Binding) *function.Impl {
	floats.Cast(b, 0)
	return s.impl(b, func(c cashFlows, in *function.Input, row int) float64 {
		rate := vector.At[float64](in.Args[0], row)
		if rate <= -1 {
			return math.Inf(1)
		}
		value, _ := c.value(rate)
		return value
	})
}

func (s schedule) rateOfReturn(b *function.Binding, guessAt int) *function.Impl {
	guess := 0.1
	if guessAt < len(b.Args) {
		guess = b.ConstFloat(guessAt)
	}
	return s.impl(b, func(c cashFlows, _ *function.Input, _ int) float64 { return c.rateOfReturn(guess) })
}

func bindPresentValue(b *function.Binding) (*function.Impl, error) {
	s := schedule{amounts: 1}
	if len(b.Args) == 3 && b.ConstInt(2) == 0 {
		s.first = 1
	}
	return s.presentValue(b), nil
}

func bindDatedPresentValue(b *function.Binding) (*function.Impl, error) {
	s, err := dated(b, 1, 3)
	return s.presentValue(b), err
}

func bindReturn(b *function.Binding) (*function.Impl, error) {
	return schedule{}.rateOfReturn(b, 1), nil
}

func bindDatedReturn(b *function.Binding) (*function.Impl, error) {
	s, err := dated(b, 0, 3)
	return s.rateOfReturn(b, 2), err
}
