package mergetree

import (
	"context"

	"github.com/mergetree/mergetree/internal/base/stats/progress"
)

// Progress is how far a statement has come, its subqueries included:
//
//	Rows          int64  stored rows that have been dealt with, whether or not they passed a filter
//	TotalRows     int64  what Rows will reach, as far as is known; a LIMIT may end the query short of it
//	Bytes         int64  compressed bytes that have been read
//	BytesFetched  int64  what has come from object stores, also while the database is being opened
type Progress = progress.Progress

// WithProgress returns a context whose statements call report while their figures change: at
// most ten times a second, from another goroutine, and once more as their rows are closed.
// The calls for one statement never overlap, and none comes after Close has returned.
// So report may cancel the context, but must not use the rows.
//
// The figures start again if a running server replaces a part and the statement is retried.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return progress.Listen(ctx, report)
}
