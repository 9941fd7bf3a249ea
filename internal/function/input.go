package function

import "github.com/mergetree/mergetree/internal/data/vector"

// Input is one batch of a kernel's arguments.
type Input struct {
	Arena *vector.Arena
	Rows  int
	// Args may be in any encoding; one that was constant in Bind is a *vector.Const.
	// The methods below expand them on request. A lambda's place holds nil.
	Args   []vector.Vector
	Lambda Lambda
}

// A Lambda evaluates a lambda's body for each row of params. owners gives, for each
// of these, the row of the Input whose columns the body sees.
type Lambda func(params []vector.Vector, owners []uint32) (vector.Vector, error)

// Flat returns argument i with no Const or Dict at any depth.
func (in *Input) Flat(i int) vector.Vector { return vector.Flatten(in.Arena, in.Args[i]) }

// Strings returns argument i, which is a String or FixedString.
func (in *Input) Strings(i int) *vector.Strings {
	return vector.Unwrap(in.Arena, in.Args[i]).(*vector.Strings)
}

// Array returns argument i, which is an Array or Map. Its elements may be in any encoding.
func (in *Input) Array(i int) *vector.Array {
	return vector.Unwrap(in.Arena, in.Args[i]).(*vector.Array)
}

// Tuple returns argument i, which is a Tuple. Its fields may be in any encoding.
func (in *Input) Tuple(i int) *vector.Tuple {
	return vector.Unwrap(in.Arena, in.Args[i]).(*vector.Tuple)
}

// Values returns argument i, whose storage is T.
func Values[T vector.Scalar](in *Input, i int) []T { return vector.Values[T](in.Arena, in.Args[i]) }

// Results returns a value for each row, for the kernel to fill.
func Results[T vector.Scalar](in *Input) []T { return vector.Alloc[T](in.Arena, in.Rows) }

// Map returns the kernel that applies f to each value of its first argument.
// It costs a call for each row, so the hottest functions have loops of their own.
func Map[T, R vector.Scalar](f func(T) R) Kernel {
	return func(in *Input) (vector.Vector, error) {
		results := Results[R](in)
		for i, value := range Values[T](in, 0) {
			results[i] = f(value)
		}
		return vector.Of(results...), nil
	}
}

// Fixed returns the kernel that gives one value for every row.
func Fixed(value vector.Vector) Kernel {
	return func(in *Input) (vector.Vector, error) { return vector.Repeat(value, in.Rows), nil }
}

// First is the kernel that returns its first argument.
func First(in *Input) (vector.Vector, error) { return in.Args[0], nil }
