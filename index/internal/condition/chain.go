package condition

import (
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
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
		image = image.Hull(l.ofNull())
	}
	if s.nan {
		image = image.Hull(l.ofNaN())
	}
	return image
}

// direction is asked only about values that are not NULL, which a replacement for NULL leaves alone.
func (l *link) direction(low, high vector.Vector) function.Direction {
	if name := l.Func.Name; (name == "ifNull" || name == "coalesce") && l.Args[0] == l.inner &&
		(sameValues(l.Type(), l.inner.Type()) || l.Type().Bare().IsInteger()) {
		return function.Increasing
	}
	return l.Func.Monotonic(low, high)
}

func (l *link) imageOfRange(s *Span) Span {
	if s.point() {
		return l.resultOf(s.low.single())
	}
	ends := [2]vector.Vector{s.low.single(), s.high.single()}
	direction := l.direction(ends[0], ends[1])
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
		if !result.allEqual() {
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

// Holds reports whether the span is sure to hold e's value wherever some columns lie in a box.
func (s *Span) Holds(e expr.Expr, columns []expr.Expr, box Box) bool {
	for i, column := range columns {
		if links, ok := chainOver(column, e); ok {
			image := links.image(box[i])
			return s.covers(&image)
		}
	}
	return false
}

// monotonic reports whether each link is so for all values.
func (c chain) monotonic() bool {
	return !slices.ContainsFunc(c, func(l *link) bool { return l.direction(nil, nil) == function.NotMonotonic })
}

// preimage returns a span that holds every value of a domain for which the chain's result is in s.
func (c chain) preimage(s, domain Span) Span {
	if len(c) == 0 {
		return domain.common(s)
	}
	return c[0].preimage(c[1:].preimage(s, c[0].image(domain)), domain)
}

// mostBlocks keeps the number of places that a bisection tries within an int.
const mostBlocks = math.MaxInt / 2

// preimage bisects, so it is of use only for a monotonic function of integers.
func (l *link) preimage(s, domain Span) Span {
	t := l.inner.Type()
	first, last, ok := words(t)
	if !ok || !s.ranged || s.nan || s.null || s.unlimited() || !domain.ranged {
		return domain
	}
	direction := l.direction(domain.low.single(), domain.high.single())
	if direction == function.NotMonotonic {
		return domain
	}
	if word, ok := domain.low.word(); ok {
		first = word
	}
	if word, ok := domain.high.word(); ok {
		last = word
	}
	shift := 0
	for (last-first)>>shift >= mostBlocks {
		shift++
	}
	blocks, failed := int((last-first)>>shift)+1, false
	start := func(block int) value { return valueOfWord(t, first+uint64(block)<<shift) }
	// sides says whether a block's first value comes before those that reach s, or after them.
	sides := func(block int) (before, after bool) {
		result := l.resultOf(start(block).of)
		if failed = failed || !result.allEqual(); failed {
			return false, true
		}
		below, above := nothingBetween(s.low, result.high), nothingBetween(result.low, s.high)
		if direction == function.Decreasing {
			return above, below
		}
		return below, above
	}
	from := sort.Search(blocks, func(block int) bool { before, _ := sides(block); return !before })
	to := sort.Search(blocks, func(block int) bool { _, after := sides(block); return after })
	if failed {
		return domain
	}
	// The blocks just outside miss s, and so do all their values if they have but one.
	inwards := 0
	if shift == 0 && from < to {
		inwards = 1
	}
	if from > 0 {
		domain.low = bound{value: start(from - 1 + inwards)}
	}
	if to < blocks {
		domain.high = bound{value: start(to - inwards)}
	}
	domain.null = domain.null && l.ofNull().ranged
	return domain
}
