package aggregate

import (
	"math"
	"strings"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate/wire"
)

func pickDefs() []Def {
	return []Def{
		{
			Names: "any any_value first_value", anyCase: "any_value first_value",
			Doc: "Returns the first value that is met.", args: one, bind: bindPick(false),
		},
		{
			Names: "anyLast last_value", anyCase: "last_value",
			Doc: "Returns the last value that is met.", args: one, bind: bindPick(true),
		},
		{
			Names: "any_respect_nulls anyRespectNulls any_value_respect_nulls anyValueRespectNulls " +
				"first_value_respect_nulls firstValueRespectNulls",
			anyCase: "any_value_respect_nulls first_value_respect_nulls",
			Doc:     "Returns the first value that is met, even NULL.", args: one, nulls: ownNulls, bind: bindPick(false),
		},
		{
			Names:   "anyLast_respect_nulls anyLastRespectNulls last_value_respect_nulls lastValueRespectNulls",
			anyCase: "last_value_respect_nulls",
			Doc:     "Returns the last value that is met, even NULL.", args: one, nulls: ownNulls, bind: bindPick(true),
		},
		{Names: "anyHeavy", Doc: "Returns the value of most rows, if more than half agree.", args: one, bind: bindHeavy},
		{
			Names: "singleValueOrNull", Doc: "Returns the value that all rows have, or else NULL.",
			args: one, nulls: defaultIfNone, bind: bindSingle,
		},
	}
}

func bindPick(last bool) func(*binding) *Func {
	return func(b *binding) *Func {
		t := b.args[0]
		f := &Func{Type: t, New: func(account *memory.Account) States { return &picks{newCells(account, t), last} }}
		if strings.HasSuffix(b.name, "_respect_nulls") {
			return b.storedAs(f, respectingForm(t))
		}
		return b.storedAs(f, optionalForm(b.args, oneHolder))
	}
}

// picks is the first or the last value of each group.
type picks struct {
	cells
	last bool
}

func (s *picks) Add(in *Input) error {
	switch v := in.Args[0]; {
	case in.Rows == 0:
	case s.last && in.Groups == nil:
		s.setOne(0, v, in.Rows-1)
	case s.last:
		s.set(in, v, vector.Sequence(in.Arena, in.Rows))
	case in.Groups == nil:
		if !s.has(0) {
			s.setOne(0, v, 0)
		}
	default:
		base, firsts := uint32(s.values.Len()), vector.Alloc[uint32](in.Arena, in.Rows)[:0]
		for i, group := range in.Groups {
			if s.rows[group] == 0 {
				s.rows[group], firsts = base+uint32(len(firsts)), append(firsts, uint32(i))
			}
		}
		s.values.AppendRows(v, firsts)
	}
	return nil
}

func (s *picks) Merge(into []uint32, other States, from []uint32) error {
	return s.Add(other.(*picks).filled(into, from))
}

// respectingForm stores a byte that says whether there is a value and whether it is NULL, and then any other value.
func respectingForm(t *types.Type) rowForm {
	const absent, null, present = 1, 2, 3
	value := wire.Binary(t)
	return rowForm{
		types: []*types.Type{t},
		read: func(r *wire.Reader, rows []vector.Builder) {
			switch wire.Read[uint8](r) {
			case null:
				rows[0].AppendZeros(1)
			case present:
				value.Read(r, rows[0])
			}
		},
		write: func(dst []byte, states States, group uint32) []byte {
			s := states.(*picks)
			switch row := int(s.rows[group]); {
			case row == 0:
				return append(dst, absent)
			case vector.IsNull(s.values, row):
				return append(dst, null)
			default:
				return value.Append(append(dst, present), s.values, row)
			}
		},
		skip: func(r *wire.Reader) {
			if wire.Read[uint8](r) == present {
				value.Skip(r)
			}
		},
	}
}

func bindHeavy(b *binding) *Func {
	t := b.args[0]
	form := wire.OptionalOf(t)
	return &Func{
		Type: t, New: func(account *memory.Account) States { return &majorities{cells: newCells(account, t), form: form} },
		skip: skipBoth(func(r *wire.Reader) { form.Read(r, nil) }, skipBytes(8)),
	}
}

// majorities is Boyer and Moore's vote: a candidate and its lead over all other values. It is stored as these.
type majorities struct {
	cells
	leads []uint64
	form  wire.Optional
}

func (s *majorities) Bytes() int { return s.cells.Bytes() + 8*cap(s.leads) }

func (s *majorities) Resize(groups int) {
	s.cells.Resize(groups)
	s.leads = memory.Resized(s.account, s.leads, groups)
}

func (s *majorities) vote(group uint32, v vector.Vector, row int, votes uint64) {
	switch lead := &s.leads[group]; {
	case s.has(group) && vector.Compare(v, row, s.values, int(s.rows[group]), vector.NullsHigh) == 0:
		*lead += votes
	case s.has(group) && *lead >= votes:
		*lead -= votes
	default:
		*lead = votes - *lead
		s.setOne(group, v, row)
	}
}

func (s *majorities) Add(in *Input) error {
	for i := range in.Rows {
		s.vote(in.group(i), in.Args[0], i, 1)
	}
	return nil
}

func (s *majorities) Merge(into []uint32, other States, from []uint32) error {
	o := other.(*majorities)
	for i, group := range from {
		if o.has(group) {
			s.vote(into[i], o.values, int(o.rows[group]), o.leads[group])
		}
	}
	return nil
}

func (s *majorities) appendState(dst []byte, group uint32) []byte {
	return wire.Append(s.form.Append(dst, s.get(nil, []uint32{group}), s.has(group)), s.leads[group])
}

func (s *majorities) mergeState(r *wire.Reader, group uint32) {
	candidate := vector.New(s.typ)
	s.form.Read(r, candidate)
	if lead := r.Word(8); r.Err() == nil && candidate.Len() > 0 {
		s.vote(group, candidate, 0, lead)
	}
}

func bindSingle(b *binding) *Func {
	t := b.args[0]
	if !b.require(t.CanBeNullable() || t.Kind == types.KindTuple) {
		return nil
	}
	return &Func{Type: types.Nullable(t), New: func(account *memory.Account) States {
		return &singles{cells: newCells(account, t), isFloat: t.IsFloat()}
	}}
}

// singles is the first value of each group, and whether another was met.
type singles struct {
	cells
	isFloat bool
	mixed   []uint8
}

func (s *singles) Resize(groups int) {
	s.cells.Resize(groups)
	s.mixed = memory.Resized(s.account, s.mixed, groups)
}

func (s *singles) Add(in *Input) error {
	var floats []float64
	if s.isFloat {
		floats = toFloats(in.Arena, in.Args[0])
	}
	for i := range in.Rows {
		switch group := in.group(i); {
		case s.mixed[group] != 0:
		case !s.has(group):
			s.setOne(group, in.Args[0], i)
		case s.isFloat && math.IsNaN(floats[i]), vector.Compare(in.Args[0], i, s.values, int(s.rows[group]), vector.NullsHigh) != 0:
			s.mixed[group] = 1
		}
	}
	return nil
}

func (s *singles) Merge(into []uint32, other States, from []uint32) error {
	o := other.(*singles)
	for i, group := range from {
		s.mixed[into[i]] |= o.mixed[group]
	}
	return addAny(s, o.filled(into, from))
}

func (s *singles) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	nulls := vector.Gather(a, s.mixed, groups)
	for i, group := range groups {
		if !s.has(group) {
			nulls[i] = 1
		}
	}
	return &vector.Nullable{Values: s.get(a, groups), Nulls: nulls}, nil
}
