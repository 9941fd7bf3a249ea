package window

import (
	"cmp"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
)

// slide computes overlapping frames in linear time, and never takes a row out of a state.
//
// Each frame is split at a pivot, which stays in place until a frame starts beyond it. The tails that
// follow one pivot extend each other, and so do the heads before it if they are taken last to first.
// Each row is thus added to one head and one tail.
func (g *aggregation) slide(a *vector.Arena, c *cursor, frames []span, args vector.Batch) (vector.Vector, error) {
	h := &g.heads
	if h.each == nil {
		h.each, h.steps = g.of.New(c.account), g.of.New(c.account)
	}
	h.spans = h.spans[:0]
	for i, frame := range frames {
		if frame.start > h.pivot || frame.end < h.pivot {
			h.pivot, h.stepped = frame.end, 0
		}
		h.spans = append(h.spans, span{frame.start, h.pivot})
		frames[i].start = h.pivot
	}
	if err := h.compute(a, c, args); err != nil {
		return nil, err
	}
	if err := g.together(a, c, frames, args); err != nil {
		return nil, err
	}
	all := vector.Sequence(a, len(frames))
	if err := h.each.Merge(all, g.each, all); err != nil {
		return nil, err
	}
	return h.each.Results(a, all)
}

// stepRows is the distance between the starts of the heads that are kept from one batch to the next.
const stepRows = vector.BatchRows

// heads is the parts of some frames that lie before their pivots.
type heads struct {
	spans []span
	each  aggregate.States // a group for each span
	pivot uint32           // of the last span
	// Group k of steps has the (k+1)*stepRows rows before the pivot, so that a long head is not added up for every batch.
	steps   aggregate.States
	stepped int // how many groups of steps belong to this pivot
}

func (h *heads) restart() { h.pivot, h.stepped = 0, 0 }

func (h *heads) bytes() int {
	if h.each == nil {
		return 0
	}
	return h.each.Bytes() + h.steps.Bytes()
}

// compute fills each. It uses the spans up.
func (h *heads) compute(a *vector.Arena, c *cursor, args vector.Batch) error {
	last := len(h.spans) - 1
	into, from := vector.Alloc[uint32](a, last)[:0], vector.Alloc[uint32](a, last)[:0]
	next := h.spans[last]
	for i := last - 1; i >= 0; i-- {
		head := h.spans[i]
		if head.end == next.end && head.start <= next.start {
			h.spans[i].end = next.start
			into, from = append(into, uint32(i)), append(from, uint32(i+1))
		}
		next = head
	}
	steps := h.spans[last].rows() / stepRows
	h.spans[last].end -= uint32(steps * stepRows)
	if err := fill(a, c, h.each, h.spans, args); err != nil {
		return err
	}
	if steps > 0 {
		if err := h.step(a, c, steps, args); err != nil {
			return err
		}
		if err := h.each.Merge([]uint32{uint32(last)}, h.steps, []uint32{uint32(steps - 1)}); err != nil {
			return err
		}
	}
	return h.each.Merge(into, h.each, from)
}

// step makes sure that steps has the given number of groups for the present pivot.
func (h *heads) step(a *vector.Arena, c *cursor, steps int, args vector.Batch) error {
	if steps <= h.stepped {
		return nil
	}
	pieces := make([]span, steps)
	for k := range pieces {
		end := h.pivot - uint32(k*stepRows)
		pieces[k] = span{end - stepRows, end}
	}
	h.stepped = steps
	all := vector.Sequence(a, steps)
	return cmp.Or(fill(a, c, h.steps, pieces, args), h.steps.Merge(all[1:], h.steps, all[:steps-1]))
}
