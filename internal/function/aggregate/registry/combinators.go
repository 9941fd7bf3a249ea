package registry

import (
	"errors"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/collect"
	"github.com/mergetree/mergetree/internal/function/aggregate/distinct"
	"github.com/mergetree/mergetree/internal/function/aggregate/extremes"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A combinator is a suffix that makes one aggregate function from another.
type combinator struct {
	suffix string
	// passesNulls leaves Nullable arguments to the function inside.
	passesNulls bool
	bind        func(b *aggregate.Binding, inner stack) *aggregate.Func
}

// combinators yields each of them before any whose suffix ends its own.
func combinators(yield func(combinator) bool) {
	for _, c := range []combinator{
		{"If", true, bindIf},
		{"SimpleState", true, bindSimpleState},
		{"State", true, bindState},
		{"Merge", true, bindMerge},
		{"Array", false, bindArray},
		{"ForEach", false, bindForEach},
		{"Map", false, bindMap},
		{"Resample", false, bindResample},
		{"Tuple", false, bindTuple},
		{"Distinct", false, bindDistinct},
		{"OrNull", false, bindOrNull},
		{"OrDefault", false, bindOrDefault},
		{"ArgMin", false, atExtremeOf(extremes.Least)},
		{"ArgMax", false, atExtremeOf(extremes.Greatest)},
	} {
		if !yield(c) {
			return
		}
	}
}

// Combinators returns the suffixes.
func Combinators() (suffixes []string) {
	for c := range combinators {
		suffixes = append(suffixes, c.suffix)
	}
	return suffixes
}

// combinatorEnding returns the combinator that a name ends with, or nil.
func combinatorEnding(name string) *combinator {
	for c := range combinators {
		if strings.HasSuffix(name, c.suffix) {
			return &combinator{c.suffix, c.passesNulls, c.bind}
		}
	}
	return nil
}

func bindIf(b *aggregate.Binding, inner stack) *aggregate.Func {
	last := len(b.Args) - 1
	if !b.Require(last >= 0 && (aggregate.IsByte(b.Args[last].Bare()) || b.Args[last].IsNull())) {
		return nil
	}
	b.UnderIf = true
	f := bindNested(b, inner, b.Args[:last]...)
	if f == nil {
		return nil
	}
	if inner.def.Nulls == aggregate.DefaultIfNone && !f.Flagged && slices.ContainsFunc(b.Args, (*types.Type).IsNullable) {
		f = withFlag(f)
	}
	return f.Around(func(_ *memory.Account, inner aggregate.States) aggregate.States {
		return &conditional{aggregate.Wrapper{States: inner}}
	})
}

// conditional keeps the rows whose last argument is true.
type conditional struct{ aggregate.Wrapper }

func (s *conditional) Add(in *aggregate.Input) error {
	last := len(in.Args) - 1
	return addWhere(s.States, in.With(in.Args[:last]...), vector.Mask(in.Arena, in.Args[last]))
}

func bindArray(b *aggregate.Binding, inner stack) *aggregate.Func {
	if !b.Require(len(b.Args) > 0 && aggregate.AllArrays(b.Args)) {
		return nil
	}
	f := bindNested(b, inner, aggregate.MapTypes(b.Args, (*types.Type).Elem)...)
	if f == nil {
		return nil
	}
	return f.Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		elements, _, err := in.ArrayElements()
		return elements, err
	})
}

func bindOrNull(b *aggregate.Binding, inner stack) *aggregate.Func {
	return bindOrElse(b, inner, "OrNull", (*types.Type).OrNull)
}

func bindOrDefault(b *aggregate.Binding, inner stack) *aggregate.Func {
	return bindOrElse(b, inner, "OrDefault", func(t *types.Type) *types.Type { return t })
}

// bindOrElse binds a combinator that gives the default of a type for groups with no row.
func bindOrElse(b *aggregate.Binding, inner stack, suffix string, result func(*types.Type) *types.Type) *aggregate.Func {
	if outer, rest := inner.outer(); outer != nil && outer.suffix == "If" {
		// Rows that fail the condition do not count, so it goes first.
		return bindNested(b, stack{inner.def, append(slices.Clip(rest.combinators), combinatorEnding(suffix), outer)}, b.Args...)
	}
	f := bindNested(b, inner, b.Args...)
	if f == nil {
		return nil
	}
	return withPresence(f, result(f.Type), flagAfter)
}

func bindDistinct(b *aggregate.Binding, inner stack) *aggregate.Func {
	if !b.Require(len(b.Args) > 0) {
		return nil
	}
	if inner.name() == "count" && !b.Stored {
		return distinct.BindUniqExact(b)
	}
	f := bindNested(b, inner, b.Args...)
	if f == nil {
		return nil
	}
	f = &aggregate.Func{Type: f.Type, New: f.Around(func(account *memory.Account, inner aggregate.States) aggregate.States {
		return &deduplicated{inner, aggregate.NewKeyed(account, b.Args)}
	}).New}
	switch row := types.Tuple(b.Args...); {
	case len(b.Args) == 1:
		return b.StoredAsItems(f, true)
	case wire.IsPackable(row):
		return b.StoredAs(f, distinctRowsForm(row))
	}
	return f
}

// distinctRowsForm stores a list of tuples of the arguments.
func distinctRowsForm(row *types.Type) aggregate.RowForm {
	item := wire.Packed(row)
	return aggregate.RowForm{
		Types: row.Elems, Read: aggregate.ReadEntries(item), Skip: item.SkipList,
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			seen := states.(*deduplicated).seen
			_, items := seen.Items(nil, []uint32{group})
			return item.AppendList(dst, &vector.Tuple{Fields: seen.Keys(nil, items), Rows: len(items)})
		},
	}
}

// deduplicated passes on only the rows that are new to their group.
type deduplicated struct {
	aggregate.States
	seen *aggregate.Keyed
}

func (s *deduplicated) Bytes() int { return s.States.Bytes() + s.seen.Bytes() }

func (s *deduplicated) Resize(groups int) {
	s.States.Resize(groups)
	s.seen.Resize(groups)
}

func (s *deduplicated) Add(in *aggregate.Input) error {
	_, fresh := s.seen.Insert(in)
	return aggregate.AddAny(s.States, in.Take(fresh))
}

func (s *deduplicated) Merge(into []uint32, other aggregate.States, from []uint32) error {
	return other.(*deduplicated).seen.Move(s.seen.Account, into, from, func(rows *aggregate.Input, _ []uint32) error { return s.Add(rows) })
}

func (s *deduplicated) Lists(a *vector.Arena, groups []uint32) *vector.Array {
	return s.seen.Lists(a, groups)
}

// bindAtExtreme binds the combinator that keeps the rows whose last argument is best.
func bindAtExtreme(s extremes.Side, b *aggregate.Binding, inner stack) *aggregate.Func {
	last := len(b.Args) - 1
	if !b.Require(last >= 0 && aggregate.IsOrdered(b.Args[last])) {
		return nil
	}
	f, key := bindNested(b, inner, b.Args[:last]...), b.Args[last]
	if f == nil {
		return nil
	}
	form := wire.OptionalOf(key)
	return &aggregate.Func{
		Type: f.Type, Version: f.Version,
		Skip: aggregate.SkipBoth(f.Skip, func(r *wire.Reader) { form.Read(r, nil) }),
		New: func(account *memory.Account) aggregate.States {
			states := &atExtreme{
				account: account, of: f, inner: f.New(account), spare: f.New(account),
				keys: s.NewExtremes(account, key), keyForm: form, read: vector.New(key),
			}
			states.Resize(0)
			return states
		},
	}
}

// atExtreme gives a group a fresh slot of the inner states whenever its key improves.
// It is stored as the inner state and then the key.
type atExtreme struct {
	account *memory.Account
	of      *aggregate.Func
	inner   aggregate.States
	spare   aggregate.States // empty, except during dropStale
	slots   []uint32         // of each group; slot 0 stays empty
	used    int
	keys    extremes.States
	keyForm wire.Optional
	read    vector.Builder // the key of the stored state in hand
}

func (s *atExtreme) Bytes() int {
	return s.inner.Bytes() + s.spare.Bytes() + s.keys.Bytes() + 4*cap(s.slots)
}

func (s *atExtreme) Resize(groups int) {
	s.keys.Resize(groups)
	if s.slots = memory.Resized(s.account, s.slots, groups); groups == 0 {
		s.inner.Resize(0)
		s.inner.Resize(1)
		s.used = 1
	}
}

// keepBest takes a batch of keys. It returns the rows that equal their group's best, and their slots.
func (s *atExtreme) keepBest(in *aggregate.Input) (rows, slots []uint32) {
	base := uint32(s.used)
	for _, row := range s.keys.Improve(in) {
		if slot := &s.slots[in.Group(int(row))]; *slot < base {
			*slot = uint32(s.used)
			s.used++
		}
	}
	s.inner.Resize(s.used)
	best := s.keys.Get(in.Arena, in.EachGroup())
	rows, slots = vector.Alloc[uint32](in.Arena, in.Rows)[:0], vector.Alloc[uint32](in.Arena, in.Rows)[:0]
	for i := range in.Rows {
		if vector.Compare(in.Args[0], i, best, i, vector.NullsHigh) == 0 {
			rows, slots = append(rows, uint32(i)), append(slots, s.slots[in.Group(i)])
		}
	}
	return rows, slots
}

// dropStale moves the slots in use to the spare states, once they are the lesser part.
func (s *atExtreme) dropStale() error {
	if s.used < 2*len(s.slots)+collect.LeastPruned {
		return nil
	}
	stale, from := s.inner, slices.DeleteFunc(slices.Clone(s.slots), func(slot uint32) bool { return slot == 0 })
	s.inner, s.spare, s.used = s.spare, stale, 1
	defer stale.Resize(0)
	for group, slot := range s.slots {
		if slot != 0 {
			s.slots[group] = uint32(s.used)
			s.used++
		}
	}
	s.inner.Resize(s.used)
	return s.inner.Merge(vector.Sequence(nil, s.used)[1:], stale, from)
}

func (s *atExtreme) Add(in *aggregate.Input) error {
	last := len(in.Args) - 1
	rows, slots := s.keepBest(in.With(in.Args[last]))
	best := in.With(in.Args[:last]...).Take(rows)
	best.Groups = slots
	return errors.Join(aggregate.AddAny(s.inner, best), s.dropStale())
}

func (s *atExtreme) Merge(into []uint32, other aggregate.States, from []uint32) error {
	o := other.(*atExtreme)
	theirs := vector.Gather(nil, o.slots, from)
	in := &aggregate.Input{Rows: len(into), Args: []vector.Vector{o.keys.Get(nil, from), vector.Of(theirs...)}, Groups: into}
	in = in.Where(vector.Mask(nil, in.Args[1]))
	rows, slots := s.keepBest(in)
	return s.inner.Merge(slots, o.inner, vector.Values[uint32](nil, in.Args[1].Take(nil, rows)))
}

func (s *atExtreme) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return s.inner.Results(a, vector.Gather(a, s.slots, groups))
}

func (s *atExtreme) AppendState(dst []byte, group uint32) []byte {
	dst = s.inner.(aggregate.Storable).AppendState(dst, s.slots[group])
	return s.keyForm.Append(dst, s.keys.Get(nil, []uint32{group}), s.keys.Has(group))
}

func (s *atExtreme) MergeState(r *wire.Reader, group uint32) {
	inner := *r
	s.of.Skip(r)
	s.read.Reset()
	if s.keyForm.Read(r, s.read); r.Err() != nil || s.read.Len() == 0 {
		return
	}
	if _, slots := s.keepBest(&aggregate.Input{Rows: 1, Args: []vector.Vector{s.read}, Groups: []uint32{group}}); len(slots) > 0 {
		s.inner.(aggregate.Storable).MergeState(&inner, slots[0])
		r.Fail(inner.Err())
	}
}

func (s *atExtreme) Flush(a *vector.Arena) error {
	return errors.Join(aggregate.Flush(a, s.inner), s.dropStale())
}

func atExtremeOf(side extremes.Side) func(*aggregate.Binding, stack) *aggregate.Func {
	return func(b *aggregate.Binding, inner stack) *aggregate.Func { return bindAtExtreme(side, b, inner) }
}
