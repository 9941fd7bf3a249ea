package mergetree

import (
	"context"

	"github.com/mergetree/mergetree/internal/base/stats"
)

// Stats describes the work of one query, its subqueries included:
//
//	RowsRead      int64         rows of the granules that any column was read from
//	BytesRead     int64         compressed bytes of column data
//	Requests      int64         reads and listings that object stores were asked for
//	BytesFetched  int64         what those reads brought, of data and metadata
//	PeakMemory    int64         the most bytes that counted against max_memory_usage
//	Indexes       []IndexStats  each index that was consulted, in order
//	Lost          []Loss        what the setting salvage left out
//
// What opening the database fetched counts towards the next query.
type Stats = stats.Stats

// IndexStats says how much of a table one index left to read:
//
//	Table                          string  database.table
//	Index                          string  "partition", "primary key" or a skip index's name
//	PartsBefore, PartsAfter        int
//	GranulesBefore, GranulesAfter  int
type IndexStats = stats.IndexStats

// A Loss is consecutive rows of one part that a query with salvage=1 could not read:
//
//	Table                   string  database.table
//	Part                    string
//	FirstGranule, Granules  int     counted from 0 in the part; no granules means the part could not be opened
//	FirstRow, Rows          int     no rows means that their number is unknown
//	Cause                   string  the error that the query would have ended with
type Loss = stats.Loss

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
