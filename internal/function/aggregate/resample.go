package aggregate

import (
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

const mostIntervals = 1 << 20

// bindResample binds the combinator that applies a function to each interval of its last argument.
// The last three parameters are the start, the end and the step.
func bindResample(b *binding, inner stack) *Func {
	last, own := len(b.args)-1, len(b.params)-3
	if !b.requireParam(own >= 0, "it needs a start, an end and a step") || !b.require(last >= 0) {
		return nil
	}
	key, word := b.args[last], types.UInt64
	if !b.require(key.IsInteger() && key.IsNative() || key.IsEnum() || key.Kind == types.KindInterval ||
		key.Kind == types.KindDate || key.Kind == types.KindDateTime) {
		return nil
	}
	if key.Storage().IsSigned() {
		word = types.Int64
	}
	b.convert(last, word)
	coding, bounds := orderCodingOf(word), [3]uint64{}
	for i := range bounds {
		t := b.params[own+i].Type.Bare()
		bounds[i] = bitsOf(nil, b.param(own+i, t.IsInteger() || t.IsDate() || t.Kind == types.KindDateTime, word))[0]
	}
	r := intervals{coding: coding, start: coding.encode(bounds[0]), step: bounds[2]}
	if end := coding.encode(bounds[1]); b.requireParam(int64(r.step) > 0, "the step must be positive") && end > r.start {
		r.span = end - r.start
		r.count = int(min((r.span-1)/r.step, mostIntervals)) + 1
	}
	b.requireParam(r.count <= mostIntervals, "the range has too many steps")
	shorter := *b
	shorter.params = b.params[:own]
	f := shorter.nested(inner, b.args[:last]...)
	if b.fail(shorter.err); f == nil {
		return nil
	}
	resampled := &Func{Type: types.Array(f.Type), version: f.version, New: func(account *memory.Account) States {
		return &resamples{wrapper{f.New(account)}, r, account}
	}}
	if f.skip != nil && r.count > 0 {
		resampled.skip = func(from *wire.Reader) {
			for i := 0; i < r.count && from.Err() == nil; i++ {
				f.skip(from)
			}
		}
	}
	return resampled
}

// intervals cuts a range of keys, in their order coding, into steps.
type intervals struct {
	coding            orderCoding
	start, span, step uint64
	count             int
}

// resamples has an inner group for each group and interval, and is stored as their states in turn.
type resamples struct {
	wrapper
	intervals
	account *memory.Account
}

func (s *resamples) Resize(groups int) {
	if groups*s.count > unlimited {
		panic(errs.Limit("an aggregate function has more than %d intervals in all its groups", unlimited))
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

func (s *resamples) Add(in *Input) error {
	last := len(in.Args) - 1
	slots, mask := vector.Alloc[uint32](in.Arena, in.Rows), vector.Zeros[uint8](in.Arena, in.Rows)
	for i, key := range bitsOf(in.Arena, in.Args[last]) {
		if offset := s.coding.encode(key) - s.start; offset < s.span {
			slots[i], mask[i] = in.group(i)*uint32(s.count)+uint32(offset/s.step), 1
		}
	}
	return addAny(s.States, (&Input{Arena: in.Arena, Rows: in.Rows, Args: in.Args[:last], Groups: slots}).where(mask))
}

func (s *resamples) Merge(into []uint32, other States, from []uint32) error {
	a := newScratch(s.account)
	defer a.Close()
	return s.wrapper.Merge(s.slots(a, into), other, s.slots(a, from))
}

func (s *resamples) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	results, err := s.States.Results(a, s.slots(a, groups))
	return evenArrays(a, results, len(groups), s.count), err
}

func (s *resamples) appendState(dst []byte, group uint32) []byte {
	for i := range uint32(s.count) {
		dst = s.wrapper.appendState(dst, group*uint32(s.count)+i)
	}
	return dst
}

func (s *resamples) mergeState(r *wire.Reader, group uint32) {
	for i := uint32(0); i < uint32(s.count) && r.Err() == nil; i++ {
		s.wrapper.mergeState(r, group*uint32(s.count)+i)
	}
}

// evenArrays cuts elements into so many arrays of one size.
func evenArrays(a *vector.Arena, elements vector.Vector, arrays, size int) vector.Vector {
	offsets := vector.Alloc[int](a, arrays+1)
	for i := range offsets {
		offsets[i] = i * size
	}
	return &vector.Array{Offsets: offsets, Elems: elements}
}
