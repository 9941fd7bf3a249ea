package plan

// A Table is one use of a MergeTree table in a query.
type Table struct{}
