package maths

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func integerDefs() []function.Def {
	one := function.Arity{1, 1}
	return []function.Def{
		{Names: "sqr", Doc: "A number times itself.", Arity: one, Flags: function.AnyCase, Bind: func(b *function.Binding) (*function.Impl, error) {
			b.Require(b.Type(0).IsNumber())
			return b.Apply("multiply", b.Term(0), b.Term(0)).Impl(), nil
		}},
		{Names: "byteSwap", Doc: "An integer with its bytes reversed.", Arity: one, Flags: function.AnyCase | function.Total, Bind: bindByteSwap},
		{Names: "isPrime", Doc: "Whether an unsigned integer of up to 64 bits is prime.", Arity: one, Flags: function.Total, Bind: bindPrime},
		{Names: "isProbablePrime", Doc: "Whether an unsigned integer of any width passes tests for primes.", Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindPrime},
		{Names: "digits", Doc: "The number that a substring of an integer's digits spells.", Arity: function.Arity{2, 3}, Bind: bindDigits},
	}
}

func bindByteSwap(b *function.Binding) (*function.Impl, error) {
	if !b.Type(0).IsInteger() {
		return nil, function.ErrTypes
	}
	return &function.Impl{Type: types.Integer(b.Type(0).IsSigned(), b.Type(0).Width()), Kernel: func(in *function.Input) (vector.Vector, error) {
		values := in.Flat(0).(vector.Raw)
		data := vector.Alloc[uint8](in.Arena, len(values.Data()))
		copy(data, values.Data())
		for value := range slices.Chunk(data, values.Width()) {
			slices.Reverse(value)
		}
		return values.FromData(data), nil
	}}, nil
}

func bindPrime(b *function.Binding) (*function.Impl, error) {
	t, rounds := b.Type(0), int64(25)
	b.Require(t.IsUnsigned() && (t.IsNative() || b.Name != "isPrime"))
	if len(b.Args) == 2 {
		if rounds = b.ConstInt(1); rounds < 1 || rounds > 256 {
			return nil, errors.New("the rounds must be from 1 to 256")
		}
	}
	if t.IsNative() {
		b.Cast(0, types.UInt64)
		return &function.Impl{Type: types.UInt8, Kernel: function.Map(func(n uint64) uint8 { return numeric.Flag(isPrime(n)) })}, nil
	}
	b.Cast(0, types.UInt256)
	return &function.Impl{Type: types.UInt8, Kernel: function.Map(func(n wide.Uint256) uint8 {
		return numeric.Flag(wide.ToBig(n).ProbablyPrime(int(rounds)))
	})}, nil
}

// isPrime is the Miller-Rabin test, for which the first twelve primes are witnesses enough up to 64 bits.
// Unlike math/big's it does not allocate.
func isPrime(n uint64) bool {
	witnesses := [...]uint64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37}
	for _, p := range witnesses {
		if n%p == 0 {
			return n == p
		}
	}
	return n > 1 && !slices.ContainsFunc(witnesses[:], func(p uint64) bool { return showsComposite(p, n) })
}

func showsComposite(witness, n uint64) bool {
	times := func(x, y uint64) uint64 {
		high, low := bits.Mul64(x, y)
		return bits.Rem64(high, low, n)
	}
	twos, x := bits.TrailingZeros64(n-1), uint64(1)
	for exponent := (n - 1) >> twos; exponent > 0; exponent >>= 1 {
		if exponent&1 != 0 {
			x = times(x, witness)
		}
		witness = times(witness, witness)
	}
	if x == 1 {
		return false
	}
	for range twos {
		if x == n-1 {
			return false
		}
		x = times(x, x)
	}
	return true
}

func bindDigits(b *function.Binding) (*function.Impl, error) {
	for _, t := range b.Types() {
		b.Require(t.IsInteger() && t.IsNative())
	}
	args := b.Terms()
	args[0] = b.Convert(b.Convert(b.Apply("abs", args[0]), types.UInt64), types.String)
	impl := b.Apply("toUInt64OrZero", b.Apply("substring", args...)).Impl()
	return &function.Impl{Type: impl.Type, Kernel: func(in *function.Input) (vector.Vector, error) {
		if slices.Contains(cast.Int64s(in.Arena, in.Args[1]), 0) {
			return nil, errors.New("digits are counted from 1")
		}
		return impl.Kernel(in)
	}}, nil
}
