package mergetree

import (
	"context"

	"github.com/mergetree/mergetree/internal/stats"
)

// Stats describes the work of one query, its subqueries included:
//
//	RowsRead    int64         rows of the granules that any column was read from
//	BytesRead   int64         compressed bytes of column data
//	PeakMemory  int64         the most bytes that counted against max_memory_usage
//	Indexes     []IndexStats  each index that was consulted, in order
type Stats = stats.Stats

// IndexStats says how much of a table one index left to read:
//
//	Table                          string  database.table
//	Index                          string  "partition", "primary key" or a skip index's name
//	PartsBefore, PartsAfter        int
//	GranulesBefore, GranulesAfter  int
type IndexStats = stats.IndexStats

type statsKey struct{}

// WithStats returns a context whose queries fill in stats when their rows are closed.
// Queries that run at the same time need a Stats each.
func WithStats(ctx context.Context, stats *Stats) context.Context {
	return context.WithValue(ctx, statsKey{}, stats)
}

func statsOf(ctx context.Context) *Stats {
	if wanted, _ := ctx.Value(statsKey{}).(*Stats); wanted != nil {
		return wanted
	}
	return new(Stats)
}
