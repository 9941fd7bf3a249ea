package join

import (
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// asofDirection is 1 if the nearest right value lies above the left one, and -1 if below.
func (j *Join) asofDirection() (direction int, inclusive bool) {
	switch j.node.Asof.Comparison {
	case "less":
		return 1, false
	case "lessOrEquals":
		return 1, true
	case "greater":
		return -1, false
	}
	return -1, true
}

func (j *Join) asofValues(a *vector.Arena, batch vector.Batch, isLeft bool) vector.Vector {
	values, _ := vector.SplitNulls(a, batch.Columns[j.position(j.node.Asof.JoinKey, isLeft)])
	return values
}

// sortForAsof orders each key's rows so that, of those that satisfy the inequality, the nearest is first.
func (j *Join) sortForAsof(w *workers.Worker, s *shard) error {
	if j.node.Asof == nil {
		return nil
	}
	direction, _ := j.asofDirection()
	values := j.asofValues(nil, j.rows.Batch, false)
	for key := range s.table.Len() {
		slices.SortStableFunc(s.rows[s.starts[key]:s.starts[key+1]], func(a, b uint32) int {
			return direction * vector.Compare(values, int(a), values, int(b), vector.NullsHigh)
		})
		if err := w.Err(); err != nil {
			return err
		}
	}
	return nil
}

// asofNarrower returns a function that keeps those of a left row's candidates that satisfy the inequality.
func (j *Join) asofNarrower(a *vector.Arena, batch vector.Batch) func(row int, candidates []uint32) []uint32 {
	direction, inclusive := j.asofDirection()
	left, right := j.asofValues(a, batch, true), j.asofValues(a, j.rows.Batch, false)
	return func(row int, candidates []uint32) []uint32 {
		return candidates[sort.Search(len(candidates), func(i int) bool {
			order := direction * vector.Compare(right, int(candidates[i]), left, row, vector.NullsHigh)
			return order > 0 || order == 0 && inclusive
		}):]
	}
}
