package datetime

import (
	"math"

	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A rule is a function of one date or time.
type rule struct {
	result *types.Type
	as     view
	// f never falls as its argument rises, at least while period stays the same and the
	// zone keeps its offset. Its value is wrapped around to fit the result.
	f func(int64) int64
	// period, if set, numbers the spans after each of which f starts anew. It never falls.
	period func(int64) int64
	// narrow wraps the value at 16 bits, whatever the result's type.
	narrow bool
	// anyZone is set if the result is the same in every zone. For a date that stays one, it need not be.
	anyZone bool
	// fast, if set, gives the same results as f for a DateTime whose zone has had this offset for the margin.
	fast func(offset int64) function.Kernel
}

// ruleDef returns the function of a date or a time, and perhaps a zone, that makeRule describes.
func ruleDef(names, doc string, makeRule func(b *function.Binding, s timeArg) rule) function.Def {
	return function.Def{Names: names, Doc: doc, Arity: function.Arity{1, 2}, Bind: func(b *function.Binding) (*function.Impl, error) {
		s := timeArgOf(b, 0, 1)
		return makeRule(b, s).impl(s), nil
	}}
}

func (r rule) impl(s timeArg) *function.Impl {
	impl := &function.Impl{Type: r.result, Total: true}
	impl.AnyZone = r.anyZone || s.IsDate() && r.as != asInstant && !r.result.IsDateTime()
	impl.Kernel = func(in *function.Input) (vector.Vector, error) {
		values := cast.Int64s(in.Arena, in.Args[0])
		s.see(values, r.as)
		r.apply(in.Arena, values)
		return cast.FromInt64s(in.Arena, values, r.result), nil
	}
	if r.fast != nil && s.IsDateTime() {
		impl.Kernel = r.fastKernel(s, impl.Kernel)
	}
	impl.Monotonic = func(low, high vector.Vector) function.Direction {
		if first, last := cast.Bounds(s.Type, low, high); r.rises(s, first, last) {
			return function.Increasing
		}
		return function.NotMonotonic
	}
	return impl
}

// apply works out each value of a narrow range once, or else each run of equal ones, since tables tend to be sorted by time.
func (r rule) apply(a *vector.Arena, values []int64) {
	if len(values) == 0 {
		return
	}
	mask := int64(-1)
	if r.narrow {
		mask = math.MaxUint16
	}
	if least, greatest := simd.MinMax(values); uint64(greatest-least) < uint64(len(values)/8) {
		results := vector.Alloc[int64](a, int(greatest-least)+1)
		for i := range results {
			results[i] = r.f(least+int64(i)) & mask
		}
		for i, x := range values {
			values[i] = results[x-least]
		}
		return
	}
	var last, result int64
	for i, x := range values {
		if x != last || i == 0 {
			last, result = x, r.f(x)&mask
		}
		values[i] = result
	}
}

// rises reports whether the result never falls between two stored values.
func (r rule) rises(s timeArg, first, last int64) bool {
	least, most := cast.Bounds(r.result, nil, nil)
	if r.narrow {
		most = math.MaxUint16
	}
	from, to := s.seeOne(first, r.as), s.seeOne(last, r.as)
	if r.f(from) < least || r.f(to) > most || r.period != nil && r.period(from) != r.period(to) {
		return false
	}
	if s.IsDate() || r.as == asStored {
		return true
	}
	whole := timeArg{Type: types.DateTime, zone: s.zone}
	neverFalls := func(f func(int64) int64) bool {
		return f == nil || s.zone.NeverFalls(s.seconds(first), s.seconds(last), func(at int64) int64 { return f(whole.seeOne(at, r.as)) })
	}
	return neverFalls(r.f) && neverFalls(r.period)
}

// within returns the rule with its values kept in a range.
func (r rule) within(least, most int64) rule {
	f := r.f
	r.f = func(x int64) int64 { return min(max(f(x), least), most) }
	return r
}
