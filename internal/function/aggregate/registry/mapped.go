package registry

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func mappedDefs() []aggregate.Def {
	def := func(names string, m mapping, doc string) aggregate.Def {
		d := aggregate.Def{Names: names, Doc: doc, Args: aggregate.Several, Bind: m.bind}
		if m.filtered {
			d.Params = aggregate.One
		}
		return d
	}
	return []aggregate.Def{
		def("sumMap sumMappedArrays", mapping{each: "sum"}, "Adds up values by their keys."),
		def("minMap minMappedArrays", mapping{each: "min"}, "Returns the least value for each key."),
		def("maxMap maxMappedArrays", mapping{each: "max"}, "Returns the greatest value for each key."),
		def("sumMapWithOverflow", mapping{each: "sum", narrow: true}, "Adds up values by their keys, in their own type."),
		def("sumMapFiltered", mapping{each: "sum", filtered: true}, "Adds up the values of the given keys."),
		def("sumMapFilteredWithOverflow", mapping{each: "sum", narrow: true, filtered: true},
			"Adds up the values of the given keys, in their own type."),
	}
}

// A mapping is a function of an array of keys and arrays of values, or of a tuple of these.
type mapping struct {
	each             string // the function for the values of a key
	narrow, filtered bool
}

// mappingVersion is the layout that stores numbers in the type of their sum. Version 0 kept their own.
const mappingVersion = 1

func (m mapping) bind(b *aggregate.Binding) *aggregate.Func {
	if len(b.Args) == 1 && b.Args[0].Kind == types.KindMap && !m.narrow && !m.filtered {
		return bindMap(b, parseName(m.each))
	}
	arrays, inTuple := b.Args, len(b.Args) == 1 && b.Args[0].Kind == types.KindTuple
	if inTuple {
		arrays = b.Args[0].Elems
	}
	if !b.Require(len(arrays) > 1 && aggregate.AllArrays(arrays)) {
		return nil
	}
	given := aggregate.MapTypes(arrays, (*types.Type).Elem)
	held := m.heldTypes(b, given)
	f := m.bindEntries(b, given, held)
	if f == nil {
		return nil
	}
	f.Version = mappingVersion
	keep := m.filter(b, given[0])
	conversions := b.ConversionsOf(given, held)
	return f.Preparing(func(in *aggregate.Input) (*aggregate.Input, error) {
		if inTuple {
			in = in.With(vector.Unwrap(in.Arena, in.Args[0]).(*vector.Tuple).Fields...)
		}
		in, _, err := in.ArrayElements()
		if err != nil {
			return nil, err
		}
		in = keep(in)
		args, err := aggregate.ConvertAll(in.Arena, conversions, in.Args)
		return in.With(args...), err
	})
}

// heldTypes returns the types of the entries in the stored form, if that is needed.
func (m mapping) heldTypes(b *aggregate.Binding, given []*types.Type) []*types.Type {
	held := slices.Clone(given)
	for i, t := range given {
		if i > 0 && b.Stored && !b.Unversioned && t.Bare().IsNumber() {
			if held[i] = aggregate.SumType(t.Bare()); t.IsNullable() {
				held[i] = held[i].OrNull()
			}
		}
	}
	return held
}

// filter returns what drops the entries whose keys are not wanted.
func (m mapping) filter(b *aggregate.Binding, key *types.Type) func(*aggregate.Input) *aggregate.Input {
	if !m.filtered {
		return func(in *aggregate.Input) *aggregate.Input { return in }
	}
	keys := b.Param(0, b.Params[0].Type.Kind == types.KindArray, types.Array(key)).(*vector.Array).Elems
	wanted := hashtable.New([]*types.Type{key})
	wanted.Insert(nil, []vector.Vector{keys}, keys.Len(), make([]uint32, keys.Len()))
	return func(in *aggregate.Input) *aggregate.Input {
		found, mask := vector.Alloc[uint32](in.Arena, in.Rows), vector.Alloc[uint8](in.Arena, in.Rows)
		wanted.Find(in.Arena, in.Args[:1], in.Rows, found)
		simd.Compare(mask, found, simd.NotEqual, hashtable.NotFound)
		return in.Where(mask)
	}
}

// bindEntries binds the function to rows of one key and its values.
func (m mapping) bindEntries(b *aggregate.Binding, given, held []*types.Type) *aggregate.Func {
	var each []*aggregate.Func
	computed, results := slices.Clone(held), slices.Clone(given)
	for i := 1; i < len(held); i++ {
		f, err := parseName(m.each).bind(aggregate.Binding{Env: b.Env, Args: held[i : i+1]})
		if b.Fail(err); err != nil {
			return nil
		}
		each, computed[i], results[i] = append(each, f), f.Type, given[i].Bare()
		if m.each == "sum" && !m.narrow && results[i].Kind != types.KindDecimal {
			results[i] = aggregate.SumType(results[i])
		}
	}
	toResults := b.ConversionsOf(append(computed[:1:1], aggregate.MapTypes(computed[1:], (*types.Type).Bare)...), results)
	f := &aggregate.Func{Type: types.Tuple(aggregate.MapTypes(results, types.Array)...), New: func(account *memory.Account) aggregate.States {
		s := &keyedColumns{Keyed: aggregate.NewKeyed(account, held[:1]), toResults: toResults, dropsZeros: m.each == "sum"}
		for _, f := range each {
			s.Inner = append(s.Inner, f.New(account))
		}
		return s
	}}
	if !b.Stored {
		return f
	}
	return b.StoredAs(f, entriesForm(held, b.ConversionsOf(computed, held)))
}

// entriesForm stores a count and then each key with its values, in the order of the keys.
func entriesForm(held []*types.Type, toHeld []cast.Func) aggregate.RowForm {
	entry := wire.Binary(types.Tuple(held...))
	return aggregate.RowForm{
		Types: held,
		Read:  aggregate.ReadEntries(entry),
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			_, columns, err := states.(*keyedColumns).columns(nil, []uint32{group})
			if err == nil {
				columns, err = aggregate.ConvertAll(nil, toHeld, columns)
			}
			if err != nil {
				panic(err) // only a decimal that outgrew a layout of version 0; errs.Guard returns it
			}
			return entry.AppendList(dst, &vector.Tuple{Fields: columns, Rows: columns[0].Len()})
		},
		Skip: entry.SkipList,
	}
}

// keyedColumns applies a function to each argument after the first, by the first.
type keyedColumns struct {
	*aggregate.Keyed
	toResults  []cast.Func
	dropsZeros bool // keys whose sums are all zero, before they are narrowed
}

func (s *keyedColumns) Add(in *aggregate.Input) error {
	return s.AddUnder(in, in.Args[0], func(i int) []vector.Vector { return in.Args[i+1 : i+2] })
}

func (s *keyedColumns) columns(a *vector.Arena, groups []uint32) ([]int, []vector.Vector, error) {
	offsets, items := s.SortedItems(a, groups)
	columns, err := s.Entries(a, items)
	return offsets, columns, err
}

func (s *keyedColumns) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	offsets, columns, err := s.columns(a, groups)
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(columns); i++ {
		columns[i], _ = vector.SplitNulls(a, columns[i]) // which leaves the default for a key that had only NULL
	}
	if s.dropsZeros {
		nonZero := vector.Zeros[uint8](a, columns[0].Len())
		for _, sums := range columns[1:] {
			simd.Or(nonZero, nonZero, vector.Mask(a, sums))
		}
		var kept []uint32
		offsets, kept = aggregate.KeptWhere(a, offsets, func(_, element int) bool { return nonZero[element] != 0 })
		columns = vector.Batch{Columns: columns}.Take(a, kept).Columns
	}
	if columns, err = aggregate.ConvertAll(a, s.toResults, columns); err != nil {
		return nil, err
	}
	for i, column := range columns {
		columns[i] = &vector.Array{Offsets: offsets, Elems: column}
	}
	return &vector.Tuple{Fields: columns, Rows: len(groups)}, nil
}

// bindMap binds the combinator that applies a function to the values of each key of a Map.
func bindMap(b *aggregate.Binding, inner stack) *aggregate.Func {
	if !b.Require(len(b.Args) == 1 && b.Args[0].Kind == types.KindMap) {
		return nil
	}
	key := b.Args[0].Elems[0]
	b.Require(key.Width() > 0 && !key.IsFloat() || key.IsString())
	f := bindNested(b, inner, b.Args[0].Elems[1])
	if f == nil {
		return nil
	}
	return keyedFunc(types.Map(key, f.Type), key, f, &mapKeys{wire.Binary(key)})
}

// bindForEach binds the combinator that applies a function to the elements at each position of arrays.
func bindForEach(b *aggregate.Binding, inner stack) *aggregate.Func {
	if !b.Require(len(b.Args) > 0 && aggregate.AllArrays(b.Args)) {
		return nil
	}
	f := bindNested(b, inner, aggregate.MapTypes(b.Args, (*types.Type).Elem)...)
	if f == nil {
		return nil
	}
	return keyedFunc(types.Array(f.Type), types.UInt32, f, positions{})
}

// A keying is how -Map and -ForEach find their keys. Both store a count, and then each key with its state.
type keying interface {
	split(in *aggregate.Input) (elements *aggregate.Input, keys vector.Vector, err error)
	result(keys, values vector.Vector) vector.Vector
	appendCount(dst []byte, count int) []byte
	readCount(r *wire.Reader) int
	appendKey(dst []byte, keys vector.Vector, row int) []byte
	readKey(r *wire.Reader, dst vector.Builder)
}

type mapKeys struct{ form wire.Form }

func (*mapKeys) split(in *aggregate.Input) (*aggregate.Input, vector.Vector, error) {
	pairs, _, err := in.ArrayElements()
	if err != nil {
		return nil, nil, err
	}
	fields := vector.Unwrap(in.Arena, pairs.Args[0]).(*vector.Tuple).Fields
	return pairs.With(fields[1]), fields[0], nil
}

func (*mapKeys) result(keys, values vector.Vector) vector.Vector {
	return &vector.Tuple{Fields: []vector.Vector{keys, values}, Rows: keys.Len()}
}

func (*mapKeys) appendCount(dst []byte, count int) []byte     { return wire.AppendCount(dst, count) }
func (*mapKeys) readCount(r *wire.Reader) int                 { return r.Count(1) }
func (k *mapKeys) readKey(r *wire.Reader, dst vector.Builder) { k.form.Read(r, dst) }

func (k *mapKeys) appendKey(dst []byte, keys vector.Vector, row int) []byte {
	return k.form.Append(dst, keys, row)
}

// positions are not stored, and their count is a UInt64.
type positions struct{}

func (positions) split(in *aggregate.Input) (*aggregate.Input, vector.Vector, error) {
	elements, offsets, err := in.ArrayElements()
	if err != nil {
		return nil, nil, err
	}
	keys := vector.Alloc[uint32](in.Arena, elements.Rows)
	for _, list := range aggregate.Spans(offsets, keys) {
		for i := range list {
			list[i] = uint32(i)
		}
	}
	return elements, vector.Of(keys...), nil
}

func (positions) result(_, values vector.Vector) vector.Vector        { return values }
func (positions) appendCount(dst []byte, count int) []byte            { return wire.Append(dst, uint64(count)) }
func (positions) readCount(r *wire.Reader) int                        { return r.Fit(wire.Read[uint64](r), 1) }
func (positions) appendKey(dst []byte, _ vector.Vector, _ int) []byte { return dst }
func (positions) readKey(_ *wire.Reader, dst vector.Builder) {
	dst.Append(vector.Of(uint32(dst.Len())))
}

func keyedFunc(result, key *types.Type, inner *aggregate.Func, how keying) *aggregate.Func {
	f := &aggregate.Func{Type: result, Version: inner.Version, New: func(account *memory.Account) aggregate.States {
		return &byKey{aggregate.NewKeyed(account, []*types.Type{key}, inner.New(account)), how, vector.New(key)}
	}}
	if inner.Skip != nil {
		f.Skip = func(r *wire.Reader) {
			keys := vector.New(key)
			for n := how.readCount(r); n > 0 && r.Err() == nil; n-- {
				how.readKey(r, keys)
				inner.Skip(r)
			}
		}
	}
	return f
}

// byKey is the states of -Map and -ForEach.
type byKey struct {
	*aggregate.Keyed
	how  keying
	read vector.Builder // the keys of the stored state in hand
}

func (s *byKey) Add(in *aggregate.Input) error {
	elements, keys, err := s.how.split(in)
	if err != nil {
		return err
	}
	return s.AddUnder(elements, keys, func(int) []vector.Vector { return elements.Args })
}

func (s *byKey) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	offsets, items := s.SortedItems(a, groups)
	entries, err := s.Entries(a, items)
	if err != nil {
		return nil, err
	}
	return &vector.Array{Offsets: offsets, Elems: s.how.result(entries[0], entries[1])}, nil
}

func (s *byKey) AppendState(dst []byte, group uint32) []byte {
	_, items := s.SortedItems(nil, []uint32{group})
	dst, keys := s.how.appendCount(dst, len(items)), s.Keys(nil, items)[0]
	for i, item := range items {
		dst = s.Inner[0].(aggregate.Storable).AppendState(s.how.appendKey(dst, keys, i), item)
	}
	return dst
}

func (s *byKey) MergeState(r *wire.Reader, group uint32) {
	s.read.Reset()
	for i := range s.how.readCount(r) {
		if s.how.readKey(r, s.read); r.Err() != nil {
			return
		}
		items, _ := s.Insert(&aggregate.Input{Rows: 1, Args: []vector.Vector{s.read.Slice(nil, i, i+1)}, Groups: []uint32{group}})
		s.Inner[0].(aggregate.Storable).MergeState(r, items[0])
	}
}

func (s *byKey) Flush(a *vector.Arena) error { return aggregate.Flush(a, s.Inner[0]) }
