package arithmetic

import (
	"slices"

	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/function"
)

func isInterval(t *types.Type) bool { return t.Kind == types.KindInterval }

func isIntervals(t *types.Type) bool {
	return t.Kind == types.KindTuple && len(t.Elems) > 0 && !slices.ContainsFunc(t.Elems, func(t *types.Type) bool { return !isInterval(t) })
}

func isMoment(t *types.Type) bool { return t.IsDate() || t.IsDateTime() || t.IsTime() }

// bindTemporal binds + and - of dates, times and intervals. It returns nil for other arguments.
func (op operator) bindTemporal(b *function.Binding) *function.Impl {
	if op != add && op != subtract {
		return nil
	}
	x, y := b.Term(0), b.Term(1)
	if op == add && (isMoment(y.Type) || y.Type.IsString()) && !x.Type.IsDate() {
		x, y = y, x
	}
	switch left, right := x.Type, y.Type; {
	case isInterval(right) && (isInterval(left) || isIntervals(left)):
		return op.joinIntervals(b, x, y).Impl()
	case !isMoment(left) && !left.IsString():
		return nil
	case isInterval(right):
		return op.shift(b, x, y).Impl()
	case isIntervals(right):
		for _, interval := range y.Fields() {
			x = op.shift(b, x, interval)
		}
		return x.Impl()
	case right.IsNative() && left.IsDate():
		return b.Apply(op.shifter(types.Day), x, y).Impl()
	case right.IsNative() && left.Kind == types.KindTime:
		return b.Convert(b.Convert(b.Apply(b.Name, stored(x), y), types.Int32), left).Impl()
	case right.IsNative() && isMoment(left):
		return b.Apply(op.shifter(types.Second), x, y).Impl()
	case op == add && left.IsDate() && right.IsTime():
		return onDay(b, x, y).Impl()
	case op == subtract && isMoment(left) && isMoment(right):
		return between(b, x, y)
	}
	return nil
}

// shifter returns the name of the function that adds or subtracts a unit.
func (op operator) shifter(unit types.Unit) string {
	if op == add {
		return "add" + unit.String() + "s"
	}
	return "subtract" + unit.String() + "s"
}

func (op operator) shift(b *function.Binding, moment, interval function.Term) function.Term {
	return b.Apply(op.shifter(interval.Type.Unit), moment, stored(interval))
}

// joinIntervals adds intervals of one unit, and lists those of different units in a tuple.
func (op operator) joinIntervals(b *function.Binding, x, y function.Term) function.Term {
	list := []function.Term{x}
	if !isInterval(x.Type) {
		list = x.Fields()
	}
	if op == subtract {
		y = b.Apply("negate", y)
	}
	if last := &list[len(list)-1]; last.Type.Equal(y.Type) {
		*last = b.Apply("plus", stored(*last), stored(y))
		last.Type = y.Type
	} else {
		list = append(list, y)
	}
	if len(list) == 1 && isInterval(x.Type) {
		return list[0]
	}
	return b.Apply("tuple", list...)
}

func (op operator) bindIntervals(b *function.Binding) (*function.Impl, error) {
	if !isInterval(b.Type(1)) || !isInterval(b.Type(0)) && !isIntervals(b.Type(0)) {
		return nil, function.ErrTypes
	}
	joined := op.joinIntervals(b, b.Term(0), b.Term(1))
	if isInterval(joined.Type) {
		joined = b.Apply("tuple", joined)
	}
	return joined.Impl(), nil
}

func onDay(b *function.Binding, day, clock function.Term) function.Term {
	if day.Type.Kind == types.KindDate && clock.Type.Kind == types.KindTime {
		return b.Apply("addSeconds", b.Convert(day, types.DateTime), stored(clock))
	}
	result := types.DateTime64(clock.Type.Scale, "")
	sum := b.Apply("plus", stored(b.Convert(day, result)), stored(clock))
	sum.Type = result
	return sum
}

// between returns the days or seconds from y to x.
func between(b *function.Binding, x, y function.Term) *function.Impl {
	left, right := x.Type, y.Type
	if left.Kind == right.Kind && (left.Kind == types.KindDate || left.Kind == types.KindDateTime || left.Kind == types.KindTime) {
		return b.Convert(b.Apply("minus", stored(x), stored(y)), types.Int32).Impl()
	}
	if left.IsDate() || right.IsDate() || left.IsTime() != right.IsTime() {
		return nil
	}
	for _, term := range []*function.Term{&x, &y} {
		if term.Type.Width() == 8 {
			term.Type = types.Decimal(types.MaxPrecision(8), term.Type.Scale)
		} else {
			*term = stored(*term)
		}
	}
	return b.Apply("minus", x, y).Impl()
}
