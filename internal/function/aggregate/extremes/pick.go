package extremes

import (
	"math"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

func pickDefs() []aggregate.Def {
	return []aggregate.Def{
		{
			Names: "any any_value first_value", AnyCaseNames: "any_value first_value",
			Doc: "Returns the first value that is met.", Args: aggregate.One, Bind: bindPick(false),
		},
		{
			Names: "anyLast last_value", AnyCaseNames: "last_value",
			Doc: "Returns the last value that is met.", Args: aggregate.One, Bind: bindPick(true),
		},
		{
			Names: "any_respect_nulls anyRespectNulls any_value_respect_nulls anyValueRespectNulls " +
				"first_value_respect_nulls firstValueRespectNulls",
			AnyCaseNames: "any_value_respect_nulls first_value_respect_nulls",
			Doc:          "Returns the first value that is met, even NULL.", Args: aggregate.One, Nulls: aggregate.OwnNulls, Bind: bindPick(false),
		},
		{
			Names:        "anyLast_respect_nulls anyLastRespectNulls last_value_respect_nulls lastValueRespectNulls",
			AnyCaseNames: "last_value_respect_nulls",
			Doc:          "Returns the last value that is met, even NULL.", Args: aggregate.One, Nulls: aggregate.OwnNulls, Bind: bindPick(true),
		},
		{Names: "anyHeavy", Doc: "Returns the value of most rows, if more than half agree.", Args: aggregate.One, Bind: bindHeavy},
		{
			Names: "singleValueOrNull", Doc: "Returns the value that all rows have, or else NULL.",
			Args: aggregate.One, Nulls: aggregate.DefaultIfNone, Bind: bindSingle,
		},
	}
}

func bindPick(last bool) func(*aggregate.Binding) *aggregate.Func {
	return func(b *aggregate.Binding) *aggregate.Func {
		t := b.Args[0]
		f := &aggregate.Func{Type: t, New: func(account *memory.Account) aggregate.States { return &picks{aggregate.NewCells(account, t), last} }}
		if strings.HasSuffix(b.Name, "_respect_nulls") {
			return b.StoredAs(f, respectingForm(t))
		}
		return b.StoredAs(f, aggregate.OptionalForm(b.Args, aggregate.OneHolder))
	}
}

// picks is the first or the last value of each group.
type picks struct {
	aggregate.Cells
	last bool
}

func (s *picks) Add(in *aggregate.Input) error {
	switch v := in.Args[0]; {
	case in.Rows == 0:
	case s.last && in.Groups == nil:
		s.SetOne(0, v, in.Rows-1)
	case s.last:
		s.Set(in, v, vector.Sequence(in.Arena, in.Rows))
	case in.Groups == nil:
		if !s.Has(0) {
			s.SetOne(0, v, 0)
		}
	default:
		base, firsts := uint32(s.Values.Len()), vector.Alloc[uint32](in.Arena, in.Rows)[:0]
		for i, group := range in.Groups {
			if s.Rows[group] == 0 {
				s.Rows[group], firsts = base+uint32(len(firsts)), append(firsts, uint32(i))
			}
		}
		s.Values.AppendRows(v, firsts)
	}
	return nil
}

func (s *picks) Merge(into []uint32, other aggregate.States, from []uint32) error {
	return s.Add(other.(*picks).Filled(into, from))
}

// respectingForm stores a byte that says whether there is a value and whether it is NULL, and then any other value.
func respectingForm(t *types.Type) aggregate.RowForm {
	const absent, null, present = 1, 2, 3
	value := wire.Binary(t)
	return aggregate.RowForm{
		Types: []*types.Type{t},
		Read: func(r *wire.Reader, rows []vector.Builder) {
			switch wire.Read[uint8](r) {
			case null:
				rows[0].AppendZeros(1)
			case present:
				value.Read(r, rows[0])
			}
		},
		Write: func(dst []byte, states aggregate.States, group uint32) []byte {
			s := states.(*picks)
			switch row := int(s.Rows[group]); {
			case row == 0:
				return append(dst, absent)
			case vector.IsNull(s.Values, row):
				return append(dst, null)
			default:
				return value.Append(append(dst, present), s.Values, row)
			}
		},
		Skip: func(r *wire.Reader) {
			if wire.Read[uint8](r) == present {
				value.Skip(r)
			}
		},
	}
}

func bindHeavy(b *aggregate.Binding) *aggregate.Func {
	t := b.Args[0]
	form := wire.OptionalOf(t)
	return &aggregate.Func{
		Type: t, New: func(account *memory.Account) aggregate.States {
			return &majorities{Cells: aggregate.NewCells(account, t), form: form}
		},
		Skip: aggregate.SkipBoth(func(r *wire.Reader) { form.Read(r, nil) }, aggregate.SkipBytes(8)),
	}
}

// majorities is Boyer and Moore's vote: a candidate and its lead over all other values. It is stored as these.
type majorities struct {
	aggregate.Cells
	leads []uint64
	form  wire.Optional
}

func (s *majorities) Bytes() int { return s.Cells.Bytes() + 8*cap(s.leads) }

func (s *majorities) Resize(groups int) {
	s.Cells.Resize(groups)
	s.leads = memory.Resized(s.Account, s.leads, groups)
}

func (s *majorities) vote(group uint32, v vector.Vector, row int, votes uint64) {
	switch lead := &s.leads[group]; {
	case s.Has(group) && vector.Compare(v, row, s.Values, int(s.Rows[group]), vector.NullsHigh) == 0:
		*lead += votes
	case s.Has(group) && *lead >= votes:
		*lead -= votes
	default:
		*lead = votes - *lead
		s.SetOne(group, v, row)
	}
}

func (s *majorities) Add(in *aggregate.Input) error {
	for i := range in.Rows {
		s.vote(in.Group(i), in.Args[0], i, 1)
	}
	return nil
}

func (s *majorities) Merge(into []uint32, other aggregate.States, from []uint32) error {
	o := other.(*majorities)
	for i, group := range from {
		if o.Has(group) {
			s.vote(into[i], o.Values, int(o.Rows[group]), o.leads[group])
		}
	}
	return nil
}

func (s *majorities) AppendState(dst []byte, group uint32) []byte {
	return wire.Append(s.form.Append(dst, s.Get(nil, []uint32{group}), s.Has(group)), s.leads[group])
}

func (s *majorities) MergeState(r *wire.Reader, group uint32) {
	candidate := vector.New(s.Type)
	s.form.Read(r, candidate)
	if lead := r.Word(8); r.Err() == nil && candidate.Len() > 0 {
		s.vote(group, candidate, 0, lead)
	}
}

func bindSingle(b *aggregate.Binding) *aggregate.Func {
	t := b.Args[0]
	if !b.Require(t.CanBeNullable() || t.Kind == types.KindTuple) {
		return nil
	}
	return &aggregate.Func{Type: types.Nullable(t), New: func(account *memory.Account) aggregate.States {
		return &singles{Cells: aggregate.NewCells(account, t), isFloat: t.IsFloat()}
	}}
}

// singles is the first value of each group, and whether another was met.
type singles struct {
	aggregate.Cells
	isFloat bool
	mixed   []uint8
}

func (s *singles) Resize(groups int) {
	s.Cells.Resize(groups)
	s.mixed = memory.Resized(s.Account, s.mixed, groups)
}

func (s *singles) Add(in *aggregate.Input) error {
	var floats []float64
	if s.isFloat {
		floats = aggregate.ToFloats(in.Arena, in.Args[0])
	}
	for i := range in.Rows {
		switch group := in.Group(i); {
		case s.mixed[group] != 0:
		case !s.Has(group):
			s.SetOne(group, in.Args[0], i)
		case s.isFloat && math.IsNaN(floats[i]), vector.Compare(in.Args[0], i, s.Values, int(s.Rows[group]), vector.NullsHigh) != 0:
			s.mixed[group] = 1
		}
	}
	return nil
}

func (s *singles) Merge(into []uint32, other aggregate.States, from []uint32) error {
	o := other.(*singles)
	for i, group := range from {
		s.mixed[into[i]] |= o.mixed[group]
	}
	return aggregate.AddAny(s, o.Filled(into, from))
}

func (s *singles) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	nulls := vector.Gather(a, s.mixed, groups)
	for i, group := range groups {
		if !s.Has(group) {
			nulls[i] = 1
		}
	}
	return &vector.Nullable{Values: s.Get(a, groups), Nulls: nulls}, nil
}
