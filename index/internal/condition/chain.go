package condition

import (
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/mergetree/mergetree/internal/expr"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/vector"
)

// A link is a call that is a function of one argument: the others are constants.
type link struct {
	*expr.Call
	inner         expr.Expr
	ofNull, ofNaN func() Span
}

// A chain is links from the innermost outwards.
type chain []*link

// innerOf returns the one argument of e that varies, or nil if e is no link.
func innerOf(e expr.Expr) (inner expr.Expr) {
	call, ok := e.(*expr.Call)
	if !ok || call.Func.Volatile || !ordered(call.Type()) {
		return nil
	}
	for _, arg := range call.Args {
		if _, constant := arg.(*expr.Const); constant {
			continue
		}
		if _, lambda := arg.(*expr.Lambda); lambda || inner != nil || !ordered(arg.Type()) {
			return nil
		}
		inner = arg
	}
	return inner
}

// chainOver returns the links that make outer of base.
func chainOver(base, outer expr.Expr) (links chain, ok bool) {
	depth := 0
	for e := outer; !expr.Equal(e, base); depth++ {
		if e = innerOf(e); e == nil {
			return nil, false
		}
	}
	links = make(chain, depth)
	for i := range slices.Backward(links) {
		links[i] = newLink(outer.(*expr.Call))
		outer = links[i].inner
	}
	return links, true
}

func newLink(call *expr.Call) *link {
	l := &link{Call: call, inner: innerOf(call)}
	l.ofNull = sync.OnceValue(func() Span {
		if call.Func.Name == "assumeNotNull" { // it gives whatever lies under the NULL
			return Everything(l.Type())
		}
		return l.resultOf(vector.Default(l.inner.Type()))
	})
	l.ofNaN = sync.OnceValue(func() Span {
		nan := vector.Vector(vector.Of(math.NaN()))
		if _, narrow := zeroOf(l.inner.Type()).of.(*vector.Fixed[float32]); narrow {
			nan = vector.Of(float32(math.NaN()))
		}
		// Only a function that looks at a NaN's bits tells one from another, and then as a number.
		if result := l.resultOf(nan); !result.ranged || l.Type().Bare().Width() == 1 {
			return result
		}
		return Everything(l.Type())
	})
	return l
}

// apply evaluates the call for values of its inner argument. It returns nil if that fails.
func (l *link) apply(values vector.Vector) vector.Vector {
	rows := values.Len()
	if _, wrapped := values.(*vector.Nullable); !wrapped && l.inner.Type().IsNullable() {
		values = &vector.Nullable{Nulls: make([]uint8, rows), Values: values}
	}
	in := function.Input{Rows: rows, Args: make([]vector.Vector, len(l.Args))}
	for i, arg := range l.Args {
		in.Args[i] = values
		if constant, ok := arg.(*expr.Const); ok {
			in.Args[i] = &vector.Const{Value: constant.Value, Rows: rows}
		}
	}
	results, err := l.Func.Apply(&in)
	if err != nil {
		return nil
	}
	return vector.Flatten(nil, results)
}

func (l *link) resultOf(single vector.Vector) Span {
	result := l.apply(single)
	if result == nil {
		return Everything(l.Type())
	}
	column := Column{float: l.Type().Bare().IsFloat()}
	column.values, column.nulls = vector.SplitNulls(nil, result)
	return column.Value(0)
}

// image returns a span that holds the call's result for every value of s.
func (l *link) image(s Span) (image Span) {
	if s.ranged {
		image = l.imageOfRange(&s)
	}
	if s.null {
		image = image.hull(l.ofNull())
	}
	if s.nan {
		image = image.hull(l.ofNaN())
	}
	return image
}

func (l *link) imageOfRange(s *Span) Span {
	if s.point() {
		return l.resultOf(s.low.single())
	}
	ends := [2]vector.Vector{s.low.single(), s.high.single()}
	direction := l.Func.Monotonic(ends[0], ends[1])
	if direction == function.NotMonotonic {
		return Everything(l.Type())
	}
	var bounds [2]bound
	nan := false
	for i, end := range ends {
		if end == nil {
			nan = l.Type().Bare().IsFloat() && l.inner.Type().Bare().IsFloat() // as infinity times 0 is
			continue
		}
		result := l.resultOf(end)
		if !result.level() {
			return Everything(l.Type())
		}
		bounds[i] = result.low // closed, because the function may round
	}
	if direction == function.Decreasing {
		bounds[0], bounds[1] = bounds[1], bounds[0]
	}
	if nothingBetween(bounds[0], bounds[1]) {
		return Everything(l.Type())
	}
	return Span{low: bounds[0], high: bounds[1], ranged: true, nan: nan}
}

func (c chain) image(s Span) Span {
	for _, l := range c {
		s = l.image(s)
	}
	return s
}

// preimage returns a span that holds every value for which the call's result is in s.
// It bisects, so it is of use only for a monotonic function of integers.
func (l *link) preimage(s Span) Span {
	t := l.inner.Type()
	all := Everything(t)
	first, last, ok := words(t)
	if !ok || !s.ranged || s.nan || s.null || s.unlimited() {
		return all
	}
	direction := l.Func.Monotonic(nil, nil)
	if direction == function.NotMonotonic {
		return all
	}
	// The search covers 2^62 blocks at most, so that their number is an int.
	shift := 0
	for (last-first)>>shift >= math.MaxInt/2 {
		shift++
	}
	blocks, failed := int((last-first)>>shift)+1, false
	start := func(block int) value { return valueOfWord(t, first+uint64(block)<<shift) }
	firstWhere := func(reached func(below, above bool) bool) int {
		return sort.Search(blocks, func(block int) bool {
			result := l.resultOf(start(block).of)
			if failed = failed || !result.level(); failed {
				return true
			}
			below, above := nothingBetween(s.low, result.high), nothingBetween(result.low, s.high)
			if direction == function.Decreasing {
				below, above = above, below
			}
			return reached(below, above)
		})
	}
	from := firstWhere(func(below, _ bool) bool { return !below })
	to := firstWhere(func(_, above bool) bool { return above })
	if failed {
		return all
	}
	// Both ends are values that miss s. They are moved inwards where the blocks are single values.
	if from > 0 {
		all.low.value = start(from - 1)
		if shift == 0 && from < to {
			all.low.value = start(from)
		}
	}
	if to < blocks {
		all.high.value = start(to)
		if shift == 0 && from < to {
			all.high.value = start(to - 1)
		}
	}
	if all.null {
		all.null = l.ofNull().ranged
	}
	return all
}

func (c chain) preimage(s Span) Span {
	for _, l := range slices.Backward(c) {
		s = l.preimage(s)
	}
	return s
}
