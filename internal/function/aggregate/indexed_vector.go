package aggregate

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/indexed"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
)

// bindIndexedVector reads the parameters as 'BSI' and the bits before and after the point.
func bindIndexedVector(b *binding) *Func {
	kind := indexed.NewKind(b.args[0], b.args[1])
	if !b.require(kind != nil) {
		return nil
	}
	asked := kind.Default()
	if len(b.params) > 0 {
		b.requireParam(len(b.params) != 2 && b.stringParam(0) == "BSI", "the parameters must be 'BSI', and perhaps two numbers of bits")
		asked = indexed.Precision{Whole: b.countParam(1, asked.Whole, 0, 64), Fraction: b.countParam(2, asked.Fraction, 0, 64)}
	}
	b.fail(asked.Check())
	b.requireParam(asked.Fraction == 0 || kind.Value.IsFloat(), "integers have no bits after the point")
	return summarize(b, summarizer[indexed.Vector]{
		blank: indexed.Vector{Kind: kind, Precision: kind.Default(), Asked: asked}, result: types.Float64,
		rows: func(in *Input) (rows sketch.Rows, err error) {
			rows.Words = bitsOf(in.Arena, in.Args[0])
			if !kind.Value.IsFloat() {
				rows.Extra = widened(in.Arena, vector.Unwrap(in.Arena, in.Args[1]))
				return rows, nil
			}
			rows.Extra = vector.Alloc[uint64](in.Arena, in.Rows)
			for i, x := range toFloats(in.Arena, in.Args[1]) {
				units, err := asked.Units(x)
				if err != nil {
					return rows, err
				}
				rows.Extra[i] = uint64(units)
			}
			return rows, nil
		},
		results: inFloats(types.Float64, func(v *indexed.Vector, dst []float64) ([]float64, error) { return append(dst, v.Sum()), nil }),
	})
}
