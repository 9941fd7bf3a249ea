package scan

import (
	"sync/atomic"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
)

// A Quota counts what all scans of a statement read, against max_rows_to_read and max_bytes_to_read.
// A nil one has no limit.
type Quota struct {
	limits      *settings.Settings
	rows, bytes atomic.Int64
}

// NewQuota returns nil unless the settings have such a limit.
func NewQuota(limits *settings.Settings) *Quota {
	if limits.MaxRowsToRead == 0 && limits.MaxBytesToRead == 0 {
		return nil
	}
	return &Quota{limits: limits}
}

// Charge counts rows, and bytes as they are in memory. It fails if that passes a limit in the mode throw.
func (q *Quota) Charge(rows, bytes int) error {
	if q == nil {
		return nil
	}
	q.rows.Add(int64(rows))
	if q.bytes.Add(int64(bytes)); q.limits.ReadOverflow != settings.Throw {
		return nil
	}
	return q.overflow()
}

// Stops reports whether a reader that has come so many rows far is to break off. Each gets a block, as in ClickHouse.
func (q *Quota) Stops(rows int) bool {
	return q != nil && q.limits.ReadOverflow != settings.Throw && int64(rows) >= q.limits.BlockRows && q.overflow() != nil
}

func (q *Quota) overflow() error {
	if limit := q.limits.MaxRowsToRead; limit > 0 && q.rows.Load() > limit {
		return errs.Limit("the query reads more rows than max_rows_to_read, which is %d", limit)
	}
	if limit := q.limits.MaxBytesToRead; limit > 0 && q.bytes.Load() > limit {
		return errs.Limit("the query reads more bytes than max_bytes_to_read, which is %d", limit)
	}
	return nil
}
