package statistics

import (
	"errors"
	"math"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
	"github.com/mergetree/mergetree/internal/function/textual"
)

// series returns the function that makes an array of floats of each row of the first argument.
func series(start func(in *function.Input) func(dst, values []float64, row int) ([]float64, error)) *function.Impl {
	return &function.Impl{Type: types.Array(types.Float64), Kernel: func(in *function.Input) (_ vector.Vector, err error) {
		arrays, compute := floats.ArraysOf(in, 0), start(in)
		offsets := vector.Zeros[int](in.Arena, in.Rows+1)
		results := vector.Alloc[float64](in.Arena, in.Array(0).Elems.Len())[:0]
		for row := range in.Rows {
			if results, err = compute(results, arrays.At(row), row); err != nil {
				return nil, err
			}
			offsets[row+1] = len(results)
		}
		return &vector.Array{Offsets: offsets, Elems: vector.Of(results...)}, nil
	}}
}

func bindAutocorrelation(b *function.Binding) (*function.Impl, error) {
	floats.CastArrays(b, 0)
	textual.CastIntegers(b, 1)
	return series(func(in *function.Input) func(dst, values []float64, row int) ([]float64, error) {
		lags := textual.OptionalInts(in, 1, math.MaxInt64)
		return func(dst, values []float64, row int) ([]float64, error) {
			if lags[row] < 0 {
				return nil, errors.New("the number of lags must not be negative")
			}
			return appendAutocorrelation(dst, values, int(min(lags[row], int64(len(values))))), nil
		}
	}), nil
}

func appendAutocorrelation(dst, values []float64, lags int) []float64 {
	var mean float64
	for _, x := range values {
		mean += x
	}
	mean /= float64(len(values))
	covariance := func(lag int) (sum float64) {
		for i, x := range values[lag:] {
			sum += (x - mean) * (values[i] - mean)
		}
		return sum
	}
	variance := covariance(0)
	for lag := range lags {
		dst = append(dst, covariance(lag)/variance)
	}
	return dst
}

func bindTukey(b *function.Binding) (*function.Impl, error) {
	floats.CastArrays(b, 0)
	low, high, reach := 0.25, 0.75, 1.5
	if len(b.Args) > 1 && b.Require(len(b.Args) == 4) {
		low, high, reach = b.ConstFloat(1), b.ConstFloat(2), b.ConstFloat(3)
	}
	if !(0.02 <= low && low <= high && high <= 0.98 && reach >= 0) {
		return nil, errors.New("the percentiles must ascend from 0.02 to 0.98, and the factor must not be negative")
	}
	return series(func(*function.Input) func(dst, values []float64, row int) ([]float64, error) {
		var sorted []float64
		return func(dst, values []float64, _ int) ([]float64, error) {
			if len(values) < 4 {
				return nil, errors.New("the series must have at least four values")
			}
			sorted = append(sorted[:0], values...)
			slices.Sort(sorted)
			first, third := percentile(sorted, low), percentile(sorted, high)
			lower, upper := first-reach*(third-first), third+reach*(third-first)
			for _, x := range values {
				dst = append(dst, min(x-lower, 0)+max(x-upper, 0))
			}
			return dst, nil
		}
	}), nil
}

// percentile is the mean of two neighbours where the level falls just between them.
func percentile(sorted []float64, level float64) float64 {
	rank := level * float64(len(sorted))
	i := int(math.Ceil(rank))
	if float64(i) == rank {
		return (sorted[i-1] + sorted[i]) / 2
	}
	return sorted[i-1]
}
