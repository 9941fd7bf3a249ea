package pattern

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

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

// sweeps reports whether the program is one chain of steps, with one place in a text to try first.
func (p *program) sweeps() bool {
	if p == nil || !p.anchored && p.prefix == nil {
		return false
	}
	for st := p.start; st.op != opAccept; {
		if st = st.following(); st == nil {
			return false
		}
	}
	return true
}

// sweep passes over a column once for each step, which saves choosing the next step anew in every
// row. It moves the bounds from where the matches would start. It marks as stuck the rows that have no
// match there, or one only after backtracking.
func (p *program) sweep(column *vector.Strings, bounds [][]int, stuck []uint8) {
	for from := 0; from < len(stuck); from += tileRows {
		to := min(from+tileRows, len(stuck))
		c := cursors{data: column.Data, at: bounds[1][from:to], ends: column.Offsets[from+1 : to+1], stuck: stuck[from:to]}
		for st := p.start; st.op != opAccept; st = st.following() {
			if st.op == opSave {
				copy(bounds[st.slot][from:], c.at)
			} else {
				c.take(st)
			}
		}
	}
}

// tileRows is how many rows take all steps before the next ones do, so that they stay in the first-level cache.
const tileRows = 256

func (c *cursors) take(st *step) {
	switch st.op {
	case opLiteral:
		simd.SkipText(c.at, c.ends, c.data, st.text, c.stuck, 1)
	case opFork:
		simd.SkipText(c.at, c.ends, c.data, st.next.text, c.stuck, 0)
	case opOptionalByte:
		c.optionalByte(&st.class.bytes)
	case opUntil:
		simd.SkipUntil(c.at, c.ends, c.data, st.class.absent[0], c.stuck, st.min)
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
	stuck    []uint8
}

// optionalByte does not branch on the byte, which is hard to predict.
func (c *cursors) optionalByte(members *byteSet) {
	data, positions, ends := c.data, c.at, c.ends[:len(c.at)]
	for row, at := range positions {
		if at < len(data) {
			positions[row] = at + flag(members[data[at]])&flag(at < ends[row])
		}
	}
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (c *cursors) span(st *step) {
	for row, at := range c.at {
		if c.at[row] = st.class.span(c.data[:c.ends[row]], at); c.at[row]-at < st.min {
			c.stuck[row] = 1
		}
	}
}

// toEnd takes opRest and opEnd, which differ in how much they let remain.
func (c *cursors) toEnd(st *step) {
	least, most := st.min, st.max
	for row, end := range c.ends[:len(c.at)] {
		if left := end - c.at[row]; left < least || left > most {
			c.stuck[row] = 1
		}
	}
	copy(c.at, c.ends)
}
