package builtin_test

import (
	"math/rand/v2"
	"testing"

	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/builtin"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

func BenchmarkOperators(b *testing.B) {
	const rows = 8192
	defaults := settings.Defaults()
	env, r := &function.Env{Settings: &defaults, Functions: builtin.Registry()}, rand.New(rand.NewPCG(1, 2))
	type operand struct {
		function.Arg
		values vector.Vector
	}
	numbers := func(t *types.Type, n int, limit uint64) vector.Vector {
		values := make([]uint64, n)
		for i := range values {
			values[i] = r.Uint64N(limit)
		}
		return numeric.Store(nil, t, vector.Of(values...))
	}
	column := func(t *types.Type, limit uint64) operand {
		return operand{function.Arg{Type: t}, numbers(t, rows, limit)}
	}
	constant := func(t *types.Type, v vector.Vector) operand {
		return operand{function.Arg{Type: t, Const: v}, vector.Repeat(v, rows)}
	}
	seven, money := constant(types.UInt8, vector.Of[uint8](7)), types.Decimal(18, 2)
	set := func(n int, limit uint64) operand {
		return constant(types.Array(types.UInt64), vector.ArrayOf(numbers(types.UInt64, n, limit)))
	}
	words := &vector.Dict{Values: vector.OfStrings("a", "b", "c", "d", "e"), Codes: vector.Values[uint32](nil, numbers(types.UInt32, 4*rows, 5))}
	maps := &vector.Array{Elems: &vector.Tuple{Fields: []vector.Vector{words, words}, Rows: 4 * rows}}
	for row := range rows + 1 {
		maps.Offsets = append(maps.Offsets, 4*row)
	}
	for _, c := range []struct {
		label, name string
		args        []operand
	}{
		{"constant", "less", []operand{column(types.UInt32, 14), seven}},
		{"columns", "less", []operand{column(types.Int64, 99), column(types.Int64, 99)}},
		{"mixed", "less", []operand{column(types.UInt64, 99), column(types.Int32, 99)}},
		{"few", "in", []operand{column(types.UInt64, 1e6), set(3, 1e6)}},
		{"many", "in", []operand{column(types.UInt64, 1e9), set(1e5, 1e9)}},
		{"masks", "and", []operand{column(types.UInt8, 2), column(types.UInt8, 2)}},
		{"number", "if", []operand{column(types.UInt8, 2), column(types.UInt32, 99), seven}},
		{"constant", "plus", []operand{column(types.UInt16, 99), seven}},
		{"columns", "plus", []operand{column(types.UInt32, 99), column(types.UInt32, 99)}},
		{"floats", "multiply", []operand{column(types.Float64, 99), column(types.Float64, 99)}},
		{"decimals", "multiply", []operand{column(money, 1e6), column(money, 1e6)}},
		{"constant", "modulo", []operand{column(types.UInt64, 1e18), seven}},
		{"map", "arrayElement", []operand{{function.Arg{Type: types.Map(types.String, types.String)}, maps}, constant(types.String, vector.OfStrings("c"))}},
	} {
		b.Run(c.name+"/"+c.label, func(b *testing.B) {
			var args []function.Arg
			var columns []vector.Vector
			for _, arg := range c.args {
				args, columns = append(args, arg.Arg), append(columns, arg.values)
			}
			f, err := env.Call(c.name, args...)
			for arena := vector.NewArena(nil); err == nil && b.Loop(); arena.Rewind(vector.Mark{}) {
				_, err = f.Eval(arena, rows, columns...)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/rows, "ns/row")
		})
	}
}
