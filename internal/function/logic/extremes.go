package logic

import (
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
)

func hasTwoNumbers(b *function.Binding) bool {
	return len(b.Args) == 2 && b.Type(0).IsNumber() && b.Type(1).IsNumber()
}

func extremeType(b *function.Binding, greatest bool) (*types.Type, error) {
	if !hasTwoNumbers(b) {
		if common := b.CommonOf(b.Args...); common.Kind != types.KindVariant {
			return common, nil
		}
		return types.Common(b.Types()...)
	}
	common, err := types.Common(b.Types()...)
	// Two plain numbers have rules of their own, like those of arithmetic.
	x, y := b.Type(0), b.Type(1)
	if y.Kind == types.KindDecimal {
		x, y = y, x
	}
	switch width := max(x.Width(), y.Width()); {
	case y.Kind == types.KindDecimal:
		return types.Decimal(types.MaxPrecision(width), max(x.Scale, y.Scale)), nil
	case x.Kind == types.KindDecimal && y.IsFloat():
		return types.Float64, nil
	case x.Kind == types.KindDecimal:
		return x, nil
	case err == nil && common.Kind == types.KindBool:
		return types.UInt8, nil
	case err == nil || x.IsFloat() || y.IsFloat():
		return common, err
	case x.Width() == y.Width():
		return types.Integer(!greatest, width), nil // the winner always fits
	case width == 8:
		return types.Int128, nil
	}
	return nil, err
}

func bindExtreme(greatest bool) func(*function.Binding) (*function.Impl, error) {
	return func(b *function.Binding) (*function.Impl, error) {
		result, err := extremeType(b, greatest)
		if err != nil {
			return nil, err
		}
		beats := "less"
		if greatest {
			beats = "greater"
		}
		if _, err := types.Common(b.Types()...); err != nil && result.IsInteger() && len(b.Args) == 2 { // the loser may not fit
			x, y := b.Term(0), b.Term(1)
			return b.Apply("if", b.Apply(beats, x, y), b.Convert(x, result), b.Convert(y, result)).Impl(), nil
		}
		twoNumbers := hasTwoNumbers(b)
		for i := range b.Args {
			b.Cast(i, result)
		}

		bare := function.Arg{Type: result.Bare()}
		compare, err := b.Call(beats, bare, bare)
		if err != nil {
			return nil, err
		}
		wins := func(a *vector.Arena, x, y vector.Vector) (vector.Vector, error) {
			return compare.Eval(a, x.Len(), x, y)
		}
		if kind := bare.Type.Kind; kind == types.KindArray || kind == types.KindTuple || kind == types.KindMap || bare.Type.IsFloat() && !twoNumbers {
			wins = nullsAndNaNLose(greatest)
		}
		return &function.Impl{Type: result, Kernel: func(in *function.Input) (best vector.Vector, err error) {
			best = in.Args[0]
			for _, next := range in.Args[1:] {
				if best, err = better(in.Arena, result, wins, best, next); err != nil {
					return nil, err
				}
			}
			return best, nil
		}}, nil
	}
}

// A comparison returns where x beats y.
type comparison func(a *vector.Arena, x, y vector.Vector) (vector.Vector, error)

// nullsAndNaNLose has a NaN, or a NULL inside a value, lose either way, unlike less and greater.
func nullsAndNaNLose(greatest bool) comparison {
	order := vector.NullsHigh
	if greatest {
		order = vector.NullsLow
	}
	return func(a *vector.Arena, x, y vector.Vector) (vector.Vector, error) {
		wins := vector.Zeros[uint8](a, x.Len())
		for i := range wins {
			if vector.Compare(x, i, y, i, order)*int(order) < 0 {
				wins[i] = 1
			}
		}
		return vector.Of(wins...), nil
	}
}

// better returns x where it beats y or y is NULL, and y elsewhere.
func better(a *vector.Arena, t *types.Type, beats comparison, x, y vector.Vector) (vector.Vector, error) {
	xValues, xNulls := vector.SplitNulls(a, x)
	yValues, yNulls := vector.SplitNulls(a, y)
	wins, err := beats(a, xValues, yValues)
	if err != nil {
		return nil, err
	}
	choices := vector.Alloc[uint32](a, x.Len())
	for i, won := range vector.Mask(a, wins) {
		if xNulls != nil {
			won = won&^xNulls[i] | yNulls[i]
		}
		choices[i] = uint32(won)
	}
	return vector.Choose(a, t, []vector.Vector{y, x}, choices), nil
}

func bindClamp(b *function.Binding) (*function.Impl, error) {
	if _, err := types.Common(b.Types()...); err != nil {
		return nil, err
	}
	value, least, greatest := b.Term(0), b.Term(1), b.Term(2)
	crossed := b.Apply("throwIf", b.Apply("greater", least, greatest),
		function.Literal(types.String, vector.OfStrings("the least value of clamp is above the greatest")))
	below := b.Apply("or", crossed, b.Apply("less", value, least))
	return b.Apply("multiIf", below, least, b.Apply("greater", value, greatest), greatest, value).Impl(), nil
}
