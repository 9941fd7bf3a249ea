package window

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/function/aggregate"
	"github.com/mergetree/mergetree/internal/kernel/wide"
	"github.com/mergetree/mergetree/parse"
)

// A contest reports whether a row is picked rather than an earlier one.
type contest func(later, earlier uint32) bool

// contests holds the aggregates whose result is the first argument of one row that has no NULL.
// Each is given the values of the last argument.
var contests = map[string]func(keys vector.Vector) contest{
	"min": extreme(-1), "argMin": extreme(-1), "max": extreme(1), "argMax": extreme(1),
	"any":     func(vector.Vector) contest { return func(_, _ uint32) bool { return false } },
	"anyLast": func(vector.Vector) contest { return func(_, _ uint32) bool { return true } },
}

// extreme picks the least key for a sign of -1, and the greatest for 1. NaN loses to every number.
func extreme(sign int) func(vector.Vector) contest {
	return func(keys vector.Vector) contest {
		if decimals, ok := keys.(*vector.Fixed[wide.Int128]); ok { // as every sum of decimals is
			values := decimals.Values
			return func(later, earlier uint32) bool { return values[later].Cmp(values[earlier])*sign > 0 }
		}
		return func(later, earlier uint32) bool {
			return vector.Compare(keys, int(later), keys, int(earlier), vector.NullOrder(-sign))*sign > 0
		}
	}
}

// A picker computes such an aggregate in linear time, from a queue of the rows that can still be picked.
type picker struct {
	result  *types.Type
	contest func(keys vector.Vector) contest

	queue []uint32 // from front on: rows that ascend, none of which beats the one before
	front int
	next  uint32 // the first row that has not been offered
}

// newPicker returns nil for other aggregates, and for those whose states are quicker.
func newPicker(f *aggregate.Func, args []*types.Type) *picker {
	contest := contests[f.Name]
	if contest == nil || f.Cumulative || slices.ContainsFunc(args, (*types.Type).IsVariant) || !f.Type.Equal(args[0].WithoutLowCardinality()) {
		return nil
	}
	return &picker{result: f.Type, contest: contest}
}

func (p *picker) results(a *vector.Arena, c *cursor, args []vector.Vector) (vector.Vector, error) {
	if c.from == 0 {
		p.queue, p.front, p.next = p.queue[:0], 0, 0
	}
	_, valueNulls := vector.SplitNulls(a, args[0])
	keys, keyNulls := vector.SplitNulls(a, args[len(args)-1])
	beats, slides := p.contest(keys), c.frame.start.kind != parse.UnboundedPreceding
	fallbacks := vector.Repeat(vector.Default(p.result), c.rows())
	return fetch(a, c, p.result, args[0], fallbacks, func(_ int, start, end uint32) (int64, error) {
		for p.front < len(p.queue) && p.queue[p.front] < start {
			p.front++
		}
		for p.next = max(p.next, start); p.next < end; p.next++ {
			if p.next%vector.BatchRows == 0 {
				if err := c.stopped(); err != nil {
					return 0, err
				}
			}
			if (valueNulls == nil || valueNulls[p.next] == 0) && (keyNulls == nil || keyNulls[p.next] == 0) {
				p.offer(c.account, beats, slides)
			}
		}
		if p.front == len(p.queue) {
			return -1, nil
		}
		return int64(p.queue[p.front]), nil
	})
}

// offer queues the next row. One that loses is kept only if the winner may leave the frame before it.
func (p *picker) offer(account *memory.Account, beats contest, slides bool) {
	end := len(p.queue)
	for end > p.front && beats(p.next, p.queue[end-1]) {
		end--
	}
	if end > p.front && !slides {
		return
	}
	if p.queue = p.queue[:end]; end == cap(p.queue) {
		p.queue, p.front = slices.Delete(p.queue, 0, p.front), 0
		p.queue = memory.Grow(account, p.queue, len(p.queue)+vector.BatchRows)
	}
	p.queue = append(p.queue, p.next)
}
