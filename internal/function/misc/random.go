package misc

import (
	"math/rand/v2"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// randomFunctions ignore their optional argument, which only tells two calls apart.
func randomFunctions() []function.Def {
	const flags = untouched | function.Volatile
	return []function.Def{
		define("rand rand32", 0, 1, flags|function.AnyCase, random(types.UInt32, rand.Uint32), "A random UInt32."),
		define("rand64", 0, 1, flags, random(types.UInt64, rand.Uint64), "A random UInt64."),
		define("randCanonical", 0, 1, flags, random(types.Float64, rand.Float64), "A random float from 0 up to 1."),
		define("generateUUIDv4", 0, 1, flags, random(types.UUID, randomUUID), "A random UUID."),
		define("randConstant", 0, 1, untouched, func(*function.Binding) (*function.Impl, error) {
			return constant(types.UInt32, vector.Of(rand.Uint32())), nil
		}, "One random UInt32 for all rows."),
		define("randUniform", 2, 3, flags, distribution(func(low, high float64) float64 { return low + (high-low)*rand.Float64() }),
			"A random float between two bounds."),
		define("randNormal", 2, 3, flags, distribution(func(mean, deviation float64) float64 { return mean + deviation*rand.NormFloat64() }),
			"A random float with the given mean and standard deviation."),
	}
}

func random[T vector.Scalar](t *types.Type, next func() T) binder {
	return func(*function.Binding) (*function.Impl, error) {
		return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
			values := function.Results[T](in)
			for i := range values {
				values[i] = next()
			}
			return vector.Of(values...), nil
		}}, nil
	}
}

func distribution(next func(x, y float64) float64) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		x, y := b.ConstFloat(0), b.ConstFloat(1)
		return random(types.Float64, func() float64 { return next(x, y) })(b)
	}
}

func randomUUID() wide.Uint128 {
	const version, variant = 4 << 12, 2 << 62
	return wide.Uint128{rand.Uint64()&^(0xf<<12) | version, rand.Uint64()>>2 | variant}
}
