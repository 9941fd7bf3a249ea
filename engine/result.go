package engine

import (
	"errors"
	"math"
	"sync"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// result executes the plan of a statement's own rows, within the limits on those.
func (x *execution) result(node plan.Node, want demand, out workers.Sink) error {
	limits, enough := x.env.Settings, new(workers.Enough)
	if limits.MaxResultRows > 0 || limits.MaxResultBytes > 0 {
		counter := &resultCounter{limits: limits, end: math.MaxInt64}
		out = counter.limit(out, enough)
	}
	err := enough.Filter(x.execute(node, want, out))
	if x.late != nil && errors.Is(err, x.late) && limits.TimeOverflow != settings.Throw {
		return nil
	}
	return err
}

// A resultCounter holds a result to max_result_rows and max_result_bytes.
type resultCounter struct {
	limits *settings.Settings

	mu          sync.Mutex
	rows, bytes int64
	end         int64 // the row at which to break off
}

func (c *resultCounter) limit(out workers.Sink, enough *workers.Enough) workers.Sink {
	return func(w *Worker, batch vector.Batch) error {
		rows, err := c.admit(batch)
		switch {
		case err != nil:
			return err
		case rows == batch.Rows:
			return out(w, batch)
		case rows > 0:
			if err := out(w, batch.Slice(w.Arena, 0, rows)); err != nil {
				return err
			}
		}
		return enough
	}
}

// admit counts a batch and returns how many of its rows belong to the result. Like ClickHouse,
// it breaks off at the end of the block in which a limit is reached.
func (c *resultCounter) admit(batch vector.Batch) (rows int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.rows
	c.rows += int64(batch.Rows)
	for _, column := range batch.Columns {
		c.bytes += int64(vector.Size(column))
	}
	maxRows, maxBytes, block := c.limits.MaxResultRows, c.limits.MaxResultBytes, max(c.limits.BlockRows, 1)
	throws, reachedAt := c.limits.ResultOverflow == settings.Throw, int64(0)
	switch {
	case maxRows > 0 && c.rows > maxRows:
		reachedAt, err = maxRows, errs.Limit("the result has more rows than max_result_rows, which is %d", maxRows)
	case maxBytes > 0 && c.bytes > maxBytes:
		reachedAt, err = c.rows, errs.Limit("the result has more bytes than max_result_bytes, which is %d", maxBytes)
	}
	if err == nil || throws {
		return batch.Rows, err
	}
	c.end = min(c.end, (reachedAt+block-1)/block*block)
	return int(min(max(c.end-before, 0), int64(batch.Rows))), nil
}
