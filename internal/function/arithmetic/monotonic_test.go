package arithmetic_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/builtin"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

func newEnv() *function.Env {
	defaults := settings.Defaults()
	return &function.Env{Settings: &defaults, Functions: builtin.Registry()}
}

// Every direction that is claimed for a range must hold for the values in it.
func TestMonotonicClaimsHold(t *testing.T) {
	env, r, claims := newEnv(), rand.New(rand.NewPCG(1, 2)), 0
	integers := []*types.Type{types.UInt8, types.Int8, types.UInt32, types.Int64, types.UInt64, types.Int128}
	edgeOf := func(t *types.Type) *big.Int {
		least, greatest := numeric.Limits(t)
		edge := []*big.Int{least, greatest, new(big.Int), new(big.Int).Rsh(greatest, 1)}[r.IntN(4)]
		return numeric.Big(numeric.FromBig(t, edge.Add(edge, big.NewInt(r.Int64N(9)-4))))
	}
	for range 4000 {
		from, other := integers[r.IntN(len(integers))], integers[r.IntN(len(integers))]
		name := []string{"plus", "minus", "multiply", "divide", "intDiv", "negate", "abs", "sign"}[r.IntN(8)]
		args := []function.Arg{{Type: from}, {Type: other, Const: numeric.FromBig(other, edgeOf(other))}}
		if name == "negate" || name == "abs" || name == "sign" {
			args = args[:1]
		} else if r.IntN(2) == 0 {
			slices.Reverse(args)
		}
		f, err := env.Call(name, args...)
		if err != nil {
			t.Fatal(err)
		}
		points := []*big.Int{edgeOf(from), edgeOf(from), edgeOf(from), edgeOf(from)}
		slices.SortFunc(points, (*big.Int).Cmp)
		values := vector.New(from)
		for _, point := range points {
			values.Append(numeric.FromBig(from, point))
		}
		bounds := [2]vector.Vector{values.Slice(nil, 0, 1), values.Slice(nil, 3, 4)}
		if open := r.IntN(6); open < 2 {
			bounds[open] = nil
		}
		direction := f.Monotonic(bounds[0], bounds[1])
		if direction == function.NotMonotonic {
			continue
		}
		claims++
		columns := make([]vector.Vector, len(args))
		for i, arg := range args {
			if columns[i] = values; arg.Const != nil {
				columns[i] = vector.Repeat(arg.Const, len(points))
			}
		}
		results, err := f.Eval(nil, len(points), columns...)
		if err != nil {
			t.Fatal(err)
		}
		for i := 1; i < len(points); i++ {
			if vector.Compare(results, i, results, i-1, vector.NullsHigh) == -int(direction) {
				t.Fatalf("%s%v claims direction %d over %v but gives %v", name, args, direction, points, results)
			}
		}
	}
	if claims < 1500 {
		t.Errorf("only %d ranges were found monotonic", claims)
	}
}

func TestDivisionByConstantMatchesGo(t *testing.T) {
	env, r := newEnv(), rand.New(rand.NewPCG(3, 4))
	values := []int64{0, 1, -1, math.MaxInt64, math.MinInt64}
	for range 50 {
		values = append(values, int64(r.Uint64())>>r.IntN(64))
	}
	for range 500 {
		divisor := vector.Of(max(r.Int64()>>r.IntN(63), 2))
		f, err := env.Call("intDiv", function.Arg{Type: types.Int64}, function.Arg{Type: types.Int64, Const: divisor})
		if err != nil || !f.Total {
			t.Fatalf("intDiv by %v is not total: %v", divisor, err)
		}
		quotients, err := f.Eval(nil, len(values), vector.Of(values...), vector.Repeat(divisor, len(values)))
		if err != nil {
			t.Fatal(err)
		}
		for i, value := range values {
			if got, want := vector.At[int64](quotients, i), value/divisor.Values[0]; got != want {
				t.Fatalf("intDiv(%d, %v) = %d, want %d", value, divisor, got, want)
			}
		}
	}
}
