package registry

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// skipNulls binds a function to the values of its Nullable arguments, and keeps the rows
// that have a NULL from it.
func skipNulls(b *aggregate.Binding, s stack) *aggregate.Func {
	if slices.ContainsFunc(b.Args, (*types.Type).IsNull) {
		return nothing(s.def)
	}
	f := bindNested(b, s, aggregate.MapTypes(b.Args, (*types.Type).Bare)...)
	if f == nil {
		return nil
	}
	f = f.Around(func(_ *memory.Account, inner aggregate.States) aggregate.States {
		return &notNull{aggregate.Wrapper{States: inner}}
	})
	orNull := f.Type.OrNull()
	if b.UnderIf || s.def.PlainTuple {
		orNull = f.Type.ScalarOrNull()
	}
	switch {
	case s.def.Nulls == aggregate.DefaultUnlessIf && !b.UnderIf:
	case s.def.Nulls != aggregate.DefaultIfNone && orNull.IsNullable():
		return withPresence(f, orNull, flagBefore)
	case len(b.Args) > 1 && !b.UnderIf, s.def.Nulls == aggregate.DefaultIfNone && s.def.Name() != "count":
		return withFlag(f)
	}
	return f
}

// nothing is what a function comes to when an argument can only be NULL.
func nothing(def *aggregate.Def) *aggregate.Func {
	t := types.Null
	if def.Nulls != aggregate.NullIfNone {
		t = types.UInt64
	}
	return &aggregate.Func{
		Type: t,
		New:  func(*memory.Account) aggregate.States { return constant{vector.Default(t)} },
		Skip: func(r *wire.Reader) { r.Flag() },
	}
}

// constant has one result whatever it is given.
type constant struct{ result vector.Vector }

func (constant) Resize(int)                                       {}
func (constant) Add(*aggregate.Input) error                       { return nil }
func (constant) Merge([]uint32, aggregate.States, []uint32) error { return nil }
func (constant) Bytes() int                                       { return 0 }
func (constant) AppendState(dst []byte, _ uint32) []byte          { return append(dst, 0) }
func (constant) MergeState(r *wire.Reader, _ uint32)              { r.Flag() }

func (s constant) Results(_ *vector.Arena, groups []uint32) (vector.Vector, error) {
	return vector.Repeat(s.result, len(groups)), nil
}

// masked is States that can leave rows out more cheaply than by copying the others.
type masked interface {
	AddWhere(in *aggregate.Input, mask []uint8) error
}

// addWhere adds the rows that are true in a mask.
func addWhere(states aggregate.States, in *aggregate.Input, mask []uint8) error {
	if states, ok := states.(masked); ok {
		return states.AddWhere(in, mask)
	}
	return aggregate.AddAny(states, in.Where(mask))
}

// splitNulls returns a batch's values without Nullable, and the mask of the rows that have no NULL.
func splitNulls(in *aggregate.Input) (*aggregate.Input, []uint8) {
	values, mask := make([]vector.Vector, len(in.Args)), vector.Fill[uint8](in.Arena, 1, in.Rows)
	for i, arg := range in.Args {
		var nulls []uint8
		if values[i], nulls = vector.SplitNulls(in.Arena, arg); nulls != nil {
			simd.AndNot(mask, mask, nulls)
		}
	}
	return in.With(values...), mask
}

// notNull drops the rows that have a NULL.
type notNull struct{ aggregate.Wrapper }

func (s *notNull) Add(in *aggregate.Input) error {
	values, mask := splitNulls(in)
	return addWhere(s.States, values, mask)
}

// withFlag puts a byte that is always 1 before f's stored states.
func withFlag(f *aggregate.Func) *aggregate.Func {
	outer := f.Around(func(_ *memory.Account, inner aggregate.States) aggregate.States {
		return &flagged{aggregate.Wrapper{States: inner}}
	})
	outer.Flagged, outer.Skip = true, flagBefore.skipper(f.Skip)
	return outer
}

type flagged struct{ aggregate.Wrapper }

func (s *flagged) AppendState(dst []byte, group uint32) []byte {
	return s.Wrapper.AppendState(append(dst, 1), group)
}

func (s *flagged) MergeState(r *wire.Reader, group uint32) {
	if r.Flag() {
		s.Wrapper.MergeState(r, group)
	}
}

// A flagPlace is where a stored state says whether it has seen a row.
type flagPlace bool

const (
	flagBefore flagPlace = false // and nothing follows if it has not
	flagAfter  flagPlace = true
)

func (place flagPlace) skipper(inner func(*wire.Reader)) func(*wire.Reader) {
	if inner == nil {
		return nil
	}
	return func(r *wire.Reader) {
		if place == flagAfter || r.Flag() {
			inner(r)
		}
		if place == flagAfter {
			r.Flag()
		}
	}
}

// withPresence makes f give the default of t, its own type or that made Nullable, for groups with no row.
func withPresence(f *aggregate.Func, t *types.Type, place flagPlace) *aggregate.Func {
	outer := f.Around(func(account *memory.Account, inner aggregate.States) aggregate.States {
		return &presence{Wrapper: aggregate.Wrapper{States: inner}, account: account, result: t, place: place}
	})
	outer.Type, outer.Flagged, outer.Skip = t, f.Flagged || place == flagBefore, place.skipper(f.Skip)
	return outer
}

// presence knows which groups have seen a row.
type presence struct {
	aggregate.Wrapper
	account *memory.Account
	seen    []uint8
	result  *types.Type
	place   flagPlace
}

func (s *presence) Bytes() int { return s.States.Bytes() + cap(s.seen) }

func (s *presence) Resize(groups int) {
	s.States.Resize(groups)
	s.seen = memory.Resized(s.account, s.seen, groups)
}

func (s *presence) Add(in *aggregate.Input) error {
	if filter, ok := s.States.(*notNull); ok && s.place == flagBefore {
		values, mask := splitNulls(in)
		s.mark(in, mask)
		return addWhere(filter.States, values, mask)
	}
	s.mark(in, vector.Fill[uint8](in.Arena, 1, in.Rows))
	return s.States.Add(in)
}

func (s *presence) mark(in *aggregate.Input, mask []uint8) {
	seen := s.seen
	if in.Groups == nil && seen[0] == 0 && simd.Count(mask) > 0 {
		seen[0] = 1
	}
	for i, group := range in.Groups {
		seen[group] |= mask[i]
	}
}

func (s *presence) Merge(into []uint32, other aggregate.States, from []uint32) error {
	seen := other.(*presence).seen
	for i, group := range into {
		s.seen[group] |= seen[from[i]]
	}
	return s.Wrapper.Merge(into, other, from)
}

func (s *presence) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	values, err := s.States.Results(a, groups)
	if err != nil {
		return nil, err
	}
	seen := vector.Gather(a, s.seen, groups)
	if s.result.IsNullable() {
		values, nulls := vector.SplitNulls(a, values)
		if nulls != nil {
			simd.AndNot(seen, seen, nulls)
		}
		simd.Not(seen, seen)
		return &vector.Nullable{Nulls: seen, Values: vector.Unwrap(a, values)}, nil
	}
	results, fallback := a.New(s.result), vector.Default(s.result)
	for i := range groups {
		if seen[i] != 0 {
			results.AppendRow(values, i)
		} else {
			results.Append(fallback)
		}
	}
	return results, nil
}

func (s *presence) AppendState(dst []byte, group uint32) []byte {
	switch seen := s.seen[group]; {
	case s.place == flagAfter:
		return append(s.Wrapper.AppendState(dst, group), seen)
	case seen == 0:
		return append(dst, 0)
	}
	return s.Wrapper.AppendState(append(dst, 1), group)
}

func (s *presence) MergeState(r *wire.Reader, group uint32) {
	if s.place == flagBefore && !r.Flag() {
		return
	}
	if s.Wrapper.MergeState(r, group); s.place == flagBefore || r.Flag() {
		s.seen[group] = 1
	}
}
