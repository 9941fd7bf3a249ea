package arithmetic

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// bindDivisors binds gcd or, for multiple, lcm.
func bindDivisors(multiple bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if !b.Type(0).IsInteger() || !b.Type(1).IsInteger() {
			return nil, function.ErrTypes
		}
		result := types.Integer(either(b, (*types.Type).IsSigned), doubled(widest(b)))
		magnitudes := b.Apply("tuple", b.Apply("abs", b.Term(0)), b.Apply("abs", b.Term(1))).Impl().Kernel
		kernel := wordKernel(result, func(results []uint64, x, y words) {
			for i := range results {
				if results[i] = greatestDivisor(x.At(i), y.At(i)); multiple {
					results[i] = x.At(i) / results[i] * y.At(i)
				}
			}
		}, func(x, y wide.Int256) wide.Int256 {
			divisor := greatestWideDivisor(wide.Uint256(x), wide.Uint256(y))
			if !multiple {
				return wide.Int256(divisor)
			}
			part, _ := wide.DivMod(wide.Uint256(x), divisor)
			return wide.Mul(wide.Int256(part), y)
		})
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
			pair, err := magnitudes(in)
			if err != nil {
				return nil, err
			}
			for i := range in.Args {
				if in.Args[i] = vector.Field(in.Arena, pair, i); simd.Count(vector.Mask(in.Arena, in.Args[i])) < in.Rows {
					return nil, errByZero
				}
			}
			return kernel(in)
		}}, nil
	}
}

func greatestDivisor(x, y uint64) uint64 {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}

func greatestWideDivisor(x, y wide.Uint256) wide.Uint256 {
	for wide.Sign(y) != 0 {
		_, remainder := wide.DivMod(x, y)
		x, y = y, remainder
	}
	return x
}
