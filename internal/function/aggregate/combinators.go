package aggregate

import (
	"errors"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A combinator is a suffix that makes one aggregate function from another.
type combinator struct {
	suffix string
	// passesNulls leaves Nullable arguments to the function inside.
	passesNulls bool
	bind        func(b *binding, inner stack) *Func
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
		{"ArgMin", false, least.bindAtExtreme},
		{"ArgMax", false, greatest.bindAtExtreme},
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

func bindIf(b *binding, inner stack) *Func {
	last := len(b.args) - 1
	if !b.require(last >= 0 && (isByte(b.args[last].Bare()) || b.args[last].IsNull())) {
		return nil
	}
	b.underIf = true
	f := b.nested(inner, b.args[:last]...)
	if f == nil {
		return nil
	}
	if inner.def.nulls == defaultIfNone && !f.flagged && slices.ContainsFunc(b.args, (*types.Type).IsNullable) {
		f = withFlag(f)
	}
	return f.around(func(_ *memory.Account, inner States) States { return &conditional{wrapper{inner}} })
}

func isByte(t *types.Type) bool { return t.Kind == types.KindUInt8 || t.Kind == types.KindBool }

// conditional keeps the rows whose last argument is true.
type conditional struct{ wrapper }

func (s *conditional) Add(in *Input) error {
	last := len(in.Args) - 1
	return addWhere(s.States, in.with(in.Args[:last]...), vector.Mask(in.Arena, in.Args[last]))
}

func bindArray(b *binding, inner stack) *Func {
	if !b.require(len(b.args) > 0 && allArrays(b.args)) {
		return nil
	}
	f := b.nested(inner, mapTypes(b.args, (*types.Type).Elem)...)
	if f == nil {
		return nil
	}
	return f.preparing(func(in *Input) (*Input, error) {
		elements, _, err := in.arrayElements()
		return elements, err
	})
}

func bindOrNull(b *binding, inner stack) *Func {
	return b.orElse(inner, "OrNull", (*types.Type).OrNull)
}

func bindOrDefault(b *binding, inner stack) *Func {
	return b.orElse(inner, "OrDefault", func(t *types.Type) *types.Type { return t })
}

// orElse binds a combinator that gives the default of a type for groups with no row.
func (b *binding) orElse(inner stack, suffix string, result func(*types.Type) *types.Type) *Func {
	if outer, rest := inner.outer(); outer != nil && outer.suffix == "If" {
		// Rows that fail the condition do not count, so it goes first.
		return b.nested(stack{inner.def, append(slices.Clip(rest.combinators), combinatorEnding(suffix), outer)}, b.args...)
	}
	f := b.nested(inner, b.args...)
	if f == nil {
		return nil
	}
	return withPresence(f, result(f.Type), flagAfter)
}

func bindDistinct(b *binding, inner stack) *Func {
	if !b.require(len(b.args) > 0) {
		return nil
	}
	if inner.name() == "count" && !b.stored {
		return bindUniqExact(b)
	}
	f := b.nested(inner, b.args...)
	if f == nil {
		return nil
	}
	f = &Func{Type: f.Type, New: f.around(func(account *memory.Account, inner States) States {
		return &distinct{inner, newKeyed(account, b.args)}
	}).New}
	switch row := types.Tuple(b.args...); {
	case len(b.args) == 1:
		return b.storedAsItems(f, true)
	case wire.IsPackable(row):
		return b.storedAs(f, distinctRowsForm(row))
	}
	return f
}

// distinctRowsForm stores a list of tuples of the arguments.
func distinctRowsForm(row *types.Type) rowForm {
	item := wire.Packed(row)
	return rowForm{
		types: row.Elems, read: readEntries(item), skip: item.SkipList,
		write: func(dst []byte, states States, group uint32) []byte {
			seen := states.(*distinct).seen
			_, items := seen.items(nil, []uint32{group})
			return item.AppendList(dst, &vector.Tuple{Fields: seen.keys(nil, items), Rows: len(items)})
		},
	}
}

// distinct passes on only the rows that are new to their group.
type distinct struct {
	States
	seen *keyed
}

func (s *distinct) Bytes() int { return s.States.Bytes() + s.seen.Bytes() }

func (s *distinct) Resize(groups int) {
	s.States.Resize(groups)
	s.seen.Resize(groups)
}

func (s *distinct) Add(in *Input) error {
	_, fresh := s.seen.insert(in)
	return addAny(s.States, in.take(fresh))
}

func (s *distinct) Merge(into []uint32, other States, from []uint32) error {
	return other.(*distinct).seen.move(s.seen.account, into, from, func(rows *Input, _ []uint32) error { return s.Add(rows) })
}

func (s *distinct) lists(a *vector.Arena, groups []uint32) *vector.Array {
	return s.seen.lists(a, groups)
}

// bindAtExtreme binds the combinator that keeps the rows whose last argument is best.
func (s side) bindAtExtreme(b *binding, inner stack) *Func {
	last := len(b.args) - 1
	if !b.require(last >= 0 && isOrdered(b.args[last])) {
		return nil
	}
	f, key := b.nested(inner, b.args[:last]...), b.args[last]
	if f == nil {
		return nil
	}
	form := wire.OptionalOf(key)
	return &Func{
		Type: f.Type, version: f.version,
		skip: skipBoth(f.skip, func(r *wire.Reader) { form.Read(r, nil) }),
		New: func(account *memory.Account) States {
			states := &atExtreme{
				account: account, of: f, inner: f.New(account), spare: f.New(account),
				keys: s.newExtremes(account, key), keyForm: form, read: vector.New(key),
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
	of      *Func
	inner   States
	spare   States   // empty, except during dropStale
	slots   []uint32 // of each group; slot 0 stays empty
	used    int
	keys    extremes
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
func (s *atExtreme) keepBest(in *Input) (rows, slots []uint32) {
	base := uint32(s.used)
	for _, row := range s.keys.improve(in) {
		if slot := &s.slots[in.group(int(row))]; *slot < base {
			*slot = uint32(s.used)
			s.used++
		}
	}
	s.inner.Resize(s.used)
	best := s.keys.get(in.Arena, in.groups())
	rows, slots = vector.Alloc[uint32](in.Arena, in.Rows)[:0], vector.Alloc[uint32](in.Arena, in.Rows)[:0]
	for i := range in.Rows {
		if vector.Compare(in.Args[0], i, best, i, vector.NullsHigh) == 0 {
			rows, slots = append(rows, uint32(i)), append(slots, s.slots[in.group(i)])
		}
	}
	return rows, slots
}

// dropStale moves the slots in use to the spare states, once they are the lesser part.
func (s *atExtreme) dropStale() error {
	if s.used < 2*len(s.slots)+leastPruned {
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

func (s *atExtreme) Add(in *Input) error {
	last := len(in.Args) - 1
	rows, slots := s.keepBest(in.with(in.Args[last]))
	best := in.with(in.Args[:last]...).take(rows)
	best.Groups = slots
	return errors.Join(addAny(s.inner, best), s.dropStale())
}

func (s *atExtreme) Merge(into []uint32, other States, from []uint32) error {
	o := other.(*atExtreme)
	theirs := vector.Gather(nil, o.slots, from)
	in := &Input{Rows: len(into), Args: []vector.Vector{o.keys.get(nil, from), vector.Of(theirs...)}, Groups: into}
	in = in.where(vector.Mask(nil, in.Args[1]))
	rows, slots := s.keepBest(in)
	return s.inner.Merge(slots, o.inner, vector.Values[uint32](nil, in.Args[1].Take(nil, rows)))
}

func (s *atExtreme) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return s.inner.Results(a, vector.Gather(a, s.slots, groups))
}

func (s *atExtreme) appendState(dst []byte, group uint32) []byte {
	dst = s.inner.(storable).appendState(dst, s.slots[group])
	return s.keyForm.Append(dst, s.keys.get(nil, []uint32{group}), s.keys.has(group))
}

func (s *atExtreme) mergeState(r *wire.Reader, group uint32) {
	inner := *r
	s.of.skip(r)
	s.read.Reset()
	if s.keyForm.Read(r, s.read); r.Err() != nil || s.read.Len() == 0 {
		return
	}
	if _, slots := s.keepBest(&Input{Rows: 1, Args: []vector.Vector{s.read}, Groups: []uint32{group}}); len(slots) > 0 {
		s.inner.(storable).mergeState(&inner, slots[0])
		r.Fail(inner.Err())
	}
}

func (s *atExtreme) flush(a *vector.Arena) error {
	return errors.Join(flush(a, s.inner), s.dropStale())
}
