package encoding

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
)

// A curve fills space: it numbers the points of several dimensions so that near ones tend to have near codes.
type curve struct {
	dimensions int // at most
	// Each dimension may be stretched by a factor within these bounds, of which the first changes nothing.
	leastFactor, mostFactor uint64
	stretch, shrink         func(x, factor uint64) uint64
	encode                  func(point []uint64) uint64
	decode                  func(point []uint64, code uint64)
}

func curveDefs() []function.Def {
	morton := curve{8, 1, 8, stretchMorton, shrinkMorton, encodeMorton, decodeMorton}
	hilbert := curve{2, 0, 32, func(x, n uint64) uint64 { return x << n }, func(x, n uint64) uint64 { return x >> n }, encodeHilbert, decodeHilbert}
	return []function.Def{
		{Names: "mortonEncode", Doc: "A point's place on the Z-order curve.", Arity: function.Arity{1, 9}, Flags: function.Total, Bind: morton.bindEncode},
		{Names: "mortonDecode", Doc: "The inverse of mortonEncode.", Arity: function.Arity{2, 2}, Flags: function.Total, Bind: morton.bindDecode},
		{Names: "hilbertEncode", Doc: "A point's place on the Hilbert curve.", Arity: function.Arity{1, 3}, Flags: function.Total, Bind: hilbert.bindEncode},
		{Names: "hilbertDecode", Doc: "The inverse of hilbertEncode.", Arity: function.Arity{2, 2}, Flags: function.Total, Bind: hilbert.bindDecode},
	}
}

// factors returns the factor of each dimension: those in the first argument if it is a tuple, or else n that change nothing.
func (c curve) factors(b *function.Binding, n int) ([]uint64, error) {
	t := b.Type(0)
	if t.Kind == types.KindTuple {
		n = len(t.Elems)
	} else if !t.IsInteger() {
		return nil, function.ErrTypes
	}
	if n < 1 || n > c.dimensions {
		return nil, fmt.Errorf("the curve has from 1 to %d dimensions", c.dimensions)
	}
	factors := slices.Repeat([]uint64{c.leastFactor}, n)
	for i, field := range t.Elems {
		if b.Args[0].Const == nil || !field.IsUnsigned() || !field.IsNative() {
			return nil, errors.New("the tuple must be a constant of unsigned integers")
		}
		if factors[i] = numeric.As[uint64](nil, vector.Field(nil, b.Args[0].Const, i))[0]; factors[i] < c.leastFactor || factors[i] > c.mostFactor {
			return nil, fmt.Errorf("the tuple's numbers must be from %d to %d", c.leastFactor, c.mostFactor)
		}
	}
	return factors, nil
}

func (c curve) bindEncode(b *function.Binding) (*function.Impl, error) {
	first := int(numeric.Flag(b.Type(0).Kind == types.KindTuple))
	factors, err := c.factors(b, len(b.Args))
	if err != nil {
		return nil, err
	}
	b.Require(len(factors) == len(b.Args)-first)
	for _, t := range b.Types()[first:] {
		b.Require(t.IsUnsigned() && t.IsNative())
	}
	return &function.Impl{Type: types.UInt64, Kernel: func(in *function.Input) (vector.Vector, error) {
		columns, point, codes := make([][]uint64, len(factors)), make([]uint64, len(factors)), function.Results[uint64](in)
		for i := range columns {
			columns[i] = numeric.As[uint64](in.Arena, in.Args[first+i])
		}
		for row := range codes {
			for i, factor := range factors {
				point[i] = c.stretch(columns[i][row], factor)
			}
			codes[row] = c.encode(point)
		}
		return vector.Of(codes...), nil
	}}, nil
}

func (c curve) bindDecode(b *function.Binding) (*function.Impl, error) {
	var n int
	if b.Type(0).Kind != types.KindTuple {
		n = int(b.ConstInt(0))
	}
	factors, err := c.factors(b, n)
	b.Require(b.Type(1).IsUnsigned() && b.Type(1).IsNative())
	result := types.Tuple(slices.Repeat([]*types.Type{types.UInt64}, len(factors))...)
	return &function.Impl{Type: result, Kernel: func(in *function.Input) (vector.Vector, error) {
		columns, point, tuple := make([][]uint64, len(factors)), make([]uint64, len(factors)), &vector.Tuple{Rows: in.Rows}
		for i := range columns {
			columns[i] = function.Results[uint64](in)
			tuple.Fields = append(tuple.Fields, vector.Of(columns[i]...))
		}
		for row, code := range numeric.As[uint64](in.Arena, in.Args[1]) {
			c.decode(point, code)
			for i, factor := range factors {
				columns[i][row] = c.shrink(point[i], factor)
			}
		}
		return tuple, nil
	}}, err
}

// spaceOut moves bit i of x to bit i*n, for as many bits as n dimensions have room for.
func spaceOut(x, n uint64) (wider uint64) {
	for x &= 1<<(64/n) - 1; x != 0; x &= x - 1 {
		wider |= 1 << (uint64(bits.TrailingZeros64(x)) * n)
	}
	return wider
}

// gather undoes spaceOut.
func gather(wider, n uint64) (x uint64) {
	for i := range 64 / n {
		x |= wider >> (i * n) & 1 << i
	}
	return x
}

func stretchMorton(x, factor uint64) uint64 { return spaceOut(x, factor) << (factor - 1) }
func shrinkMorton(x, factor uint64) uint64  { return gather(x>>(factor-1), factor) }

func encodeMorton(point []uint64) (code uint64) {
	for i, x := range point {
		code |= spaceOut(x, uint64(len(point))) << i
	}
	return code
}

func decodeMorton(point []uint64, code uint64) {
	for i := range point {
		point[i] = gather(code>>i, uint64(len(point)))
	}
}

// turn orients a quadrant as the Hilbert curve passes through it. It is its own inverse.
func turn(x, y, right, up uint32) (uint32, uint32) {
	switch {
	case up == 1:
		return x, y
	case right == 1:
		return ^y, ^x
	}
	return y, x
}

// encodeHilbert gives 0 for a point beyond 32 bits.
func encodeHilbert(point []uint64) (code uint64) {
	if len(point) == 1 {
		return point[0]
	}
	if point[0]|point[1] > math.MaxUint32 {
		return 0
	}
	x, y := uint32(point[1]), uint32(point[0])
	for level := 31; level >= 0; level-- {
		right, up := x>>level&1, y>>level&1
		code = code<<2 | uint64(3*right^up)
		x, y = turn(x, y, right, up)
	}
	return code
}

func decodeHilbert(point []uint64, code uint64) {
	if len(point) == 1 {
		point[0] = code
		return
	}
	var x, y uint32
	for level := range 32 {
		right := uint32(code>>1) & 1
		up, below := (uint32(code)^right)&1, uint32(1)<<level-1
		x, y = turn(x, y, right, up)
		x, y, code = x&below|right<<level, y&below|up<<level, code>>2
	}
	point[0], point[1] = uint64(y), uint64(x)
}
