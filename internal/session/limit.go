package session

import (
	"context"
	"strconv"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/parse"
)

// rowsBeforeLimit returns a function that tells how many rows a statement would at least give
// without its LIMIT, from how many it gave. It returns nil if the statement has no LIMIT.
//
// A query that sorts or groups is counted exactly, as in ClickHouse. That takes a second run,
// since the first keeps only the rows that can make the limit.
func (s *Session) rowsBeforeLimit(ctx context.Context, statement Statement, exact bool) func(int64) (int64, error) {
	query, ok := statement.Statement.(*parse.Select)
	if !ok || query.Limit == nil && query.Offset == nil {
		return nil
	}
	return func(given int64) (int64, error) {
		if limit := literalCount(query.Limit); query.Offset == nil && given < limit {
			return given, nil
		}
		if exact || query.GroupBy != nil || len(query.OrderBy) > 0 {
			return s.countUnlimited(ctx, statement, *query)
		}
		if given == 0 {
			return 0, nil
		}
		return given + literalCount(query.Offset), nil
	}
}

// literalCount returns the value of a whole number that is written out, or else 0.
func literalCount(e parse.Expr) int64 {
	if e == nil {
		return 0
	}
	n, _ := strconv.ParseInt(parse.Format(e), 10, 64)
	return max(0, n)
}

func (s *Session) countUnlimited(ctx context.Context, statement Statement, query parse.Select) (int64, error) {
	query.Limit, query.Offset, query.WithTies, query.WithTotals = nil, nil, false, false
	parsed := *statement.Parsed
	parsed.Statement = &parse.Select{
		Columns: []parse.Expr{&parse.Call{Name: "count"}}, From: &parse.Table{Query: &query}, Settings: query.Settings,
	}
	statement.Parsed = &parsed
	rows, err := Query(ctx, s, statement, Copy)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	var count uint64 // there is no row under empty_result_for_aggregation_by_empty_set
	err = drain(rows, func(batch vector.Batch) error {
		count = vector.At[uint64](batch.Columns[0], 0)
		return nil
	})
	return int64(count), err
}
