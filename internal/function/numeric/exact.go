package numeric

import (
	"math"
	"math/big"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// Exact returns row i of a vector of type t, with its scale applied, or nil for NaN.
// An infinity is a number beyond all others.
func Exact(t *types.Type, v vector.Vector, i int) *big.Rat {
	v, i = vector.Locate(v, i)
	v = v.Slice(nil, i, i+1)
	if !t.IsFloat() {
		return new(big.Rat).SetFrac(Big(v), Pow10(t.Scale))
	}
	x := As[float64](nil, v)[0]
	if math.IsInf(x, 0) {
		return new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(int64(math.Copysign(1, x))), 2048))
	}
	return new(big.Rat).SetFloat64(x)
}

// Big returns the first value of a flat vector of integers.
func Big(v vector.Vector) *big.Int {
	if unsigned, ok := v.(*vector.Fixed[wide.Uint256]); ok {
		return wide.ToBig(unsigned.Values[0])
	}
	return wide.ToBig(Wides[wide.Int256](nil, v)[0])
}

// FromBig returns x in the storage of t, wrapped around.
func FromBig(t *types.Type, x *big.Int) vector.Vector {
	value, _ := wide.FromBig[wide.Int256](x)
	return Store(nil, t, vector.Of(value))
}

// Pow10 returns 10 to the power n.
func Pow10(n int) *big.Int { return wide.ToBig(wide.Pow10[wide.Uint256](n)) }

// Limits returns the least and the greatest integer that the storage of t holds.
func Limits(t *types.Type) (least, greatest *big.Int) {
	one, size := big.NewInt(1), uint(8*t.Width())
	least = new(big.Int)
	if t.Storage().IsSigned() {
		size--
		least.Lsh(big.NewInt(-1), size)
	}
	greatest = new(big.Int).Lsh(one, size)
	return least, greatest.Sub(greatest, one)
}

// Fits reports whether the storage of t holds x.
func Fits(t *types.Type, x *big.Int) bool {
	least, greatest := Limits(t)
	return least.Cmp(x) <= 0 && x.Cmp(greatest) <= 0
}
