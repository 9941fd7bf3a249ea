package sample

import (
	"math/rand/v2"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/hashtable"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// A sampler looks at the values of one column, granule by granule.
type sampler struct {
	account *memory.Account
	share   float64    // of the rows that is kept
	random  *rand.Rand // seeded alike for all columns, which so keep the same rows
	kept    vector.Builder

	lowCardinality bool
	dictionary     int // the most entries that one of its dictionaries had

	extremes plan.Range
	granule  uint8 // the one in hand, counted from 1
	values   *hashtable.Table
	// For each distinct value: the last granule that had it, and how many did.
	lastIn, granulesIn []uint8
}

func newSampler(t *types.Type, share float64, account *memory.Account) *sampler {
	values := hashtable.NewLayout([]*types.Type{t}).NewTableIn(account)
	return &sampler{
		account: account, share: share, random: rand.New(rand.NewPCG(1, 2)), kept: vector.New(t), values: values,
		lowCardinality: t.Kind == types.KindLowCardinality,
	}
}

func (s *sampler) add(w *workers.Worker, batch vector.Batch) error {
	numbers := vector.Alloc[uint32](w.Arena, batch.Rows)
	s.values.Insert(w.Arena, batch.Columns, batch.Rows, numbers)
	more := make([]uint8, s.values.Len()-len(s.lastIn))
	s.lastIn, s.granulesIn = append(s.lastIn, more...), append(s.granulesIn, more...)
	kept := vector.Alloc[uint32](w.Arena, batch.Rows)[:0]
	for row, number := range numbers {
		if s.lastIn[number] != s.granule {
			s.lastIn[number], s.granulesIn[number] = s.granule, s.granulesIn[number]+1
		}
		if s.random.Float64() < s.share {
			kept = append(kept, uint32(row))
		}
	}
	s.kept.AppendRows(batch.Columns[0], kept)
	s.extremes = s.extremes.Hull(plan.RangeOf(batch.Columns[0]))
	if dict, ok := batch.Columns[0].(*vector.Dict); ok && s.lowCardinality {
		s.dictionary = max(s.dictionary, dict.Values.Len()-1) // less the default, which is always there
	}
	return nil
}

// distinct estimates the table's distinct values, given the share of its rows that was seen, with the
// first-order jackknife of Haas and Stokes. A value counts once for each granule that has it,
// since the rows of a sorted table are no independent draws.
func (s *sampler) distinct(seen float64) float64 {
	var draws, singles float64
	for _, count := range s.granulesIn {
		if draws += float64(count); count == 1 {
			singles++
		}
	}
	if draws == 0 {
		return 0
	}
	return draws * float64(len(s.granulesIn)) / (draws - singles + singles*seen)
}
