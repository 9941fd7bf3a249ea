package bitwise

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/indexed"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
)

// bindIndexedVector reads the parameters as 'BSI' and the bits before and after the point.
func bindIndexedVector(b *aggregate.Binding) *aggregate.Func {
	kind := indexed.NewKind(b.Args[0], b.Args[1])
	if !b.Require(kind != nil) {
		return nil
	}
	asked := kind.Default()
	if len(b.Params) > 0 {
		b.RequireParam(len(b.Params) != 2 && b.StringParam(0) == "BSI", "the parameters must be 'BSI', and perhaps two numbers of bits")
		asked = indexed.Precision{Whole: b.CountParam(1, asked.Whole, 0, 64), Fraction: b.CountParam(2, asked.Fraction, 0, 64)}
	}
	b.Fail(asked.Check())
	b.RequireParam(asked.Fraction == 0 || kind.Value.IsFloat(), "integers have no bits after the point")
	return aggregate.Summarize(b, aggregate.Summarizer[indexed.Vector]{
		Blank: indexed.Vector{Kind: kind, Precision: kind.Default(), Asked: asked}, Result: types.Float64,
		Rows: func(in *aggregate.Input) (rows sketch.Rows, err error) {
			rows.Words = aggregate.BitsOf(in.Arena, in.Args[0])
			if !kind.Value.IsFloat() {
				rows.Extra = aggregate.Widened(in.Arena, vector.Unwrap(in.Arena, in.Args[1]))
				return rows, nil
			}
			rows.Extra = vector.Alloc[uint64](in.Arena, in.Rows)
			for i, x := range aggregate.ToFloats(in.Arena, in.Args[1]) {
				units, err := asked.Units(x)
				if err != nil {
					return rows, err
				}
				rows.Extra[i] = uint64(units)
			}
			return rows, nil
		},
		Conclude: aggregate.InFloats(types.Float64, func(v *indexed.Vector, dst []float64) ([]float64, error) { return append(dst, v.Sum()), nil }),
	})
}
