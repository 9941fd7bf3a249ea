package pattern

import (
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/kernel/simd"
)

// A linear program is a sequence of literals, optional literals and runs of a class that never give a
// character back, such as ^(\d{4})-(\d\d) or user=([^&]+). Every row takes the same steps in the same
// order, so each step can be one tight loop over a column, with no choice of step for each row.

// isOptionalLiteral reports whether a fork only chooses between taking a text and skipping it.
func (s *step) isOptionalLiteral() bool {
	return s.op == opFork && s.next.op == opLiteral && s.next.next == s.other
}

// linearSteps lists the steps from s on, or returns nil if they are not linear.
func (s *step) linearSteps() (steps []*step) {
	for s.op != opAccept {
		steps = append(steps, s)
		switch {
		case s.isOptionalLiteral():
			s = s.other
		case s.op == opLiteral, s.op == opSpan, s.op == opSave, s.op == opEnd, s.op == opPossessive && s.class.ascii:
			s = s.next
		default:
			return nil
		}
	}
	return steps
}

// columnwise reports whether the expression is linear, and has one place in a text to try first.
func (r *Regexp) columnwise() bool {
	p := r.program
	return p != nil && p.linear != nil && (p.anchored || p.prefix != nil)
}

// triesOnce reports whether a row that fails a linear program's first try has no match.
func (p *program) triesOnce() bool { return p.anchored && !p.forks }

// tileRows is how many rows take all steps before the next ones do, so that they stay in the first-level cache.
const tileRows = 256

// matchColumn tries each row once, from where bounds[1] says, and leaves the groups in bounds. It takes an optional
// literal wherever it can. A row that it marks as failed may thus have a match without one, or further on.
// Its spans take any bytes beyond ASCII.
func (p *program) matchColumn(column *vector.Strings, bounds [][]int, failed []uint8) {
	for from := 0; from < len(failed); from += tileRows {
		to := min(from+tileRows, len(failed))
		c := cursors{data: column.Data, at: bounds[1][from:to], ends: column.Offsets[from+1 : to+1], failed: failed[from:to]}
		for _, st := range p.linear {
			if st.op == opSave {
				copy(bounds[st.slot][from:], c.at)
				continue
			}
			if c.take(st); simd.Count(c.failed) == len(c.failed) {
				break
			}
		}
	}
}

// cursors are a position in each row. Those of failed rows mean nothing, but stay inside their rows.
type cursors struct {
	data     []byte
	at, ends []int
	failed   []uint8
}

func (c *cursors) take(st *step) {
	switch {
	case st.op == opLiteral:
		simd.SkipText(c.at, c.ends, c.data, st.text, c.failed, 1)
	case st.op == opFork:
		simd.SkipText(c.at, c.ends, c.data, st.next.text, c.failed, 0)
	case st.op == opEnd:
		c.requireEnd()
	case st.class.wide && len(st.class.absent) == 0:
		c.takeRest(st.min)
	case st.class.wide && len(st.class.absent) == 1:
		simd.SkipUntil(c.at, c.ends, c.data, st.class.absent[0], c.failed, st.min)
	case st.max == 1:
		c.takeByte(&st.class.bytes, st.min)
	default:
		c.takeRun(&st.class.bytes, st.min, st.max)
	}
}

func (c *cursors) requireEnd() {
	ends, failed := c.ends[:len(c.at)], c.failed[:len(c.at)]
	for row, at := range c.at {
		if at < ends[row] {
			failed[row] = 1
		}
	}
}

func (c *cursors) takeRest(least int) {
	if least > 0 {
		for row, at := range c.at {
			c.failed[row] |= uint8(flag(c.ends[row]-at < least))
		}
	}
	copy(c.at, c.ends)
}

// takeByte does not branch on the byte, which is hard to predict.
func (c *cursors) takeByte(members *byteSet, least int) {
	data, positions, ends, failed := c.data, c.at, c.ends[:len(c.at)], c.failed[:len(c.at)]
	for row, at := range positions {
		taken := 0
		if at < len(data) {
			taken = flag(members[data[at]]) & flag(at < ends[row])
		}
		if positions[row] = at + taken; taken < least {
			failed[row] = 1
		}
	}
}

func (c *cursors) takeRun(members *byteSet, least, most int) {
	ends, failed := c.ends[:len(c.at)], c.failed[:len(c.at)]
	for row, at := range c.at {
		text, taken := c.data[at:at+min(most, ends[row]-at)], 0
		for taken < len(text) && members[text[taken]] {
			taken++
		}
		if c.at[row] = at + taken; taken < least {
			failed[row] = 1
		}
	}
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
