// Package mergetree is a database/sql driver that queries ClickHouse's MergeTree files
// where they lie: in a server's data directory, a backup or a lone part. It needs no
// server and no cgo, takes no lock, and changes nothing.
//
//	import _ "github.com/mergetree/mergetree"
//
//	db, err := sql.Open("mergetree", "/var/lib/clickhouse?database=logs&max_threads=4")
//
// Queries are in ClickHouse's SQL, and give ClickHouse's answer or an error. [Config] lists the
// keys of a DSN, and [NewConnector] opens any [io/fs.FS].
//
// # Arguments
//
// The placeholders are ?, $1, @name and {name:Type}; the last two take [database/sql.Named].
// An argument acts as a literal: a slice is an array, so that "id IN ?" works, a map is a Map,
// and a [time.Time] is a DateTime that keeps its fraction beside a DateTime64.
//
// # Values
//
// Columns arrive as the Go types that clickhouse-go gives through database/sql, and scanned
// values stay valid for ever. The row of WITH TOTALS is a second result set.
// [Batches] gives whole columns instead, at the speed of the scan.
package mergetree
