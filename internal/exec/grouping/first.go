package grouping

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
)

// firstRows is the aggregate behind DISTINCT. Unlike any(), it keeps a whole row, NULLs included.
type firstRows struct {
	account *memory.Account
	rows    *vector.Tuple
	at      []uint32 // each group's place in rows plus one, or 0
}

// FirstRows returns the New of states whose result is a tuple of the arguments in each group's first row.
// They are for groupers that have keys.
func FirstRows(args []*types.Type) func(*memory.Account) aggregate.States {
	return func(account *memory.Account) aggregate.States {
		return &firstRows{account: account, rows: vector.NewIn(account, types.Tuple(args...)).(*vector.Tuple)}
	}
}

func (f *firstRows) Bytes() int { return 4*cap(f.at) + f.rows.Bytes() }

func (f *firstRows) Resize(groups int) {
	if groups == 0 {
		f.rows.Reset()
	}
	f.at = memory.Resized(f.account, f.at, groups)
}

// claim gives places to the groups that have none, and returns their first positions in groups.
func (f *firstRows) claim(a *vector.Arena, groups []uint32) []uint32 {
	firsts := vector.Alloc[uint32](a, len(groups))[:0]
	for i, group := range groups {
		if f.at[group] == 0 {
			firsts = append(firsts, uint32(i))
			f.at[group] = uint32(f.rows.Rows + len(firsts))
		}
	}
	return firsts
}

func (f *firstRows) places(a *vector.Arena, groups []uint32) []uint32 {
	places := vector.Gather(a, f.at, groups)
	for i := range places {
		places[i]--
	}
	return places
}

func (f *firstRows) Add(in *aggregate.Input) error {
	f.rows.AppendRows(&vector.Tuple{Fields: in.Args, Rows: in.Rows}, f.claim(in.Arena, in.Groups))
	return nil
}

func (f *firstRows) Merge(into []uint32, other aggregate.States, from []uint32) error {
	source := other.(*firstRows)
	f.rows.AppendRows(source.rows, source.places(nil, vector.Gather(nil, from, f.claim(nil, into))))
	return nil
}

func (f *firstRows) Results(a *vector.Arena, groups []uint32) (vector.Vector, error) {
	return f.rows.Take(a, f.places(a, groups)), nil
}
