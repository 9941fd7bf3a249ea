package maths

import (
	"errors"
	"fmt"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/function/numeric"
	"github.com/mergetree/mergetree/internal/kernel/wide"
)

// mostDigits is the precision of a Decimal256.
const mostDigits = 76

func decimalDefs() []function.Def {
	return []function.Def{
		{Names: "multiplyDecimal", Doc: "The product of two decimals, cut to a given scale.", Arity: function.Arity{2, 3}, Bind: bindExactDecimal(false)},
		{Names: "divideDecimal", Doc: "The quotient of two decimals, cut to a given scale.", Arity: function.Arity{2, 3}, Bind: bindExactDecimal(true)},
		{Names: "isDecimalOverflow", Doc: "Whether a decimal has more digits than its precision, or a given one.", Arity: function.Arity{1, 2}, Flags: function.Total, Bind: bindOverflow},
	}
}

func bindExactDecimal(divides bool) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		left, right := b.Type(0), b.Type(1)
		b.Require(left.Kind == types.KindDecimal && right.Kind == types.KindDecimal)
		scale := max(left.Scale, right.Scale)
		if len(b.Args) == 3 {
			if scale = int(b.ConstInt(2)); scale < 0 || scale > mostDigits {
				return nil, fmt.Errorf("the scale must be from 0 to %d", mostDigits)
			}
		}
		shift := scale - left.Scale - right.Scale
		if divides {
			shift += 2 * right.Scale
		}
		up, down, limit := numeric.Pow10(max(shift, 0)), numeric.Pow10(max(-shift, 0)), numeric.Pow10(mostDigits)
		return &function.Impl{Type: types.Decimal(mostDigits, scale), Kernel: func(in *function.Input) (vector.Vector, error) {
			lefts, rights := numeric.WideOperandOf[wide.Int256](in.Arena, in.Args[0]), numeric.WideOperandOf[wide.Int256](in.Arena, in.Args[1])
			results := function.Results[wide.Int256](in)
			for row := range results {
				x, y := wide.ToBig(lefts.At(row)), wide.ToBig(rights.At(row))
				switch x.Mul(x, up); {
				case !divides:
					x.Mul(x, y)
				case y.Sign() == 0:
					return nil, errors.New("division by zero")
				default:
					x.Quo(x, y)
				}
				if x.Quo(x, down).CmpAbs(limit) >= 0 {
					return nil, fmt.Errorf("the result has more than %d digits", mostDigits)
				}
				results[row], _ = wide.FromBig[wide.Int256](x)
			}
			return vector.Of(results...), nil
		}}, nil
	}
}

func bindOverflow(b *function.Binding) (*function.Impl, error) {
	b.Require(b.Type(0).Kind == types.KindDecimal)
	precision := b.Type(0).Precision
	if len(b.Args) == 2 && b.Require(b.Type(1).Kind == types.KindUInt8) {
		precision = int(b.ConstInt(1))
	}
	limit := wide.Pow10[wide.Uint256](min(precision, mostDigits+1))
	return &function.Impl{Type: types.UInt8, Kernel: func(in *function.Input) (vector.Vector, error) {
		results := function.Results[uint8](in)
		for row, x := range numeric.Wides[wide.Int256](in.Arena, in.Args[0]) {
			results[row] = numeric.Flag(wide.Uint256(wide.Abs(x)).Cmp(limit) >= 0)
		}
		return vector.Of(results...), nil
	}}, nil
}
