package pattern

import (
	"bytes"
	"encoding/binary"

	"github.com/mergetree/mergetree/internal/vector"
	"github.com/mergetree/mergetree/internal/view"
)

// An Outcome is what a sweep found in one row.
type Outcome uint8

// The outcomes. Of two that hold for a row, the greater has all the bits of the other.
const (
	Matched   Outcome = 0
	Unsettled Outcome = 1 // a Matcher must look: there is no match, or one only after backtracking
	Absent    Outcome = 3
)

// A Sweep holds the first matches that one pass over a column for each step could settle.
// That saves choosing the next step anew in every row.
type Sweep struct {
	Outcomes []Outcome
	// Bounds holds, for the start and the end of each group, its position in the column's data by row.
	Bounds [][]int
}

// Group returns what a group captured in a matched row of the column's data.
func (s *Sweep) Group(data []byte, n, row int) []byte {
	return data[s.Bounds[2*n][row]:s.Bounds[2*n+1][row]]
}

// isOptionalLiteral reports whether a fork only chooses between taking a text and skipping it.
func (s *step) isOptionalLiteral() bool {
	return s.op == opFork && s.next.op == opLiteral && s.next.next == s.other
}

// following returns the step after one that a sweep can take, or else nil.
func (s *step) following() *step {
	switch s.op {
	case opLiteral, opOptionalByte, opSpan, opUntil, opRest, opSave, opEnd:
		return s.next
	default:
		if s.isOptionalLiteral() {
			return s.other
		}
		return nil
	}
}

// Sweep returns nil unless the expression is one chain of steps, and is anchored or starts with a literal.
func (r *Regexp) Sweep(a *vector.Arena, column *vector.Strings) *Sweep {
	if r.program == nil || !r.program.anchored && r.program.prefix == nil {
		return nil
	}
	for st := r.program.start; st.op != opAccept; {
		if st = st.following(); st == nil {
			return nil
		}
	}
	rows := column.Len()
	sweep := &Sweep{Outcomes: vector.Zeros[Outcome](a, rows), Bounds: make([][]int, 2*r.Groups+2)}
	starts := column.Offsets[:rows]
	if !r.program.anchored {
		starts = vector.Alloc[int](a, rows)
		r.program.prefix.Firsts(starts, column.Offsets, column.Data)
		for row, end := range column.Offsets[1:] {
			if starts[row] == end {
				sweep.Outcomes[row] = Absent
			}
		}
	}
	for slot := range sweep.Bounds { // a group that is repeated 0 times has no step, and stays empty
		sweep.Bounds[slot] = append(vector.Alloc[int](a, rows)[:0], starts...)
	}
	for from := 0; from < rows; from += tileRows {
		to := min(from+tileRows, rows)
		c := cursors{data: column.Data, at: sweep.Bounds[1][from:to], ends: column.Offsets[from+1 : to+1], stuck: sweep.Outcomes[from:to]}
		for st := r.program.start; st.op != opAccept; st = st.following() {
			if st.op == opSave {
				copy(sweep.Bounds[st.slot][from:], c.at)
			} else {
				c.take(st)
			}
		}
	}
	return sweep
}

// tileRows is how many rows take all steps before the next ones do, so that they stay in the first-level cache.
const tileRows = 256

func (c *cursors) take(st *step) {
	switch st.op {
	case opLiteral:
		c.literal(st, Unsettled)
	case opFork:
		c.literal(st.next, Matched)
	case opOptionalByte:
		c.optionalByte(&st.class.bytes)
	case opUntil:
		c.until(st.class.absent[0], st.min)
	case opSpan:
		c.span(st)
	default:
		c.toEnd(st)
	}
}

// cursors are a position in each row. Those of stuck rows mean nothing, but stay inside their rows.
type cursors struct {
	data     []byte
	at, ends []int
	stuck    []Outcome
}

func (c *cursors) literal(st *step, missing Outcome) {
	data, positions, ends := c.data, c.at, c.ends[:len(c.at)]
	size, word, mask, lastWord := len(st.text), st.word, st.mask, len(c.data)-8
	if mask == 0 {
		lastWord = -1
	}
	for row, at := range positions {
		if at+size <= ends[row] && (at <= lastWord && binary.LittleEndian.Uint64(data[at:at+8])&mask == word ||
			at > lastWord && view.String(data[at:at+size]) == st.text) {
			positions[row] = at + size
		} else {
			c.stuck[row] |= missing
		}
	}
}

func (c *cursors) optionalByte(members *byteSet) {
	data, positions, ends := c.data, c.at, c.ends[:len(c.at)]
	for row, at := range positions {
		if at < ends[row] && members[data[at]] {
			positions[row] = at + 1
		}
	}
}

func (c *cursors) until(stop byte, least int) {
	for row, at := range c.at {
		n := bytes.IndexByte(c.data[at:c.ends[row]], stop)
		if n < 0 {
			n = c.ends[row] - at
		}
		if c.at[row] = at + n; n < least {
			c.stuck[row] |= Unsettled
		}
	}
}

func (c *cursors) span(st *step) {
	for row, at := range c.at {
		if c.at[row] = st.class.span(c.data[:c.ends[row]], at); c.at[row]-at < st.min {
			c.stuck[row] |= Unsettled
		}
	}
}

// toEnd takes opRest and opEnd, which differ in how much they let remain.
func (c *cursors) toEnd(st *step) {
	least, most := st.min, st.max
	for row, end := range c.ends[:len(c.at)] {
		if left := end - c.at[row]; left < least || left > most {
			c.stuck[row] |= Unsettled
		}
	}
	copy(c.at, c.ends)
}
