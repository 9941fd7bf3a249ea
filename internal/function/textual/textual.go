// Package textual holds what the families of functions on strings share: checks of arguments,
// and the loops that turn a function of one string into a kernel.
package textual

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/pattern"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// RequireStrings checks that the given arguments, where present, are String or FixedString.
func RequireStrings(b *function.Binding, positions ...int) bool {
	for _, i := range positions {
		if i < len(b.Args) && !b.Require(b.Type(i).IsString()) {
			return false
		}
	}
	return true
}

// CastIntegers checks that the given arguments, where present, are integers, and makes them Int64.
func CastIntegers(b *function.Binding, positions ...int) {
	for _, i := range positions {
		if i < len(b.Args) && b.Require(b.Type(i).IsInteger() && b.Type(i).IsNative()) {
			b.Cast(i, types.Int64)
		}
	}
}

// NameEnum makes argument i a String if it is an enum.
func NameEnum(b *function.Binding, i int) {
	if b.Type(i).IsEnum() {
		b.Cast(i, types.String)
	}
}

// OptionalInts returns the Int64 argument i, or a value for each row if the call lacks it.
func OptionalInts(in *function.Input, i int, otherwise int64) []int64 {
	if i < len(in.Args) {
		return function.Values[int64](in, i)
	}
	return vector.Fill(in.Arena, otherwise, in.Rows)
}

// A Column reads the rows of a string argument without expanding a constant.
type Column struct {
	*vector.Strings
	rowMask int // 0 for a constant
}

// Arg returns the string argument i.
func Arg(in *function.Input, i int) Column {
	if constant, ok := in.Args[i].(*vector.Const); ok {
		return Column{constant.Value.(*vector.Strings), 0}
	}
	return Column{in.Strings(i), -1}
}

// At returns a row.
func (c Column) At(row int) []byte { return c.Strings.At(row & c.rowMask) }

// Constant reports whether one value stands for all rows.
func (c Column) Constant() bool { return c.rowMask == 0 }

// Lower returns the column in lower case.
func (c Column) Lower(a *vector.Arena, letters pattern.Case) Column {
	return Column{letters.Lower(a, c.Strings), c.rowMask}
}

// Total defines a function of n strings that cannot fail.
func Total(names, doc string, n int, result *types.Type, kernel function.Kernel) function.Def {
	def := Fallible(names, doc, n, result, kernel)
	def.Flags |= function.Total
	return def
}

// Fallible defines a function of n strings that fails for some.
func Fallible(names, doc string, n int, result *types.Type, kernel function.Kernel) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{n, n}, Bind: func(b *function.Binding) (*function.Impl, error) {
		for i := range n {
			RequireStrings(b, i)
		}
		return &function.Impl{Type: result, Kernel: kernel}, nil
	}}
}

// AnyCase makes a function's names match in any case.
func AnyCase(def function.Def) function.Def {
	def.Flags |= function.AnyCase
	return def
}

// Flag returns 1 for true and 0 for false.
func Flag(ok bool) uint8 {
	if ok {
		return 1
	}
	return 0
}

// Measure returns the kernel that computes a number from each string.
func Measure[T vector.Scalar](f func(s []byte) T) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		column, results := in.Strings(0), function.Results[T](in)
		for row := range results {
			results[row] = f(column.At(row))
		}
		return vector.Of(results...), nil
	}
}

// MeasurePairs returns the kernel that computes a number from the strings of two arguments.
func MeasurePairs[T vector.Scalar](f func(left, right []byte) T) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		left, right, results := Arg(in, 0), Arg(in, 1), function.Results[T](in)
		for row := range results {
			results[row] = f(left.At(row), right.At(row))
		}
		return vector.Of(results...), nil
	}
}

// Test returns the kernel of a condition on each string.
func Test(f func(s []byte) bool) function.Kernel {
	return Measure(func(s []byte) uint8 { return Flag(f(s)) })
}

// Part returns the kernel that keeps a part of each string.
func Part(f func(s []byte) []byte) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		column := in.Strings(0)
		parts := vector.NewStrings(in.Arena, in.Rows, len(column.Data)+simd.Slack)
		for row := range in.Rows {
			parts.Add(f(column.At(row)))
		}
		return parts, nil
	}
}

// Rewrite returns the kernel whose results f appends to dst. They are at most about three times as long as s.
func Rewrite(f func(dst, s []byte) []byte) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		column := in.Strings(0)
		size := len(column.Data)
		if size > largeResult { // one long row must not leave the arena, since append counts against no limit
			size += 2 * longest(column)
		} else {
			size += size / 2
		}
		return Build(in, size, func(dst []byte, row int) []byte { return f(dst, column.At(row)) }), nil
	}
}

func longest(column *vector.Strings) (bytes int) {
	for row := range column.Len() {
		bytes = max(bytes, len(column.At(row)))
	}
	return bytes
}

// Build returns the strings that f appends to dst for each row. size is a guess at their bytes.
func Build(in *function.Input, size int, f func(dst []byte, row int) []byte) *vector.Strings {
	results := vector.NewStrings(in.Arena, in.Rows, size+simd.Slack)
	for row := range in.Rows {
		results.Data = f(results.Data, row)
		results.EndRow()
	}
	return results
}

// MaxBatchBytes stops a result that multiplies its input before it exhausts memory.
const MaxBatchBytes = 1 << 30

// Guard panics with ErrLimit, as an arena does, if a result that grows on the heap no longer fits in the budget.
func Guard(a *vector.Arena, result []byte) {
	if len(result) > largeResult {
		a.Afford(3 * len(result)) // while append moves it, it is there more than twice
	}
}

// largeResult is the size from which a batch of strings is worth a look at the budget.
const largeResult = 1 << 20

// CheckSize refuses a batch of results of the given bytes if it is too large.
func CheckSize(size int64) error {
	if size > MaxBatchBytes {
		return errs.Limit("a batch of strings would take over %d bytes", MaxBatchBytes)
	}
	return nil
}

// TryBuild is Build for an f that can fail, or whose results may grow without bound.
func TryBuild(in *function.Input, size int, f func(dst []byte, row int) ([]byte, error)) (_ vector.Vector, err error) {
	results := vector.NewStrings(in.Arena, in.Rows, size+simd.Slack)
	for row := 0; row < in.Rows && err == nil; row++ {
		if results.Data, err = f(results.Data, row); err == nil {
			results.EndRow()
			Guard(in.Arena, results.Data)
			err = CheckSize(int64(len(results.Data)))
		}
	}
	return results, err
}

// Lists returns the Array(String) whose elements f adds for each string of a column.
func Lists(a *vector.Arena, column *vector.Strings, f func(elems *vector.Strings, s []byte)) *vector.Array {
	rows := column.Len()
	elems, offsets := vector.NewStrings(a, 4*rows, len(column.Data)+simd.Slack), vector.Zeros[int](a, rows+1)
	for row := range rows {
		f(elems, column.At(row))
		offsets[row+1] = elems.Len()
	}
	return &vector.Array{Offsets: offsets, Elems: elems}
}

// List returns the kernel that makes an Array(String) of each string.
func List(f func(elems *vector.Strings, s []byte)) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) { return Lists(in.Arena, in.Strings(0), f), nil }
}
