package final

import (
	"fmt"

	"github.com/mergetree/mergetree/index"
	"github.com/mergetree/mergetree/internal/exec/workers"
)

// findUnsorted verifies the parts, if the key depends on the time zone.
func (m *merge) findUnsorted(parts []index.SelectedPart) error {
	if !m.key.DependsOnZone() {
		return nil
	}
	request := index.Request{Context: m.Team.Context(), Parallel: func(jobs int, job func(int) error) error {
		return m.Team.Each(m.Team.Size(), jobs, func(_ *workers.Worker, i int) error { return job(i) })
	}}
	m.unsorted = map[int]bool{}
	for i := range parts {
		switch result, err := m.key.VerifyOrder(request, &parts[i], m.isMerged(&parts[i])); {
		case err != nil:
			return err
		case result == index.Refuted && m.Env.AssumedZone != nil:
			return index.ErrNotUTC(m.Scan.Table, parts[i].TablePart)
		case result != index.Verified:
			m.unsorted[parts[i].Index] = true
		}
	}
	return nil
}

// readAndSort reads all rows of an unsorted part. The sort is stable, so later rows stay the newer ones.
func (c *cursor) readAndSort(w *workers.Worker) error {
	for !c.exhausted() {
		if err := c.read(); err != nil {
			return err
		}
	}
	rows, err := c.order.Permutation(w, c.rows.Batch(), c.rows.Rows)
	if err != nil {
		return err
	}
	sorted := newRows(&c.account, c.types)
	sorted.AppendRows(c.rows, rows)
	c.rows.Free()
	c.rows = sorted
	return nil
}

// checkJoint guards the one place where the order is not verified: across granules that an index has ruled out.
func (c *cursor) checkJoint(row int) error {
	if row > 0 && row < c.rows.Rows && !c.unsorted[c.part.Index] && c.order.Compare(c.rows.Fields, row-1, c.rows.Fields, row) > 0 {
		return fmt.Errorf("table %s, part %s was sorted in another time zone; FINAL needs the option timezone to name it", c.part.Table, c.part.Name)
	}
	return nil
}
