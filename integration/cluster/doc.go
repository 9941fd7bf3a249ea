// Package cluster tests the move to a ClickHouse server: the same queries and arguments go through
// this driver and through clickhouse-go, over the same files, and must give the same Go values.
package cluster
