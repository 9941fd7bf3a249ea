package wide

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func randomOperand[T Integer](r *rand.Rand) (x T) {
	for i := range len(x) {
		x[i] = []uint64{0, 1 << 63, ^uint64(0), r.Uint64(), r.Uint64()}[r.IntN(5)]
	}
	return ShiftRight(x, r.UintN(2)*r.UintN(uint(64*len(x))))
}

func checkArithmetic[T Integer](t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		x, y := randomOperand[T](r), randomOperand[T](r)
		a, b, n := ToBig(x), ToBig(y), r.UintN(300)
		wraps := func(name string, got T, want *big.Int) {
			if gap := new(big.Int).Sub(ToBig(got), want); gap.Sign() != 0 && gap.TrailingZeroBits() < uint(64*len(x)) {
				t.Fatalf("%s(%v, %v) = %v, want %v", name, a, b, ToBig(got), want)
			}
		}
		checked := func(name string, f func(T, T) (T, bool), want *big.Int) {
			got, ok := f(x, y)
			if wraps(name, got, want); ok != (ToBig(got).Cmp(want) == 0) {
				t.Fatalf("%s(%v, %v): ok = %v", name, a, b, ok)
			}
		}
		checked("add", AddChecked[T], new(big.Int).Add(a, b))
		checked("sub", SubChecked[T], new(big.Int).Sub(a, b))
		checked("mul", MulChecked[T], new(big.Int).Mul(a, b))
		wraps("and", And(x, y), new(big.Int).And(a, b))
		wraps("or", Or(x, y), new(big.Int).Or(a, b))
		wraps("xor", Xor(x, y), new(big.Int).Xor(a, b))
		wraps("left", ShiftLeft(x, n), new(big.Int).Lsh(a, n))
		wraps("right", ShiftRight(x, n), new(big.Int).Rsh(a, n))
		wraps("pow10", Pow10[T](int(n)), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil))
		if Compare(x, y) != a.Cmp(b) || Sign(x) != a.Sign() {
			t.Fatalf("%v and %v are misordered", a, b)
		}
		if b.Sign() != 0 {
			quotient, remainder := DivMod(x, y)
			wraps("div", quotient, new(big.Int).Quo(a, b))
			wraps("mod", remainder, new(big.Int).Rem(a, b))
		}
	}
}

func TestArithmeticMatchesBig(t *testing.T) {
	t.Run("Uint128", checkArithmetic[Uint128])
	t.Run("Int128", checkArithmetic[Int128])
	t.Run("Uint256", checkArithmetic[Uint256])
	t.Run("Int256", checkArithmetic[Int256])
}
