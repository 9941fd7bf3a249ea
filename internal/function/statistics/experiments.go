package statistics

import (
	"errors"
	"math"

	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/floats"
)

// normalQuantile returns the value below which a share p of the standard normal distribution lies.
func normalQuantile(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }

func isProbability(p float64) bool { return 0 < p && p < 1 }

func undefined(out []float64) error {
	for i := range out {
		out[i] = text.NaN()
	}
	return nil
}

func bindProportions(b *function.Binding) (*function.Impl, error) {
	pooling := b.ConstString(5)
	if pooling != "pooled" && pooling != "unpooled" {
		return nil, errors.New("the last argument must be 'pooled' or 'unpooled'")
	}
	for i := range 4 {
		b.Require(b.Type(i).IsUnsigned())
	}
	result := floats.NamedTuple("z_statistic", "p_value", "confidence_interval_low", "confidence_interval_high")
	return floats.Formula(b, 5, result, func(out, args []float64) error {
		hitsX, hitsY, trialsX, trialsY, confidence := args[0], args[1], args[2], args[3], args[4]
		if hitsX == 0 || hitsY == 0 || hitsX > trialsX || hitsY > trialsY || !isProbability(confidence) {
			return undefined(out)
		}
		x, y := hitsX/trialsX, hitsY/trialsY
		spread := math.Sqrt(x*(1-x)/trialsX + y*(1-y)/trialsY)
		z := (x - y) / spread
		if pooling == "pooled" {
			both := (hitsX + hitsY) / (trialsX + trialsY)
			z = (x - y) / math.Sqrt(both*(1-both)*(1/trialsX+1/trialsY))
		}
		if math.IsNaN(z) || math.IsInf(z, 0) {
			return undefined(out)
		}
		margin := normalQuantile((1+confidence)/2) * spread
		below := 1 - math.Erfc(math.Abs(z)/math.Sqrt2)/2 // by way of this, a tiny p-value is 0 as in ClickHouse
		out[0], out[1], out[2], out[3] = z, 2*(1-below), x-y-margin, x-y+margin
		return nil
	}), nil
}

func sampleSizeType() *types.Type {
	return floats.NamedTuple("minimum_sample_size", "detect_range_lower", "detect_range_upper")
}

func bindContinuousSample(b *function.Binding) (*function.Impl, error) {
	return floats.Formula(b, 5, sampleSizeType(), func(out, args []float64) error {
		baseline, sigma, effect, power, alpha := args[0], args[1], args[2], args[3], args[4]
		if !isProbability(effect) || !isProbability(power) || !isProbability(alpha) || baseline-baseline != sigma-sigma {
			return undefined(out)
		}
		z := (normalQuantile(1-alpha/2) + normalQuantile(power)) * sigma / (baseline * effect)
		out[0], out[1], out[2] = 2*z*z, baseline-baseline*effect, baseline+baseline*effect
		return nil
	}), nil
}

func bindConversionSample(b *function.Binding) (*function.Impl, error) {
	return floats.Formula(b, 4, sampleSizeType(), func(out, args []float64) error {
		before, effect, power, alpha := args[0], args[1], args[2], args[3]
		if !isProbability(effect) || !isProbability(power) || !isProbability(alpha) {
			return undefined(out)
		}
		after, mean := before+effect, before+effect/2
		z := normalQuantile(1-alpha/2)*math.Sqrt(2*mean*(1-mean)) + normalQuantile(power)*math.Sqrt(before*(1-before)+after*(1-after))
		out[0], out[1], out[2] = z*z/(effect*effect), before-effect, after
		return nil
	}), nil
}
