// Package formats checks the output formats against real ClickHouse and DuckDB.
package formats
