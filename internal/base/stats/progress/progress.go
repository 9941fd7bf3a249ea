// Package progress tells a caller how far a query has come.
package progress

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mergetree/mergetree/internal/base/stats"
)

// Progress is how far a statement has come, its subqueries included.
type Progress struct {
	// Rows counts the stored rows that have been dealt with, whether or not they passed a filter.
	Rows int64
	// TotalRows is what Rows will reach, as far as is known. It grows as each table's turn comes,
	// and a query with a LIMIT may end short of it.
	TotalRows int64
	// Bytes counts the compressed bytes that have been read.
	Bytes int64
	// BytesFetched counts what has come from stores, also before any row is read.
	BytesFetched int64
}

// interval is the least time between two reports, the last one aside.
const interval = 100 * time.Millisecond

type listenerKey struct{}

// Listen returns a context whose meters call report.
func Listen(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, listenerKey{}, report)
}

// A Meter adds up the work of a statement's workers. A nil Meter does nothing.
type Meter struct {
	rows, totalRows, bytes atomic.Int64
	fetches                *stats.Fetches

	mu       sync.Mutex // held during a report
	report   func(Progress)
	reported Progress
	timer    *time.Timer // nil once stopped
}

// Start returns a meter that must be stopped, or nil if nobody listens.
func Start(ctx context.Context, fetches *stats.Fetches) *Meter {
	report, _ := ctx.Value(listenerKey{}).(func(Progress))
	if report == nil {
		return nil
	}
	m := &Meter{report: report, fetches: fetches}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.timer = time.AfterFunc(interval, m.tick)
	return m
}

// Expect announces rows that are yet to be dealt with.
func (m *Meter) Expect(rows int64) {
	if m != nil {
		m.totalRows.Add(rows)
	}
}

// Advance records work that is done.
func (m *Meter) Advance(rows, bytes int64) {
	if m != nil {
		m.rows.Add(rows)
		m.bytes.Add(bytes)
	}
}

// Stop makes the last report. None is under way or to come when it returns.
func (m *Meter) Stop() {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer != nil {
		m.timer.Stop()
		m.timer = nil
		m.reportChange()
	}
}

func (m *Meter) tick() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer != nil {
		m.reportChange()
		m.timer.Reset(interval)
	}
}

func (m *Meter) reportChange() {
	rows := m.rows.Load()
	if now := (Progress{rows, max(m.totalRows.Load(), rows), m.bytes.Load(), m.fetches.Bytes.Load()}); now != m.reported {
		m.reported = now
		m.report(now)
	}
}
