package sorting

import (
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// MostTop is the largest limit for which a Top is better than a Sorter.
const MostTop = 1 << 16

// Top keeps the first few rows in an order. Its threshold rejects most rows before any is copied.
type Top struct {
	*Threshold
	team    *workers.Team
	columns []*types.Type
	limit   int
	locals  workers.Local[candidates]
}

// candidates is the rows that one worker keeps.
type candidates struct {
	rows, spare *vector.Tuple
	account     memory.Account
}

// NewTop returns a Top for the first limit rows, at least one, in the threshold's order.
func NewTop(team *workers.Team, columns []*types.Type, threshold *Threshold, limit int) *Top {
	return &Top{threshold, team, columns, limit, workers.NewLocal(team, func() *candidates {
		c := &candidates{account: memory.Account{Budget: team.Budget}}
		c.rows, c.spare = newRows(&c.account, columns), newRows(&c.account, columns)
		return c
	})}
}

// Add takes in a batch. Different workers may call it at the same time.
func (t *Top) Add(w *workers.Worker, batch vector.Batch) error {
	a := w.Arena
	defer a.Rewind(a.Mark())
	rows := t.survivors(a, batch)
	if len(rows) == 0 {
		return nil
	}
	if len(rows) > 2*t.limit { // narrow them down by their keys alone
		best, err := t.order.Permutation(w, t.order.keysOf(a, batch.Columns, rows), t.limit)
		if err != nil {
			return err
		}
		rows = vector.Gather(a, rows, best)
	}
	c := t.locals.Of(w)
	c.rows.AppendRows(asTuple(batch), rows)
	if c.rows.Rows >= 2*t.limit || c.rows.Rows >= t.limit && t.Bound() == nil {
		return t.compact(w, c)
	}
	return nil
}

// compact sorts a worker's rows, drops those beyond the limit, and moves the threshold.
func (t *Top) compact(w *workers.Worker, c *candidates) error {
	defer w.Arena.Rewind(w.Arena.Mark())
	best, err := t.order.Permutation(w, c.rows.Batch(), t.limit)
	if err != nil {
		return err
	}
	c.spare.Reset()
	c.spare.AppendRows(c.rows, best)
	if c.rows, c.spare = c.spare, c.rows; c.rows.Rows == t.limit {
		last := make([]vector.Vector, len(t.columns))
		for _, key := range t.order {
			value := vector.New(t.columns[key.Column])
			value.AppendRow(c.rows.Fields[key.Column], t.limit-1)
			last[key.Column] = value
		}
		t.tighten(last)
	}
	return nil
}

// Finish gives the first rows to emit, in order and in the leader.
func (t *Top) Finish(emit func(*workers.Worker, vector.Batch) error) error {
	w := t.team.Leader()
	all := t.locals.Of(w)
	for c := range t.locals.All() {
		if c == all {
			continue
		}
		if all.rows.Append(c.rows); all.rows.Rows >= 2*t.limit {
			if err := t.compact(w, all); err != nil {
				return err
			}
		}
	}
	if err := t.compact(w, all); err != nil {
		return err
	}
	return emitSlices(w, all.rows.Batch(), emit)
}

// Close releases the rows.
func (t *Top) Close() {
	for c := range t.locals.All() {
		c.account.Close()
	}
}
