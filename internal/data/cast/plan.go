package cast

import (
	"fmt"

	"github.com/mergetree/mergetree/internal/base/calendar"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A planner chooses conversions.
type planner struct {
	mode Mode
	zone *calendar.Zone
	// output spells what is inside a container.
	output *settings.Output
}

func impossible(from, to *types.Type) (conversion, error) {
	return conversion{}, fmt.Errorf("there is no conversion from %s to %s", from, to)
}

func (p planner) plan(from, to *types.Type) (conversion, error) {
	switch {
	case from.Plain().Equal(to.Plain()):
		return identity, nil
	case from.IsVariant() && to.IsVariant():
		return p.betweenVariants(from, to)
	case from.IsVariant():
		return p.fromVariant(from, to)
	case to.IsVariant():
		return p.toVariant(from, to)
	case from.IsNullable() || to.IsNullable():
		return p.aroundNulls(from, to)
	}
	from, to = from.Bare(), to.Bare()
	switch {
	case from.Kind == types.KindNothing:
		return defaults(to), nil
	case to.IsString():
		return p.toString(from, to)
	case from.IsString():
		return p.fromString(from, to)
	case from.Storage() != nil && to.Storage() != nil:
		c, err := p.scalar(from, to)
		if err != nil && p.mode == FitOrNull {
			return nothingFits(to), nil
		}
		return c, err
	}
	return p.composite(from, to)
}

// defaults converts from Nothing, which has no values.
func defaults(to *types.Type) conversion {
	return total(func(_ *vector.Arena, v vector.Vector) vector.Vector {
		return vector.Repeat(vector.Default(to), v.Len())
	}, nil)
}

func nothingFits(to *types.Type) conversion {
	return conversion{partial: true, step: func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		return vector.Repeat(vector.Default(to), v.Len()), vector.Fill[uint8](a, 1, v.Len())
	}}
}

func (p planner) aroundNulls(from, to *types.Type) (conversion, error) {
	source, target := from.Bare(), to.Bare()
	nullOnError := p.mode <= Accurate && to.IsNullable() && source.IsString() && !target.IsEnum() && target.Kind != types.KindBool
	if nullOnError {
		p.mode = FitOrNull
	}
	inner, err := p.plan(source, target)
	c := conversion{partial: inner.partial || !to.IsNullable()}
	c.step = func(a *vector.Arena, v vector.Vector) (vector.Vector, []uint8) {
		values, nulls := vector.SplitNulls(a, v)
		values, bad := inner.apply(a, values)
		switch {
		case !to.IsNullable():
			return values, vector.UnionMask(a, bad, nulls)
		case nulls == nil:
			nulls = vector.Zeros[uint8](a, v.Len())
		case bad != nil:
			present := vector.Alloc[uint8](a, len(bad))
			simd.AndNot(present, bad, nulls)
			bad = present
		}
		return &vector.Nullable{Nulls: nulls, Values: vector.Unwrap(a, values)}, bad
	}
	if nullOnError {
		return c.orNull(), err
	}
	return c, err
}

// scalar converts between types that are stored as numbers.
func (p planner) scalar(from, to *types.Type) (conversion, error) {
	switch {
	case to.Kind == types.KindNothing:
		return impossible(from, to)
	case isAddress(from) || isAddress(to):
		return p.address(from, to)
	case to.IsEnum():
		return toEnum(from, to)
	case to.IsDate() || to.IsDateTime() || to.IsTime():
		return p.toTemporal(from, to)
	case from.Kind == types.KindInterval && to.Kind == types.KindInterval:
		return betweenIntervals(from.Unit, to.Unit), nil
	case to.Kind == types.KindDecimal && !from.IsNumber() && !isScaled(from):
		return impossible(from, to)
	}
	c := number(from, to)
	lenient := !from.IsNumber() || isScaled(from) || isScaled(to) || to.Kind == types.KindBool || to.Kind == types.KindInterval
	if p.mode == AccurateOrNull || p.mode != Plain && !lenient {
		return exactly(c, from, to), nil
	}
	return c, nil
}
