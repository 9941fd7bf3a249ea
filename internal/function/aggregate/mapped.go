package aggregate

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/cast"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

func mappedDefs() []Def {
	def := func(names string, m mapping, doc string) Def {
		d := Def{Names: names, Doc: doc, args: several, bind: m.bind}
		if m.filtered {
			d.params = one
		}
		return d
	}
	return []Def{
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

func (m mapping) bind(b *binding) *Func {
	if len(b.args) == 1 && b.args[0].Kind == types.KindMap && !m.narrow && !m.filtered {
		return bindMap(b, parseName(m.each))
	}
	arrays, inTuple := b.args, len(b.args) == 1 && b.args[0].Kind == types.KindTuple
	if inTuple {
		arrays = b.args[0].Elems
	}
	if !b.require(len(arrays) > 1 && allArrays(arrays)) {
		return nil
	}
	given := mapTypes(arrays, (*types.Type).Elem)
	held := m.heldTypes(b, given)
	f := m.bindEntries(b, given, held)
	if f == nil {
		return nil
	}
	f.version = mappingVersion
	keep := m.filter(b, given[0])
	conversions := b.conversionsOf(given, held)
	return f.preparing(func(in *Input) (*Input, error) {
		if inTuple {
			in = in.with(vector.Unwrap(in.Arena, in.Args[0]).(*vector.Tuple).Fields...)
		}
		in, _, err := in.arrayElements()
		if err != nil {
			return nil, err
		}
		in = keep(in)
		args, err := convertAll(in.Arena, conversions, in.Args)
		return in.with(args...), err
	})
}

func allArrays(list []*types.Type) bool {
	return !slices.ContainsFunc(list, func(t *types.Type) bool { return t.Kind != types.KindArray })
}

// heldTypes returns the types of the entries in the stored form, if that is needed.
func (m mapping) heldTypes(b *binding, given []*types.Type) []*types.Type {
	held := slices.Clone(given)
	for i, t := range given {
		if i > 0 && b.stored && !b.unversioned && t.Bare().IsNumber() {
			if held[i] = sumType(t.Bare()); t.IsNullable() {
				held[i] = held[i].OrNull()
			}
		}
	}
	return held
}

// filter returns what drops the entries whose keys are not wanted.
func (m mapping) filter(b *binding, key *types.Type) func(*Input) *Input {
	if !m.filtered {
		return func(in *Input) *Input { return in }
	}
	keys := b.param(0, b.params[0].Type.Kind == types.KindArray, types.Array(key)).(*vector.Array).Elems
	wanted := hashtable.New([]*types.Type{key})
	wanted.Insert(nil, []vector.Vector{keys}, keys.Len(), make([]uint32, keys.Len()))
	return func(in *Input) *Input {
		found, mask := vector.Alloc[uint32](in.Arena, in.Rows), vector.Alloc[uint8](in.Arena, in.Rows)
		wanted.Find(in.Arena, in.Args[:1], in.Rows, found)
		simd.Compare(mask, found, simd.NotEqual, hashtable.NotFound)
		return in.where(mask)
	}
}

// bindEntries binds the function to rows of one key and its values.
func (m mapping) bindEntries(b *binding, given, held []*types.Type) *Func {
	var each []*Func
	computed, results := slices.Clone(held), slices.Clone(given)
	for i := 1; i < len(held); i++ {
		f, err := parseName(m.each).bind(binding{env: b.env, args: held[i : i+1]})
		if b.fail(err); err != nil {
			return nil
		}
		each, computed[i], results[i] = append(each, f), f.Type, given[i].Bare()
		if m.each == "sum" && !m.narrow && results[i].Kind != types.KindDecimal {
			results[i] = sumType(results[i])
		}
	}
	toResults := b.conversionsOf(append(computed[:1:1], mapTypes(computed[1:], (*types.Type).Bare)...), results)
	f := &Func{Type: types.Tuple(mapTypes(results, types.Array)...), New: func(account *memory.Account) States {
		s := &keyedColumns{keyed: newKeyed(account, held[:1]), toResults: toResults, dropsZeros: m.each == "sum"}
		for _, f := range each {
			s.inner = append(s.inner, f.New(account))
		}
		return s
	}}
	if !b.stored {
		return f
	}
	return b.storedAs(f, entriesForm(held, b.conversionsOf(computed, held)))
}

// entriesForm stores a count and then each key with its values, in the order of the keys.
func entriesForm(held []*types.Type, toHeld []cast.Func) rowForm {
	entry := wire.Binary(types.Tuple(held...))
	return rowForm{
		types: held,
		read:  readEntries(entry),
		write: func(dst []byte, states States, group uint32) []byte {
			_, columns, err := states.(*keyedColumns).columns(nil, []uint32{group})
			if err == nil {
				columns, err = convertAll(nil, toHeld, columns)
			}
			if err != nil {
				panic(err) // only a decimal that outgrew a layout of version 0; errs.Guard returns it
			}
			return entry.AppendList(dst, &vector.Tuple{Fields: columns, Rows: columns[0].Len()})
		},
		skip: entry.SkipList,
	}
}

// keyedColumns applies a function to each argument after the first, by the first.
type keyedColumns struct {
	*keyed
	toResults  []cast.Func
	dropsZeros bool // keys whose sums are all zero, before they are narrowed
}

func (s *keyedColumns) Add(in *Input) error {
	return s.addUnder(in, in.Args[0], func(i int) []vector.Vector { return in.Args[i+1 : i+2] })
}

func (s *keyedColumns) columns(a *vector.Arena, groups []uint32) ([]int, []vector.Vector, error) {
	offsets, items := s.sortedItems(a, groups)
	columns, err := s.entries(a, items)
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
		offsets, kept = keptWhere(a, offsets, func(_, element int) bool { return nonZero[element] != 0 })
		columns = vector.Batch{Columns: columns}.Take(a, kept).Columns
	}
	if columns, err = convertAll(a, s.toResults, columns); err != nil {
		return nil, err
	}
	for i, column := range columns {
		columns[i] = &vector.Array{Offsets: offsets, Elems: column}
	}
	return &vector.Tuple{Fields: columns, Rows: len(groups)}, nil
}

// bindMap binds the combinator that applies a function to the values of each key of a Map.
func bindMap(b *binding, inner stack) *Func {
	if !b.require(len(b.args) == 1 && b.args[0].Kind == types.KindMap) {
		return nil
	}
	key := b.args[0].Elems[0]
	b.require(key.Width() > 0 && !key.IsFloat() || key.IsString())
	f := b.nested(inner, b.args[0].Elems[1])
	if f == nil {
		return nil
	}
	return keyedFunc(types.Map(key, f.Type), key, f, &mapKeys{wire.Binary(key)})
}

// bindForEach binds the combinator that applies a function to the elements at each position of arrays.
func bindForEach(b *binding, inner stack) *Func {
	if !b.require(len(b.args) > 0 && allArrays(b.args)) {
		return nil
	}
	f := b.nested(inner, mapTypes(b.args, (*types.Type).Elem)...)
	if f == nil {
		return nil
	}
	return keyedFunc(types.Array(f.Type), types.UInt32, f, positions{})
}

// A keying is how -Map and -ForEach find their keys. Both store a count, and then each key with its state.
type keying interface {
	split(in *Input) (elements *Input, keys vector.Vector, err error)
	result(keys, values vector.Vector) vector.Vector
	appendCount(dst []byte, count int) []byte
	readCount(r *wire.Reader) int
	appendKey(dst []byte, keys vector.Vector, row int) []byte
	readKey(r *wire.Reader, dst vector.Builder)
}

type mapKeys struct{ form wire.Form }

func (*mapKeys) split(in *Input) (*Input, vector.Vector, error) {
	pairs, _, err := in.arrayElements()
	if err != nil {
		return nil, nil, err
	}
	fields := vector.Unwrap(in.Arena, pairs.Args[0]).(*vector.Tuple).Fields
	return pairs.with(fields[1]), fields[0], nil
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

func (positions) split(in *Input) (*Input, vector.Vector, error) {
	elements, offsets, err := in.arrayElements()
	if err != nil {
		return nil, nil, err
	}
	keys := vector.Alloc[uint32](in.Arena, elements.Rows)
	for _, list := range spans(offsets, keys) {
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

func keyedFunc(result, key *types.Type, inner *Func, how keying) *Func {
	f := &Func{Type: result, version: inner.version, New: func(account *memory.Account) States {
		return &byKey{newKeyed(account, []*types.Type{key}, inner.New(account)), how, vector.New(key)}
	}}
	if inner.skip != nil {
		f.skip = func(r *wire.Reader) {
			keys := vector.New(key)
			for n := how.readCount(r); n > 0 && r.Err() == nil; n-- {
				how.readKey(r, keys)
				inner.skip(r)
			}
		}
	}
	return f
}

// byKey is the states of -Map and -ForEach.
type byKey struct {
	*keyed
	how  keying
	read vector.Builder // the keys of the stored state in hand
}

func (s *byKey) Add(in *Input) error {
	elements, keys, err := s.how.split(in)
	if err != nil {
		return err
	}
	return s.addUnder(elements, keys, func(int) []vector.Vector { return elements.Args })
}

func (s *byKey) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	offsets, items := s.sortedItems(a, groups)
	entries, err := s.entries(a, items)
	if err != nil {
		return nil, err
	}
	return &vector.Array{Offsets: offsets, Elems: s.how.result(entries[0], entries[1])}, nil
}

func (s *byKey) appendState(dst []byte, group uint32) []byte {
	_, items := s.sortedItems(nil, []uint32{group})
	dst, keys := s.how.appendCount(dst, len(items)), s.keys(nil, items)[0]
	for i, item := range items {
		dst = s.inner[0].(storable).appendState(s.how.appendKey(dst, keys, i), item)
	}
	return dst
}

func (s *byKey) mergeState(r *wire.Reader, group uint32) {
	s.read.Reset()
	for i := range s.how.readCount(r) {
		if s.how.readKey(r, s.read); r.Err() != nil {
			return
		}
		items, _ := s.insert(&Input{Rows: 1, Args: []vector.Vector{s.read.Slice(nil, i, i+1)}, Groups: []uint32{group}})
		s.inner[0].(storable).mergeState(r, items[0])
	}
}

func (s *byKey) flush(a *vector.Arena) error { return flush(a, s.inner[0]) }
