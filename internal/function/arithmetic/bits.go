package arithmetic

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/simd"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

func bitFunctions() []function.Def {
	const total = function.Total
	return []function.Def{
		define("bitAnd", 2, total, bitwise(simd.BitAnd, wide.And), "The bits set in both."),
		define("bitOr", 2, total, bitwise(simd.BitOr, wide.Or), "The bits set in either."),
		define("bitXor", 2, total, bitwise(simd.BitXor, wide.Xor), "The bits set in just one."),
		define("bitNot", 1, total, bindBitNot, "Every bit flipped."),
		define("bitShiftLeft", 2, 0, bindShift(true), "a << b."),
		define("bitShiftRight", 2, 0, bindShift(false), "a >> b."),
		define("bitRotateLeft", 2, total, bindRotate(1), "The bits rotated to the left."),
		define("bitRotateRight", 2, total, bindRotate(-1), "The bits rotated to the right."),
		define("bitTest", 2, 0, bindBitTest, "The bit at a position, counted from the lowest."),
		{Names: "bitTestAll", Doc: "Whether all the given bits are set.", Arity: function.Arity{2, function.Many}, Bind: bindBitTests("and")},
		{Names: "bitTestAny", Doc: "Whether any of the given bits is set.", Arity: function.Arity{2, function.Many}, Bind: bindBitTests("or")},
		define("bitCount", 1, total, bindBitCount, "How many bits are set."),
		define("bitHammingDistance", 2, 0, bindHamming, "How many bits differ."),
	}
}

type words = numeric.Operand[uint64]

// bitsType checks for two integers and returns the type of a result made of their bits.
func bitsType(b *function.Binding) *types.Type {
	if !b.Require(allNumbers(b) && b.Type(0).IsInteger() && b.Type(1).IsInteger()) {
		return types.UInt8
	}
	return types.Integer(either(b, (*types.Type).IsSigned), widest(b))
}

func wordKernel(result *types.Type, narrow func(results []uint64, x, y words), each func(x, y wide.Int256) wide.Int256) function.Kernel {
	return func(in *function.Input) (vector.Vector, error) {
		if result.Width() > 8 {
			return numeric.Store(in.Arena, result, vector.Of(pairwise(in, each)...)), nil
		}
		results := function.Results[uint64](in)
		narrow(results, numeric.OperandOf[uint64](in.Arena, in.Args[0]), numeric.OperandOf[uint64](in.Arena, in.Args[1]))
		return numeric.Store(in.Arena, result, vector.Of(results...)), nil
	}
}

func bitwise(op simd.Operation, each func(x, y wide.Int256) wide.Int256) binder {
	narrow := func(results []uint64, x, y words) { simd.Pairwise(results, x.Values, y.Values, op) }
	return func(b *function.Binding) (*function.Impl, error) {
		if t := b.Type(0); t.Kind != types.KindFixedString || !t.Equal(b.Type(1)) {
			result := bitsType(b)
			return &function.Impl{Type: result, Kernel: wordKernel(result, narrow, each)}, nil
		}
		bytewise := wordKernel(types.UInt8, narrow, each)
		return &function.Impl{Type: b.Type(0), Kernel: func(in *function.Input) (vector.Vector, error) {
			x, y := in.Strings(0), in.Strings(1)
			data, err := bytewise(&function.Input{Arena: in.Arena, Rows: len(x.Data), Args: []vector.Vector{vector.Of(x.Data...), vector.Of(y.Data...)}})
			return &vector.Strings{Offsets: x.Offsets, Data: vector.Values[uint8](in.Arena, data)}, err
		}}, nil
	}
}

func bindBitNot(b *function.Binding) (*function.Impl, error) {
	t := b.Type(0)
	switch {
	case t.IsString():
		return &function.Impl{Type: t, Kernel: func(in *function.Input) (vector.Vector, error) {
			texts := in.Strings(0)
			data := vector.Alloc[uint8](in.Arena, len(texts.Data))
			trace(data, texts.Data, line{math.MaxUint64, math.MaxUint64})
			return &vector.Strings{Offsets: texts.Offsets, Data: data}, nil
		}}, nil
	case t.IsFloat():
		t = types.Integer(true, t.Width())
		b.Cast(0, t)
	case !t.IsInteger():
		return nil, function.ErrTypes
	}
	return b.Apply("bitXor", b.Term(0), function.Literal(t.Storage(), numeric.FromBig(t, big.NewInt(-1)))).Impl(), nil
}

// bindShift gives 0 for a shift by the whole width of the left side or more, whatever its sign.
func bindShift(left bool) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		if b.Type(0).IsString() {
			return bindStringShift(b, left)
		}
		result, from, by := bitsType(b), b.Type(0), b.Type(1)
		size := uint64(8 * from.Width())
		kernel := wordKernel(result, func(results []uint64, x, y words) {
			for i := range results {
				switch n := y.At(i); {
				case n >= size:
					results[i] = 0
				case left:
					results[i] = x.At(i) << n
				case result.IsSigned():
					results[i] = uint64(int64(x.At(i)) >> n)
				default:
					results[i] = x.At(i) >> n
				}
			}
		}, func(x, y wide.Int256) wide.Int256 {
			switch n, small := wide.ToUint64(y); {
			case !small || n >= size:
				return wide.Int256{}
			case left:
				return wide.ShiftLeft(x, uint(n))
			case result.IsSigned():
				return wide.ShiftRight(x, uint(n))
			default:
				return wide.Int256(wide.ShiftRight(wide.Uint256(x), uint(n)))
			}
		})
		return &function.Impl{Type: result, Total: by.IsUnsigned(), Kernel: func(in *function.Input) (vector.Vector, error) {
			if by.IsSigned() && slices.Min(numeric.OperandOf[float64](in.Arena, in.Args[1]).Values) < 0 {
				return nil, errors.New("a shift must not be negative")
			}
			in.Args[0] = cut(in.Arena, in.Args[0], from.Storage(), result)
			return kernel(in)
		}}, nil
	}
}

func bindRotate(direction int) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		result := bitsType(b)
		b.Require(result.Width() <= 8)
		size := uint64(8 * result.Width())
		return &function.Impl{Type: result, Kernel: wordKernel(result, func(results []uint64, x, y words) {
			for i := range results {
				value, n := x.At(i)&(1<<size-1), y.At(i)*uint64(direction)&(size-1)
				results[i] = value<<n | value>>(size-n)
			}
		}, nil)}, nil
	}
}

func bindBitTest(b *function.Binding) (*function.Impl, error) {
	b.Require(bitsType(b).Width() <= 8)
	size := uint64(8 * b.Type(0).Width())
	return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
		positions, results := numeric.OperandOf[uint64](in.Arena, in.Args[1]), function.Results[uint8](in)
		if slices.Max(positions.Values) >= size {
			return nil, fmt.Errorf("a bit's position must be from 0 to %d", size-1)
		}
		for i, value := range numeric.As[uint64](in.Arena, in.Args[0]) {
			results[i] = uint8(value >> positions.At(i) & 1)
		}
		return vector.Of(results...), nil
	}}, nil
}

func bindBitTests(connective string) binder {
	return func(b *function.Binding) (*function.Impl, error) {
		result := b.Apply("bitTest", b.Term(0), b.Term(1))
		for _, position := range b.Terms()[2:] {
			result = b.Apply(connective, result, b.Apply("bitTest", b.Term(0), position))
		}
		return result.Impl(), nil
	}
}

func countOnes(data []byte) (ones uint64) {
	for ; len(data) >= 8; data = data[8:] {
		ones += uint64(bits.OnesCount64(binary.LittleEndian.Uint64(data)))
	}
	for _, octet := range data {
		ones += uint64(bits.OnesCount8(octet))
	}
	return ones
}

func bindBitCount(b *function.Binding) (*function.Impl, error) {
	t, result := b.Type(0), types.UInt8
	switch {
	case t.Kind == types.KindFixedString:
		result = types.UInt16
	case t.IsString():
		result = types.UInt64
	case !t.IsInteger() && !t.IsFloat():
		return nil, function.ErrTypes
	case t.Width() == 32:
		result = types.UInt16
	}
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		counts := function.Results[uint64](in)
		switch v := in.Flat(0).(type) {
		case *vector.Strings:
			for i := range counts {
				counts[i] = countOnes(v.At(i))
			}
		case vector.Raw:
			data, width := v.Data(), v.Width()
			for i := range counts {
				counts[i] = countOnes(data[i*width:][:width])
			}
		}
		return numeric.Store(in.Arena, result, vector.Of(counts...)), nil
	}}, nil
}

func bindHamming(b *function.Binding) (*function.Impl, error) {
	x, y := b.Term(0), b.Term(1)
	if either(b, func(t *types.Type) bool { return t.Kind == types.KindString }) {
		return nil, errs.Unsupported("bitHammingDistance of a String")
	}
	if x.Type.IsInteger() && widest(b) <= 8 {
		x = b.Convert(x, types.Int64)
	}
	return b.Apply("bitCount", b.Apply("bitXor", x, y)).Impl(), nil
}
