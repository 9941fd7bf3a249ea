package misc

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

// distributionFunctions, like randomFunctions, ignore an optional last argument.
func distributionFunctions() []function.Def {
	positive := func(x, y float64) bool { return x > 0 && y > 0 }
	trials := func(n, p float64) bool { return n >= 0 && 0 <= p && p <= 1 }
	return []function.Def{
		law{1, types.UInt8, func(p, _ float64) bool { return trials(1, p) }, func(p, _ float64) float64 { return binomial(1, p) }}.
			def("randBernoulli", "1 with a probability, else 0."),
		law{2, types.UInt64, trials, binomial}.def("randBinomial", "The successes in so many trials of a probability."),
		law{2, types.UInt64, func(n, p float64) bool { return trials(n, p) && positive(n, p) }, func(n, p float64) float64 { return poisson(gamma(n) * (1 - p) / p) }}.
			def("randNegativeBinomial", "The failures before so many successes of a probability."),
		law{1, types.UInt64, func(mean, _ float64) bool { return mean >= 0 }, func(mean, _ float64) float64 { return poisson(mean) }}.
			def("randPoisson", "A random count with a mean."),
		law{1, types.Float64, positive, func(rate, _ float64) float64 { return rand.ExpFloat64() / rate }}.def("randExponential", "A random wait at a rate."),
		law{2, types.Float64, func(_, deviation float64) bool { return deviation >= 0 }, func(mean, deviation float64) float64 { return math.Exp(mean + deviation*rand.NormFloat64()) }}.
			def("randLogNormal", "e to the power of randNormal."),
		law{1, types.Float64, positive, func(k, _ float64) float64 { return 2 * gamma(k/2) }}.def("randChiSquared", "A random χ² with so many degrees of freedom."),
		law{1, types.Float64, positive, func(k, _ float64) float64 { return rand.NormFloat64() / math.Sqrt(2*gamma(k/2)/k) }}.
			def("randStudentT", "A random t with so many degrees of freedom."),
		law{2, types.Float64, positive, func(m, n float64) float64 { return gamma(m/2) / m / (gamma(n/2) / n) }}.def("randFisherF", "A random F with two degrees of freedom."),
	}
}

// A law is a distribution with one or two parameters. A missing second one is 1.
type law struct {
	parameters int
	result     *types.Type
	accepts    func(x, y float64) bool
	draw       func(x, y float64) float64
}

func (l law) def(name, doc string) function.Def {
	return define(name, l.parameters, l.parameters+1, untouched|function.Volatile, func(b *function.Binding) (*function.Impl, error) {
		x, y := b.ConstFloat(0), 1.0
		if l.parameters == 2 {
			y = b.ConstFloat(1)
		}
		if !l.accepts(x, y) || !(math.Abs(x)+math.Abs(y) < math.Inf(1)) {
			return nil, errors.New("a parameter is out of the distribution's range")
		}
		return &function.Impl{Type: l.result, Kernel: func(in *function.Input) (vector.Vector, error) {
			values := function.Results[float64](in)
			for i := range values {
				values[i] = l.draw(x, y)
			}
			return numeric.Store(in.Arena, l.result, vector.Of(values...)), nil
		}}, nil
	}, doc)
}

// gamma draws from the gamma distribution of scale 1, by Marsaglia and Tsang's method.
func gamma(shape float64) float64 {
	if shape < 1 {
		return gamma(shape+1) * math.Pow(rand.Float64(), 1/shape)
	}
	for d := shape - 1.0/3; ; {
		x := rand.NormFloat64()
		if v := math.Pow(1+x/math.Sqrt(9*d), 3); v > 0 && -rand.ExpFloat64() < x*x/2+d*(1-v+math.Log(v)) || d > 1e30 {
			return d * v
		}
	}
}

// fewTrials is the count up to which trials are made one by one. More are halved by drawing their median, as in Knuth's 3.4.1.
const fewTrials = 16

func binomial(trials, p float64) (successes float64) {
	for trials = math.Floor(trials); trials > fewTrials; {
		below := math.Floor(trials/2) + 1
		x := gamma(below)
		if median := x / (x + gamma(trials+1-below)); median >= p {
			trials, p = below-1, p/median
		} else {
			successes, trials, p = successes+below, trials-below, (p-median)/(1-median)
		}
	}
	for range int(trials) {
		successes += float64(numeric.Flag(rand.Float64() < p))
	}
	return successes
}

func poisson(mean float64) (count float64) {
	for mean = min(mean, math.MaxUint64); mean > fewTrials; {
		events := math.Floor(mean * 7 / 8)
		wait := gamma(events)
		if wait >= mean {
			return count + binomial(events-1, mean/wait)
		}
		count, mean = count+events, mean-wait
	}
	for mean -= rand.ExpFloat64(); mean > 0; mean -= rand.ExpFloat64() {
		count++
	}
	return count
}
