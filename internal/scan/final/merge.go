package final

import (
	"math"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/storage/part"
)

// run pushes the rows of one slice.
func (m *merge) run(w *workers.Worker, s slice) error {
	only := s.inputs[0]
	if len(s.inputs) > 1 || !m.isMerged(only.part) {
		return m.mergeInputs(w, &s)
	}
	// Only the granules at the edges can have rows of other slices, so the rest need no keys.
	inner := part.MarkRange{Begin: only.ranges[0].Begin, End: only.ranges[len(only.ranges)-1].End}
	if s.low.columns != nil {
		inner.Begin++
	}
	if s.high.columns != nil {
		inner.End = max(inner.Begin, inner.End-1)
	}
	edge := func(granules part.MarkRange) error {
		s.inputs = []input{{only.part, intersect(only.ranges, granules)}}
		return m.mergeInputs(w, &s)
	}
	if err := edge(part.MarkRange{End: inner.Begin}); err != nil {
		return err
	}
	reader := m.plain.NewReader(w, m.out)
	defer reader.Close()
	for _, granules := range intersect(only.ranges, inner) {
		if err := reader.Read(only.part, granules, granules.End); err != nil {
			return err
		}
	}
	return edge(part.MarkRange{Begin: inner.End, End: math.MaxInt})
}

func (m *merge) mergeInputs(w *workers.Worker, s *slice) error {
	cursors := make([]*cursor, len(s.inputs))
	for i, from := range s.inputs {
		cursors[i] = m.newCursor(w, s, from)
	}
	account := &memory.Account{Budget: w.Budget}
	block := newRows(account, m.types)
	defer func() {
		for _, c := range cursors {
			c.close()
		}
		account.Close()
	}()
	for mark := w.Arena.Mark(); ; w.Arena.Rewind(mark) {
		bound, err := m.fill(w, cursors)
		if err != nil {
			return err
		}
		g, err := m.group(w, takeBefore(w.Arena, cursors, bound), block)
		if err != nil {
			return err
		}
		if err := m.emit(w, g); err != nil || bound.columns == nil {
			return err
		}
	}
}

// fill returns the key below which the cursors hold all rows. There is none once they hold everything.
func (m *merge) fill(w *workers.Worker, cursors []*cursor) (bound key, err error) {
	for _, c := range cursors {
		if err := c.fill(w); err != nil {
			return bound, err
		}
		if last := c.last(); !c.exhausted() && (bound.columns == nil || m.order.Compare(last.columns, last.row, bound.columns, bound.row) < 0) {
			bound = last
		}
	}
	return bound, w.Stopped()
}

// takeBefore advances the cursors to a bound, and returns the rows that each passed, if any.
func takeBefore(a *vector.Arena, cursors []*cursor, bound key) (runs []*vector.Tuple) {
	for _, c := range cursors {
		end := c.rows.Rows
		if bound.columns != nil {
			end = c.before(bound)
		}
		if end > c.next {
			runs, c.next = append(runs, c.rows.Slice(a, c.next, end).(*vector.Tuple)), end
		}
	}
	return runs
}

// group puts sorted runs together, in block if there are several.
func (m *merge) group(w *workers.Worker, runs []*vector.Tuple, block *vector.Tuple) (groups, error) {
	if len(runs) == 1 {
		return newGroups(w.Arena, runs[0].Batch(), vector.Sequence(w.Arena, runs[0].Rows), m.order), nil
	}
	block.Reset()
	for _, run := range runs {
		block.Append(run)
	}
	if block.Rows == 0 {
		return groups{}, nil
	}
	rows, err := m.order.Permutation(w, block.Batch(), block.Rows)
	if err != nil {
		return groups{}, err
	}
	return newGroups(w.Arena, block.Batch(), rows, m.order), nil
}

func (m *merge) emit(w *workers.Worker, g groups) error {
	if len(g.rows) == 0 {
		return nil
	}
	batch, err := m.rule(w, g)
	if err != nil {
		return err
	}
	const most = 4 * vector.BatchRows
	mark := w.Arena.Mark()
	for from := 0; from < batch.Rows; from += most {
		piece := batch
		if batch.Rows > most {
			piece = batch.Slice(w.Arena, from, min(from+most, batch.Rows))
		}
		if err := m.out(w, piece); err != nil {
			return err
		}
		w.Arena.Rewind(mark)
	}
	return nil
}
