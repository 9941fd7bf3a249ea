package registry

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

const mostIntervals = 1 << 20

// bindResample binds the combinator that applies a function to each interval of its last argument.
// The last three parameters are the start, the end and the step.
func bindResample(b *aggregate.Binding, inner stack) *aggregate.Func {
	last, own := len(b.Args)-1, len(b.Params)-3
	if !b.RequireParam(own >= 0, "it needs a start, an end and a step") || !b.Require(last >= 0) {
		return nil
	}
	key, word := b.Args[last], types.UInt64
	if !b.Require(key.IsInteger() && key.IsNative() || key.IsEnum() || key.Kind == types.KindInterval ||
		key.Kind == types.KindDate || key.Kind == types.KindDateTime) {
		return nil
	}
	if key.Storage().IsSigned() {
		word = types.Int64
	}
	b.Convert(last, word)
	coding, bounds := aggregate.OrderCodingOf(word), [3]uint64{}
	for i := range bounds {
		t := b.Params[own+i].Type.Bare()
		bounds[i] = aggregate.BitsOf(nil, b.Param(own+i, t.IsInteger() || t.IsDate() || t.Kind == types.KindDateTime, word))[0]
	}
	r := intervals{coding: coding, start: coding.Encode(bounds[0]), step: bounds[2]}
	if end := coding.Encode(bounds[1]); b.RequireParam(int64(r.step) > 0, "the step must be positive") && end > r.start {
		r.span = end - r.start
		r.count = int(min((r.span-1)/r.step, mostIntervals)) + 1
	}
	b.RequireParam(r.count <= mostIntervals, "the range has too many steps")
	shorter := *b
	shorter.Params = b.Params[:own]
	f := bindNested(&shorter, inner, b.Args[:last]...)
	if b.Fail(shorter.Err); f == nil {
		return nil
	}
	resampled := &aggregate.Func{Type: types.Array(f.Type), Version: f.Version, New: func(account *memory.Account) aggregate.States {
		return &resamples{aggregate.Wrapper{States: f.New(account)}, r, account}
	}}
	if f.Skip != nil && r.count > 0 {
		resampled.Skip = func(from *wire.Reader) {
			for i := 0; i < r.count && from.Err() == nil; i++ {
				f.Skip(from)
			}
		}
	}
	return resampled
}

// intervals cuts a range of keys, in their order coding, into steps.
type intervals struct {
	coding            aggregate.OrderCoding
	start, span, step uint64
	count             int
}

// resamples has an inner group for each group and interval, and is stored as their states in turn.
type resamples struct {
	aggregate.Wrapper
	intervals
	account *memory.Account
}

func (s *resamples) Resize(groups int) {
	if groups*s.count > aggregate.Unlimited {
		panic(errs.Limit("an aggregate function has more than %d intervals in all its groups", aggregate.Unlimited))
	}
	s.States.Resize(groups * s.count)
}

func (s *resamples) slots(a *vector.Arena, groups []uint32) []uint32 {
	slots := vector.Alloc[uint32](a, len(groups)*s.count)
	for i := range slots {
		slots[i] = groups[i/s.count]*uint32(s.count) + uint32(i%s.count)
	}
	return slots
}

func (s *resamples) Add(in *aggregate.Input) error {
	last := len(in.Args) - 1
	slots, mask := vector.Alloc[uint32](in.Arena, in.Rows), vector.Zeros[uint8](in.Arena, in.Rows)
	for i, key := range aggregate.BitsOf(in.Arena, in.Args[last]) {
		if offset := s.coding.Encode(key) - s.start; offset < s.span {
			slots[i], mask[i] = in.Group(i)*uint32(s.count)+uint32(offset/s.step), 1
		}
	}
	return aggregate.AddAny(s.States, (&aggregate.Input{Arena: in.Arena, Rows: in.Rows, Args: in.Args[:last], Groups: slots}).Where(mask))
}

func (s *resamples) Merge(into []uint32, other aggregate.States, from []uint32) error {
	a := aggregate.NewScratch(s.account)
	defer a.Close()
	return s.Wrapper.Merge(s.slots(a, into), other, s.slots(a, from))
}

func (s *resamples) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	results, err := s.States.Results(a, s.slots(a, groups))
	return aggregate.EvenArrays(a, results, len(groups), s.count), err
}

func (s *resamples) AppendState(dst []byte, group uint32) []byte {
	for i := range uint32(s.count) {
		dst = s.Wrapper.AppendState(dst, group*uint32(s.count)+i)
	}
	return dst
}

func (s *resamples) MergeState(r *wire.Reader, group uint32) {
	for i := uint32(0); i < uint32(s.count) && r.Err() == nil; i++ {
		s.Wrapper.MergeState(r, group*uint32(s.count)+i)
	}
}
