package sequence

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/bitwise"
	"github.com/mergetree/mergetree/internal/function/aggregate/collect"
)

const mostEvents = 32

// Defs returns the package's functions.
func Defs() []aggregate.Def {
	return []aggregate.Def{
		{
			Names: "intervalLengthSum", Args: aggregate.Two, Nulls: aggregate.DefaultUnlessIf, Bind: bindIntervalLength,
			Doc: "Returns the length of the union of intervals.",
		},
		{
			Names: "windowFunnel", Args: aggregate.Arity{2, 1 + mostEvents}, Params: aggregate.Several, Bind: bindFunnel,
			Doc: "Returns how many conditions came true in order within a span of time.",
		},
		{
			Names: "sequenceMatch", Args: aggregate.Arity{3, 1 + mostEvents}, Params: aggregate.One, Bind: bindSequence,
			Doc: "Tells whether the events, in order of time, match a pattern.",
		},
		{
			Names: "sequenceCount", Args: aggregate.Arity{3, 1 + mostEvents}, Params: aggregate.One, Bind: bindSequence,
			Doc: "Counts the matches of a pattern among the events, in order of time.",
		},
		{
			Names: "retention", Args: aggregate.Arity{2, mostEvents}, Bind: bindRetention,
			Doc: "Tells for each condition whether both it and the first were ever true.",
		},
	}
}

func bindIntervalLength(b *aggregate.Binding) *aggregate.Func {
	t := b.Args[0]
	if !b.Require(t.Kind == b.Args[1].Kind && (t.IsNative() || t.Kind == types.KindDate || t.Kind == types.KindDateTime)) {
		return nil
	}
	result, point, finish := types.UInt64, types.UInt64, coveredLengths[uint64, uint64]
	switch {
	case t.Kind == types.KindFloat32:
		result, point, finish = types.Float64, t, coveredLengths[float32, float64]
	case t.IsFloat():
		result, point, finish = types.Float64, types.Float64, coveredLengths[float64, float64]
	case t.IsSigned():
		point, finish = types.Int64, coveredLengths[int64, uint64]
	}
	b.Convert(0, point)
	b.Convert(1, point)
	f := collect.ListRule{Item: types.Tuple(point, point), Limit: aggregate.Unlimited, Finish: finish}.Returning(result)
	if !b.Stored {
		return f
	}
	return b.StoredAs(f, intervalForm(t, point, b.Conversion(t.Storage(), point), b.Conversion(point, t.Storage())))
}

func coveredLengths[T, R vector.Native](a *vector.Arena, lists *vector.Array) vector.Vector {
	ends := lists.Elems.(*vector.Tuple).Fields
	starts := append(vector.Alloc[T](a, ends[0].Len())[:0], vector.Values[T](a, ends[0])...)
	stops := append(vector.Alloc[T](a, ends[1].Len())[:0], vector.Values[T](a, ends[1])...)
	for i := range starts {
		starts[i], stops[i] = min(starts[i], stops[i]), max(starts[i], stops[i])
	}
	lengths := vector.Zeros[R](a, lists.Len())
	for i, rows := range aggregate.Spans(lists.Offsets, vector.Sequence(a, len(starts))) {
		slices.SortFunc(rows, func(x, y uint32) int { return cmp.Compare(starts[x], starts[y]) })
		for k := 0; k < len(rows); {
			start, stop := starts[rows[k]], stops[rows[k]]
			for k++; k < len(rows) && starts[rows[k]] <= stop; k++ {
				stop = max(stop, stops[rows[k]])
			}
			lengths[i] += R(stop - start)
		}
	}
	return vector.Of(lengths...)
}

// eventBits returns for each row a bit for each condition that is true.
func eventBits(in *aggregate.Input, conditions []vector.Vector) vector.Vector {
	events := vector.Zeros[uint32](in.Arena, in.Rows)
	for k, condition := range conditions {
		for i, truth := range vector.Mask(in.Arena, condition) {
			events[i] |= uint32(min(truth, 1)) << k
		}
	}
	return vector.Of(events...)
}

func bindRetention(b *aggregate.Binding) *aggregate.Func {
	b.RequireConditions(b.Args)
	n := len(b.Args)
	f := bitwise.Or.Bind(&aggregate.Binding{Args: []*types.Type{types.UInt32}}).Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		return in.With(eventBits(in, in.Args)), nil
	})
	return aggregate.InArrays(f.Finishing(types.UInt8, func(a *vector.Arena, events vector.Vector) vector.Vector {
		flags := vector.Alloc[uint8](a, n*events.Len())
		for i := range flags {
			seen := vector.At[uint32](events, i/n)
			flags[i] = uint8(seen & (seen >> (i % n)) & 1)
		}
		return vector.Of(flags...)
	}), n)
}

// A funnel is a chain of steps that must all follow the first within a span of time.
type funnel struct {
	steps int
	span  uint64
	// What ends the search: a step that repeats, or a row that is not the next step.
	strictDeduplication, strictOrder bool
	reentry                          bool // a step that comes too early is passed over
	increasing                       bool // each step must be later than the one before
}

// requireEvents checks for a time, which it has made UInt64, and then conditions.
func requireEvents(b *aggregate.Binding) {
	t := b.Args[0]
	b.Require(t.IsUnsigned() && t.IsNative() || t.Kind == types.KindDate || t.Kind == types.KindDateTime)
	b.RequireConditions(b.Args[1:])
	b.Convert(0, types.UInt64)
}

func bindFunnel(b *aggregate.Binding) *aggregate.Func {
	requireEvents(b)
	f := funnel{steps: len(b.Args) - 1, span: vector.At[uint64](b.Param(0, b.Params[0].Type.IsUnsigned(), types.UInt64), 0)}
	for i := 1; i < len(b.Params); i++ {
		switch mode := b.StringParam(i); mode {
		case "strict_deduplication":
			f.strictDeduplication = true
		case "strict_order":
			f.strictOrder = true
		case "strict_increase":
			f.increasing = true
		case "allow_reentry":
			f.reentry = true
		default:
			b.Fail(errs.Unsupported("the mode %q", mode))
		}
	}
	b.RequireParam(f.strictOrder || !f.reentry, "allow_reentry needs strict_order")
	rule := collect.ListRule{Item: types.Tuple(types.UInt64, types.UInt32), Limit: aggregate.Unlimited, Finish: f.levels}
	return b.StoredAs(rule.Returning(types.UInt8), funnelForm(b.Args[0].Width())).Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		if in = in.With(in.Args[0], eventBits(in, in.Args[1:])); f.strictOrder {
			return in, nil
		}
		return in.Where(vector.Mask(in.Arena, in.Args[1])), nil
	})
}

// An event is a step, counted from 1, at a time. Step 0 is a row that is no step.
type event struct {
	time uint64
	step int
}

func (f funnel) levels(a *vector.Arena, lists *vector.Array) vector.Vector {
	fields := lists.Elems.(*vector.Tuple).Fields
	levels, times := vector.Alloc[uint8](a, lists.Len()), vector.Values[uint64](a, fields[0])
	var events []event
	account := a.Account()
	for i, rows := range aggregate.Spans(lists.Offsets, vector.Values[uint32](a, fields[1])) {
		events = events[:0]
		for k, steps := range rows {
			time := times[lists.Offsets[i]+k]
			if events = memory.Grow(account, events, 1+bits.OnesCount32(steps)); steps == 0 {
				events = append(events, event{time, 0})
			}
			for ; steps != 0; steps &= steps - 1 {
				events = append(events, event{time, bits.TrailingZeros32(steps) + 1})
			}
		}
		slices.SortFunc(events, compareEvents)
		levels[i] = uint8(f.level(events))
	}
	return vector.Of(levels...)
}

// level returns the length of the longest chain among sorted events.
func (f funnel) level(events []event) (level int) {
	var chains [1 + mostEvents]struct{ began, ended uint64 } // the latest to reach each step
	for _, e := range events {
		switch {
		case e.step == 1:
			chains[1].began, chains[1].ended, level = e.time, e.time, max(level, 1)
		case level == 0:
		case f.strictDeduplication && e.step > 1 && e.step <= level, f.strictOrder && (e.step == 0 || e.step > level+1 && !f.reentry):
			return level
		case e.step <= level+1:
			if before := chains[e.step-1]; e.time-before.began <= f.span && (!f.increasing || before.ended < e.time) {
				chains[e.step].began, chains[e.step].ended, level = before.began, e.time, max(level, e.step)
			}
		}
		if level == f.steps {
			break
		}
	}
	return level
}

func bindSequence(b *aggregate.Binding) *aggregate.Func {
	requireEvents(b)
	pattern, err := Parse(b.StringParam(0), len(b.Args)-1)
	b.Fail(err)
	counting, result := b.Name == "sequenceCount", types.UInt8
	if counting {
		result = types.UInt64
	}
	finish := func(a *vector.Arena, lists *vector.Array) vector.Vector {
		fields := lists.Elems.(*vector.Tuple).Fields
		allTimes, allConditions := vector.Values[uint64](a, fields[0]), vector.Values[uint32](a, fields[1])
		results := vector.Zeros[uint64](a, lists.Len())
		for i, rows := range aggregate.Spans(lists.Offsets, vector.Sequence(a, len(allTimes))) {
			slices.SortFunc(rows, func(x, y uint32) int { return cmp.Or(cmp.Compare(allTimes[x], allTimes[y]), cmp.Compare(x, y)) })
			if times, conditions := vector.Gather(a, allTimes, rows), vector.Gather(a, allConditions, rows); counting {
				results[i] = pattern.Count(times, conditions, aggregate.Unlimited)
			} else if pattern.Matches(times, conditions) {
				results[i] = 1
			}
		}
		return aggregate.FromBits(a, result, results)
	}
	rule := collect.ListRule{Item: types.Tuple(types.UInt64, types.UInt32), Limit: aggregate.Unlimited, Finish: finish}
	return b.StoredAs(rule.Returning(result), sequenceForm(b.Args[0].Width())).Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		in = in.With(in.Args[0], eventBits(in, in.Args[1:]))
		return in.Where(vector.Mask(in.Arena, in.Args[1])), nil
	})
}
