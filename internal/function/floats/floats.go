// Package floats holds what the families that compute in Float64 share: checks of arguments,
// and the loop that turns a formula into a kernel.
package floats

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

// Cast checks that the arguments at the given positions, where present, are numbers, and makes them Float64.
func Cast(b *function.Binding, positions ...int) {
	for _, i := range positions {
		if i < len(b.Args) && b.Require(b.Type(i).IsNumber()) {
			b.Cast(i, types.Float64)
		}
	}
}

// CastArrays is Cast for arrays of numbers, or of enums, which count as their numbers.
func CastArrays(b *function.Binding, positions ...int) {
	for _, i := range positions {
		if i >= len(b.Args) || !b.Require(b.Type(i).Kind == types.KindArray) {
			continue
		}
		if elem := b.Type(i).Elem(); b.Require(elem.IsNumber() || elem.IsEnum() || elem.Kind == types.KindNothing) {
			b.Cast(i, types.Array(types.Float64))
		}
	}
}

// Arrays reads the rows of an argument that is an array of numbers.
type Arrays struct {
	offsets []int
	values  []float64
}

// ArraysOf returns argument i.
func ArraysOf(in *function.Input, i int) Arrays {
	array := in.Array(i)
	return Arrays{array.Offsets, numeric.As[float64](in.Arena, array.Elems)}
}

// At returns a row, which must not be changed.
func (a Arrays) At(row int) []float64 { return a.values[a.offsets[row]:a.offsets[row+1]] }

// Tuple returns the type of a tuple of n unnamed floats.
func Tuple(n int) *types.Type { return types.Tuple(slices.Repeat([]*types.Type{types.Float64}, n)...) }

// NamedTuple returns the type of a tuple of floats with the given names.
func NamedTuple(names ...string) *types.Type { return types.NamedTuple(names, Tuple(len(names)).Elems) }

// Build returns the function whose result, a Float64 or a tuple of them, start's function fills in for each row.
// start is called once for each batch.
func Build(result *types.Type, start func(in *function.Input) func(out []float64, row int) error) *function.Impl {
	width := max(len(result.Elems), 1)
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		compute, out := start(in), make([]float64, width)
		values := vector.Alloc[float64](in.Arena, width*in.Rows)
		for row := range in.Rows {
			if err := compute(out, row); err != nil {
				return nil, err
			}
			for i, value := range out {
				values[i*in.Rows+row] = value
			}
		}
		if result.Kind != types.KindTuple {
			return vector.Of(values...), nil
		}
		tuple := &vector.Tuple{Rows: in.Rows}
		for field := range slices.Chunk(values, in.Rows) {
			tuple.Fields = append(tuple.Fields, vector.Of(field...))
		}
		return tuple, nil
	}}
}

// Formula is Build for a function of the first n arguments, which it makes Float64.
func Formula(b *function.Binding, n int, result *types.Type, compute func(out, args []float64) error) *function.Impl {
	Cast(b, b.Positions(0, 1)[:n]...)
	return Build(result, func(in *function.Input) func([]float64, int) error {
		args := Rows(in, n)
		return func(out []float64, row int) error { return compute(out, args(row)) }
	})
}

// Rows returns a reader of the first n arguments, which are Float64. Each call overwrites the last one's result.
func Rows(in *function.Input, n int) func(row int) []float64 {
	columns, args := make([]numeric.Operand[float64], n), make([]float64, n)
	for i := range columns {
		columns[i] = numeric.OperandOf[float64](in.Arena, in.Args[i])
	}
	return func(row int) []float64 {
		for i := range columns {
			args[i] = columns[i].At(row)
		}
		return args
	}
}
