package join

import (
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// mostEntries bounds a dictionary. Functions work on its entries only if a batch has more rows.
const mostEntries = 1024

// A payload is a column of the build rows, with the missing row.
//
// Strings stay where they are, and are given as a Dict: many are dropped by a later join or filter.
type payload struct {
	vector.Vector
	id      uint64        // of the Dicts over it; 0 if its values are copied instead
	present vector.Vector // its bare values, if it is Nullable but will never be asked for a NULL

	// coded, once set, is the column over its distinct values.
	coded   atomic.Pointer[vector.Dict]
	account memory.Account
}

func (t *table) newPayload(column vector.Vector) *payload {
	p := &payload{Vector: column, account: memory.Account{Budget: t.team.Budget}}
	values, nulls := vector.SplitNulls(nil, column)
	if _, ok := values.(*vector.Strings); ok {
		p.id = vector.NewDictID()
	} else if nulls != nil && !t.keepsLeft && simd.Count(nulls[:t.missing]) == 0 {
		p.present = values
	}
	return p
}

func (p *payload) take(a *vector.Arena, rows []uint32) vector.Vector {
	switch coded := p.coded.Load(); {
	case coded != nil:
		return coded.Take(a, rows)
	case p.id != 0:
		return &vector.Dict{Values: p.Vector, Codes: rows, ID: p.id}
	case p.present != nil:
		return &vector.Nullable{Nulls: vector.Zeros[uint8](a, len(rows)), Values: p.present.Take(a, rows)}
	}
	return p.Take(a, rows)
}

// encode gives a column of few distinct strings a dictionary, so that functions and GROUP BY
// above the join work once for each of those. Other workers may be reading the column.
func (p *payload) encode(a *vector.Arena, t *types.Type) {
	rows := p.Len()
	if p.id == 0 || 16*int64(rows) > p.account.Budget.Room() {
		return
	}
	defer a.Rewind(a.Mark())
	distinct, codes := hashtable.New([]*types.Type{t.Plain()}), memory.Alloc[uint32](&p.account, rows)
	for from, mark := 0, a.Mark(); from < rows; from += mostEntries {
		to := min(from+mostEntries, rows)
		distinct.Insert(a, []vector.Vector{p.Slice(a, from, to)}, to-from, codes[from:to])
		if a.Rewind(mark); distinct.Len() > min(mostEntries, rows/2) || distinct.Bytes() > 256*mostEntries {
			p.account.Close()
			return
		}
	}
	p.coded.Store(&vector.Dict{Values: vector.Flatten(nil, distinct.Keys(nil)[0]), Codes: codes, ID: vector.NewDictID()})
}
