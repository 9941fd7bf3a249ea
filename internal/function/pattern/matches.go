package pattern

import (
	"slices"
	"unicode/utf8"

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

// Bounds returns where a group lies in the column's data. It is empty if it captured nothing. In a row without a match it is any part of the row.
func (m *Matches) Bounds(group, row int) (start, end int) {
	return m.bounds[2*group][row], m.bounds[2*group+1][row]
}

// FirstMatches finds the leftmost match in each row.
func (r *Regexp) FirstMatches(a *vector.Arena, column *vector.Strings) *Matches {
	if r.columnwise() {
		return r.firstMatchesByColumn(a, column)
	}
	return r.firstMatchesByRow(a, column)
}

func (r *Regexp) firstMatchesByRow(a *vector.Arena, column *vector.Strings) *Matches {
	matches := r.emptyMatches(a, column.Offsets[:column.Len()])
	matches.findEach(r.Matcher(), column, vector.Select(a, r.Candidates(a, column)))
	return matches
}

func (r *Regexp) firstMatchesByColumn(a *vector.Arena, column *vector.Strings) *Matches {
	p, rows := r.program, column.Len()
	starts := column.Offsets[:rows]
	if !p.anchored {
		starts = vector.Alloc[int](a, rows)
		p.prefix.Firsts(starts, column.Offsets, column.Data)
	}
	matches, failed := r.emptyMatches(a, starts), vector.Zeros[uint8](a, rows)
	p.matchColumn(column, matches.bounds, failed)
	invalid := p.hasWideSpan && !r.bytewise && matches.failInvalid(column.Data, failed)
	simd.Not(matches.Found, failed)
	if p.triesOnce() && !invalid {
		return matches
	}
	retries := vector.Select(a, failed)
	if !p.anchored { // a row that lacks the prefix has its start at its end
		retries = slices.DeleteFunc(retries, func(row uint32) bool { return starts[row] == column.Offsets[row+1] })
	}
	matches.findEach(r.Matcher(), column, retries)
	return matches
}

// failInvalid marks the matches that are not valid UTF-8 as failed, and reports whether there were any.
func (m *Matches) failInvalid(data []byte, failed []uint8) (found bool) {
	for row := range failed {
		if start, end := m.Bounds(0, row); failed[row] == 0 && !utf8.Valid(data[start:end]) {
			failed[row], found = 1, true
		}
	}
	return found
}

// emptyMatches has every group start and end at the given positions. One that is repeated 0 times has no step, and stays so.
func (r *Regexp) emptyMatches(a *vector.Arena, starts []int) *Matches {
	matches := &Matches{Found: vector.Zeros[uint8](a, len(starts)), bounds: make([][]int, 2*r.Groups+2)}
	for slot := range matches.bounds {
		matches.bounds[slot] = append(vector.Alloc[int](a, len(starts))[:0], starts...)
	}
	return matches
}

func (m *Matches) findEach(matcher *Matcher, column *vector.Strings, rows []uint32) {
	for _, row := range rows {
		if !matcher.Find(column.At(int(row)), 0) {
			continue
		}
		m.Found[row] = 1
		for slot, at := range matcher.bounds {
			m.bounds[slot][row] = column.Offsets[row] + at*flag(matcher.bounds[slot&^1] >= 0)
		}
	}
}
