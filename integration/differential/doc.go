// Package differential makes random tables and queries, and compares this engine's answers
// with those of real ClickHouse on the same files.
//
// A seed decides one round: two tables, their histories and the queries. Every query has one
// right answer: an order ends in the unique column id, and aggregates that depend on the order
// of rows get a sorted input or a sorted result.
package differential
