package wide

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func checkConversions[T Integer](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var x T
		for i := range 1 + random.IntN(len(x)) {
			x[i] = random.Uint64() >> random.IntN(64)
		}
		x = negateIf(random.IntN(2) == 0, x)
		want := ToBig(x)
		if back, fits := FromBig[T](want); back != x || !fits {
			t.Fatalf("FromBig(%v) = %v, %v", want, back, fits)
		}
		if got := string(Append(nil, x)); got != want.String() {
			t.Fatalf("Append = %s, want %v", got, want)
		}
		if _, fits := ToInt64(x); fits != want.IsInt64() {
			t.Fatalf("ToInt64(%v) fits: %v", want, fits)
		}
		nearest, _ := new(big.Float).SetInt(want).Float64()
		if got := ToFloat64(x); got != nearest {
			t.Fatalf("ToFloat64(%v) = %v, want %v", want, got, nearest)
		}
		whole, _ := big.NewFloat(nearest).Int(nil)
		if wrapped, _ := FromBig[T](whole); FromFloat64[T](nearest) != wrapped {
			t.Fatalf("FromFloat64(%v) = %v", nearest, FromFloat64[T](nearest))
		}
		if wrapped, _ := FromBig[Int256](want); Convert[Int256](x) != wrapped {
			t.Fatalf("Convert(%v) = %v", want, Convert[Int256](x))
		}
	}
}

func TestConversionsAgreeWithBigInt(t *testing.T) {
	t.Run("Uint128", checkConversions[Uint128])
	t.Run("Int128", checkConversions[Int128])
	t.Run("Uint256", checkConversions[Uint256])
	t.Run("Int256", checkConversions[Int256])
}
