package final

import (
	"slices"
	"sort"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/scan"
)

// A cursor holds the next rows that one part has in a slice.
type cursor struct {
	*merge
	input
	slice  *slice
	reader *scan.Reader

	rows, spare *vector.Tuple
	next        int // the rows before it have been merged
	account     memory.Account
}

func (m *merge) newCursor(w *workers.Worker, s *slice, from input) *cursor {
	c := &cursor{merge: m, input: input{from.part, slices.Clone(from.ranges)}, slice: s}
	c.reader, c.account.Budget = m.merging.NewReader(w, c.add), w.Budget
	c.rows = newRows(&c.account, m.types)
	return c
}

func newRows(account *memory.Account, columns []*types.Type) *vector.Tuple {
	rows := &vector.Tuple{Fields: make([]vector.Vector, len(columns))}
	for i, t := range columns {
		rows.Fields[i] = vector.NewIn(account, t)
	}
	return rows
}

func (c *cursor) close() {
	c.reader.Close()
	c.account.Close()
}

// exhausted reports whether the cursor has nothing more to read.
func (c *cursor) exhausted() bool { return len(c.ranges) == 0 }

func (c *cursor) last() key { return key{c.rows.Fields, c.rows.Rows - 1} }

// before returns the number of the first row whose key is not below k.
func (c *cursor) before(k key) int {
	return c.next + sort.Search(c.rows.Rows-c.next, func(i int) bool {
		return c.order.Compare(c.rows.Fields, c.next+i, k.columns, k.row) >= 0
	})
}

// fill reads until the cursor has all rows of at least one key, or is exhausted.
func (c *cursor) fill(w *workers.Worker) error {
	if !c.exhausted() && c.unsorted[c.part.Index] {
		return c.readAndSort(w)
	}
	for !c.exhausted() && (c.next == c.rows.Rows || c.before(c.last()) == c.next) {
		if c.next > 0 {
			c.dropMerged(w.Arena)
		}
		if err := c.read(); err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) dropMerged(a *vector.Arena) {
	if c.spare == nil {
		c.spare = newRows(&c.account, c.types)
	}
	c.spare.Reset()
	c.spare.Append(c.rows.Slice(a, c.next, c.rows.Rows))
	c.rows, c.spare, c.next = c.spare, c.rows, 0
}

func (c *cursor) read() error {
	granules, err := c.part.Granules(c.Team.Context())
	if err != nil {
		return err
	}
	rest := &c.ranges[0]
	now := *rest
	rows := vector.BatchRows
	if c.part.Rows/granules.Len() < vector.BatchRows/2 { // perhaps because they are huge
		rows = min(rows, granulesPerPart*c.part.Rows/granules.Len())
	}
	for now.End = now.Begin + 1; now.End < rest.End && granules.Rows(now.Begin, now.End+1) <= rows; {
		now.End++
	}
	if err := c.reader.Read(c.part, now, rest.End); err != nil {
		return err
	}
	if rest.Begin = now.End; rest.Begin == rest.End {
		c.ranges = c.ranges[1:]
	}
	if c.exhausted() {
		c.reader.Close()
	}
	return nil
}

// add keeps the rows of a batch that lie in the slice.
func (c *cursor) add(w *workers.Worker, batch vector.Batch) error {
	columns, err := c.program.Run(w.Arena, batch)
	if err != nil {
		return err
	}
	var rows vector.Vector = &vector.Tuple{Fields: columns, Rows: batch.Rows}
	from, to := c.find(columns, batch.Rows, c.slice.low, 0), c.find(columns, batch.Rows, c.slice.high, batch.Rows)
	if to-from < batch.Rows {
		rows = rows.Slice(w.Arena, from, max(from, to))
	}
	start := c.rows.Rows
	if c.rows.Append(rows); c.key.DependsOnZone() {
		return c.checkJoint(start)
	}
	return nil
}

// find returns the first of some rows whose primary key is not below a bound, or unbounded if there is no bound.
func (c *cursor) find(columns []vector.Vector, rows int, bound key, unbounded int) int {
	if bound.columns == nil {
		return unbounded
	}
	own := make([]vector.Vector, len(columns))
	for i, column := range bound.columns {
		own[c.order[i].Column] = column
	}
	return sort.Search(rows, func(i int) bool { return c.order[:len(bound.columns)].Compare(columns, i, own, bound.row) >= 0 })
}
