package pattern

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// Matches holds the first match in each row of a column.
type Matches struct {
	// Found marks the rows that have one.
	Found []uint8
	// bounds holds, for the start and the end of each group, its position in the column's data by row.
	bounds [][]int
}

// Bounds returns where a group lies in the column's data. It is empty if it captured nothing, or the row has no match.
func (m *Matches) Bounds(group, row int) (start, end int) {
	return m.bounds[2*group][row], m.bounds[2*group+1][row]
}

// FirstMatches finds the leftmost match in each row.
func (r *Regexp) FirstMatches(a *vector.Arena, column *vector.Strings) *Matches {
	rows, sweeps := column.Len(), r.program.sweeps()
	starts := column.Offsets[:rows]
	if sweeps && !r.program.anchored {
		starts = vector.Alloc[int](a, rows)
		r.program.prefix.Firsts(starts, column.Offsets, column.Data)
	}
	matches := &Matches{Found: vector.Zeros[uint8](a, rows), bounds: make([][]int, 2*r.Groups+2)}
	for slot := range matches.bounds { // a group that is repeated 0 times has no step, and stays empty
		matches.bounds[slot] = append(vector.Alloc[int](a, rows)[:0], starts...)
	}
	var unsettled []uint8
	if sweeps {
		unsettled = vector.Zeros[uint8](a, rows)
		r.program.sweep(column, matches.bounds, unsettled)
		simd.Not(matches.Found, unsettled)
	} else {
		unsettled = r.Candidates(a, column)
	}
	m := r.Matcher()
	for _, row := range vector.Select(a, unsettled) {
		// A row that lacks the prefix has its start at its end, where the sweep could not move.
		if base := column.Offsets[row]; !sweeps || r.program.anchored || starts[row] < column.Offsets[row+1] {
			found := m.Find(column.At(int(row)), 0)
			matches.Found[row] = uint8(flag(found))
			for slot, at := range m.bounds {
				matches.bounds[slot][row] = base + at*flag(found && m.bounds[slot&^1] >= 0)
			}
		}
	}
	return matches
}
