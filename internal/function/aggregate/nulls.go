package aggregate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// skipNulls binds a function to the values of its Nullable arguments, and keeps the rows
// that have a NULL from it.
func skipNulls(b *binding, s stack) *Func {
	if slices.ContainsFunc(b.args, (*types.Type).IsNull) {
		return nothing(s.def)
	}
	f := b.nested(s, mapTypes(b.args, (*types.Type).Bare)...)
	if f == nil {
		return nil
	}
	f = f.around(func(_ *memory.Account, inner States) States { return &notNull{wrapper{inner}} })
	orNull := f.Type.OrNull()
	if b.underIf || s.def.plainTuple {
		orNull = f.Type.ScalarOrNull()
	}
	switch {
	case s.def.nulls == defaultUnlessIf && !b.underIf:
	case s.def.nulls != defaultIfNone && orNull.IsNullable():
		return withPresence(f, orNull, flagBefore)
	case len(b.args) > 1 && !b.underIf, s.def.nulls == defaultIfNone && s.def.Name() != "count":
		return withFlag(f)
	}
	return f
}

// nothing is what a function comes to when an argument can only be NULL.
func nothing(def *Def) *Func {
	t := types.Null
	if def.nulls != nullIfNone {
		t = types.UInt64
	}
	return &Func{
		Type: t,
		New:  func(*memory.Account) States { return constant{vector.Default(t)} },
		skip: func(r *wire.Reader) { r.Flag() },
	}
}

// constant has one result whatever it is given.
type constant struct{ result vector.Vector }

func (constant) Resize(int)                              {}
func (constant) Add(*Input) error                        { return nil }
func (constant) Merge([]uint32, States, []uint32) error  { return nil }
func (constant) Bytes() int                              { return 0 }
func (constant) appendState(dst []byte, _ uint32) []byte { return append(dst, 0) }
func (constant) mergeState(r *wire.Reader, _ uint32)     { r.Flag() }

func (s constant) Results(_ *vector.Arena, groups []uint32) (vector.Vector, error) {
	return vector.Repeat(s.result, len(groups)), nil
}

// masked is States that can leave rows out more cheaply than by copying the others.
type masked interface {
	addWhere(in *Input, mask []uint8) error
}

// addWhere adds the rows that are true in a mask.
func addWhere(states States, in *Input, mask []uint8) error {
	if states, ok := states.(masked); ok {
		return states.addWhere(in, mask)
	}
	return addAny(states, in.where(mask))
}

// splitNulls returns a batch's values without Nullable, and the mask of the rows that have no NULL.
func splitNulls(in *Input) (*Input, []uint8) {
	values, mask := make([]vector.Vector, len(in.Args)), vector.Fill[uint8](in.Arena, 1, in.Rows)
	for i, arg := range in.Args {
		var nulls []uint8
		if values[i], nulls = vector.SplitNulls(in.Arena, arg); nulls != nil {
			simd.AndNot(mask, mask, nulls)
		}
	}
	return in.with(values...), mask
}

// notNull drops the rows that have a NULL.
type notNull struct{ wrapper }

func (s *notNull) Add(in *Input) error {
	values, mask := splitNulls(in)
	return addWhere(s.States, values, mask)
}

// withFlag puts a byte that is always 1 before f's stored states.
func withFlag(f *Func) *Func {
	outer := f.around(func(_ *memory.Account, inner States) States { return &flagged{wrapper{inner}} })
	outer.flagged, outer.skip = true, flagBefore.skipper(f.skip)
	return outer
}

type flagged struct{ wrapper }

func (s *flagged) appendState(dst []byte, group uint32) []byte {
	return s.wrapper.appendState(append(dst, 1), group)
}

func (s *flagged) mergeState(r *wire.Reader, group uint32) {
	if r.Flag() {
		s.wrapper.mergeState(r, group)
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
func withPresence(f *Func, t *types.Type, place flagPlace) *Func {
	outer := f.around(func(account *memory.Account, inner States) States {
		return &presence{wrapper: wrapper{inner}, account: account, result: t, place: place}
	})
	outer.Type, outer.flagged, outer.skip = t, f.flagged || place == flagBefore, place.skipper(f.skip)
	return outer
}

// presence knows which groups have seen a row.
type presence struct {
	wrapper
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

func (s *presence) Add(in *Input) error {
	if filter, ok := s.States.(*notNull); ok && s.place == flagBefore {
		values, mask := splitNulls(in)
		s.mark(in, mask)
		return addWhere(filter.States, values, mask)
	}
	s.mark(in, vector.Fill[uint8](in.Arena, 1, in.Rows))
	return s.States.Add(in)
}

func (s *presence) mark(in *Input, mask []uint8) {
	seen := s.seen
	if in.Groups == nil && seen[0] == 0 && simd.Count(mask) > 0 {
		seen[0] = 1
	}
	for i, group := range in.Groups {
		seen[group] |= mask[i]
	}
}

func (s *presence) Merge(into []uint32, other States, from []uint32) error {
	seen := other.(*presence).seen
	for i, group := range into {
		s.seen[group] |= seen[from[i]]
	}
	return s.wrapper.Merge(into, other, from)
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

func (s *presence) appendState(dst []byte, group uint32) []byte {
	switch seen := s.seen[group]; {
	case s.place == flagAfter:
		return append(s.wrapper.appendState(dst, group), seen)
	case seen == 0:
		return append(dst, 0)
	}
	return s.wrapper.appendState(append(dst, 1), group)
}

func (s *presence) mergeState(r *wire.Reader, group uint32) {
	if s.place == flagBefore && !r.Flag() {
		return
	}
	if s.wrapper.mergeState(r, group); s.place == flagBefore || r.Flag() {
		s.seen[group] = 1
	}
}
