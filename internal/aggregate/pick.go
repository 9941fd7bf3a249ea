package aggregate

import "github.com/mergetree/mergetree/internal/vector"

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
	}
}

func bindPick(last bool) func(*binding) *Func {
	return func(b *binding) *Func {
		t := b.args[0]
		return &Func{Type: t, New: func() States { return &picks{newCells(t), last} }}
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
