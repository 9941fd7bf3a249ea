package aggregate

import (
	"reflect"
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/sketch"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

// A summary is what one group keeps of its rows, as an object of its own.
type summary[S any] interface {
	*S
	Add(rows *sketch.Rows, from, to int)
	// Merge may take the memory of other.
	Merge(other *S)
	Append(dst []byte) []byte
	// Read fills a blank summary from its stored form.
	Read(r *wire.Reader)
	// Bytes is the memory beyond the struct itself.
	Bytes() int
}

// A borrower is a summary that can be read without a copy, to be merged into another at once.
type borrower interface{ Borrow(r *wire.Reader) }

// A Summarizer makes a function from a kind of summary.
type Summarizer[S any] struct {
	Blank    S // shared, so it holds no memory that Add changes
	Result   *types.Type
	Rows     func(in *Input) (sketch.Rows, error)
	Conclude func(a *vector.Arena, summaries []*S) (vector.Vector, error)
}

// Summarize returns the function that keeps a summary for each group.
func Summarize[S any, P summary[S]](b *Binding, how Summarizer[S]) *Func {
	adopts := b.Finalizing
	return &Func{
		Type: how.Result,
		New: func(account *memory.Account) States {
			return &summaries[S, P]{Summarizer: &how, account: account, adopts: adopts}
		},
		Skip: func(r *wire.Reader) {
			skipped := how.Blank
			P(&skipped).Read(r)
		},
	}
}

// summaries holds a summary for each group.
type summaries[S any, P summary[S]] struct {
	*Summarizer[S]
	account *memory.Account
	groups  []lazy[S]
	bytes   int
	adopts  bool // a group's first stored state is taken as it is, where merging it would compress it again
	batch   sketch.Rows
	read    S
}

type lazy[S any] struct {
	summary S
	used    bool
}

func (s *summaries[S, P]) of(group uint32) P {
	g := &s.groups[group]
	if !g.used {
		g.summary, g.used = s.Blank, true
	}
	return &g.summary
}

func (s *summaries[S, P]) Bytes() int {
	return int(reflect.TypeFor[S]().Size())*cap(s.groups) + s.bytes
}

func (s *summaries[S, P]) Resize(groups int) {
	if groups == 0 {
		clear(s.groups)
		s.bytes = 0
	}
	s.groups = memory.Resized(s.account, s.groups, groups)
}

// affordStep is the growth at which Add looks at the budget, since a batch can grow summaries far beyond its own size.
const affordStep = 4 << 20

func (s *summaries[S, P]) Add(in *Input) (err error) {
	if s.batch, err = s.Rows(in); err != nil {
		return err
	}
	before, afforded := s.bytes, s.bytes
	for from, to := 0, 0; from < in.Rows; from = to {
		group := in.Group(from)
		if to = from + 1; in.Groups == nil {
			to = in.Rows
		}
		for to < in.Rows && in.Groups[to] == group {
			to++
		}
		summary := s.of(group)
		s.bytes -= summary.Bytes()
		summary.Add(&s.batch, from, to)
		if s.bytes += summary.Bytes(); s.bytes-afforded > affordStep {
			in.Arena.Afford(s.bytes - before)
			afforded = s.bytes
		}
	}
	s.batch = sketch.Rows{}
	return nil
}

func (s *summaries[S, P]) mergeOne(group uint32, other *S, adopt bool) {
	adopt = adopt && !s.groups[group].used
	summary := s.of(group)
	if s.bytes -= summary.Bytes(); adopt {
		*summary = *other
	} else {
		summary.Merge(other)
	}
	s.bytes += summary.Bytes()
}

func (s *summaries[S, P]) Merge(into []uint32, other States, from []uint32) error {
	others := other.(*summaries[S, P]).groups
	for i, group := range into {
		if source := &others[from[i]]; source.used {
			s.mergeOne(group, &source.summary, true)
		}
	}
	return nil
}

// peek is of for reading: it leaves an unused group so.
func (s *summaries[S, P]) peek(group uint32) *S {
	g := &s.groups[group]
	if !g.used {
		g.summary = s.Blank
	}
	return &g.summary
}

func (s *summaries[S, P]) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	chosen := make([]*S, len(groups))
	for i, group := range groups {
		chosen[i] = s.peek(group)
	}
	return s.Conclude(a, chosen)
}

func (s *summaries[S, P]) AppendState(dst []byte, group uint32) []byte {
	return P(s.peek(group)).Append(dst)
}

func (s *summaries[S, P]) MergeState(r *wire.Reader, group uint32) {
	s.read = s.Blank
	if read, ok := any(&s.read).(borrower); ok && !s.adopts {
		read.Borrow(r)
	} else {
		P(&s.read).Read(r)
	}
	if r.Err() == nil {
		s.mergeOne(group, &s.read, s.adopts)
	}
}

// FloatRows gives the first argument as X, and any second as Y.
func FloatRows(in *Input) (rows sketch.Rows, err error) {
	if rows.X = FloatsOf(in.Arena, in.Args[0]); len(in.Args) > 1 {
		rows.Y = FloatsOf(in.Arena, in.Args[1])
	}
	return rows, nil
}

// WeightedRows gives the first argument as X, and any second, a UInt64, as Words.
func WeightedRows(in *Input) (rows sketch.Rows, err error) {
	if rows.X = FloatsOf(in.Arena, in.Args[0]); len(in.Args) > 1 {
		rows.Words = vector.Values[uint64](in.Arena, in.Args[1])
	}
	return rows, nil
}

// InFloats returns the results of a type from a function that appends the numbers in one group's, in the order of its text.
// The type is a number, a tuple of numbers, or an array of either.
func InFloats[S any](t *types.Type, result func(s *S, dst []float64) ([]float64, error)) func(*vector.Arena, []*S) (vector.Vector, error) {
	return func(a *vector.Arena, summaries []*S) (_ vector.Vector, err error) {
		var floats []float64
		offsets, account := vector.Zeros[int](a, len(summaries)+1), a.Account()
		for i, summary := range summaries {
			if floats, err = result(summary, floats); err != nil {
				return nil, err
			}
			offsets[i+1] = len(floats)
			account.Add(8 * (offsets[i+1] - offsets[i]))
		}
		return shapeFloats(a, t, offsets, floats), nil
	}
}

func shapeFloats(a *vector.Arena, t *types.Type, offsets []int, floats []float64) vector.Vector {
	switch t.Kind {
	case types.KindArray:
		for i := 0; i < len(offsets) && t.Elem().Kind == types.KindTuple; i++ {
			offsets[i] /= len(t.Elem().Elems)
		}
		return &vector.Array{Offsets: offsets, Elems: shapeFloats(a, t.Elem(), nil, floats)}
	case types.KindTuple:
		tuple := &vector.Tuple{Rows: len(floats) / len(t.Elems)}
		for k, field := range t.Elems {
			column := vector.Alloc[float64](a, tuple.Rows)
			for i := range column {
				column[i] = floats[i*len(t.Elems)+k]
			}
			tuple.Fields = append(tuple.Fields, FromFloats(a, field, column))
		}
		return tuple
	}
	return FromFloats(a, t, floats)
}

// FloatTuple returns the tuple that has a Float64 for each name.
func FloatTuple(names ...string) *types.Type {
	return types.NamedTuple(names, slices.Repeat([]*types.Type{types.Float64}, len(names)))
}

// NumbersOf returns the stored form of floats that stand for values of a type.
func NumbersOf(t *types.Type) *wire.Numbers {
	return &wire.Numbers{
		Width:  t.Width(),
		Encode: func(values []float64) []byte { return FromFloats(nil, t, values).(vector.Raw).Data() },
		Decode: func(data []byte) []float64 { return ToFloats(nil, FromData(t, data)) },
	}
}

// InBits returns results of a type from the bits of each.
func InBits[S any](t *types.Type, result func(*S) uint64) func(*vector.Arena, []*S) (vector.Vector, error) {
	return func(a *vector.Arena, summaries []*S) (vector.Vector, error) {
		words := vector.Alloc[uint64](a, len(summaries))
		for i, summary := range summaries {
			words[i] = result(summary)
		}
		return FromBits(a, t, words), nil
	}
}
