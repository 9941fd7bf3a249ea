package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"math"
	"time"

	_ "github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/integration/clickhouse"
)

// A side runs a query to its end and returns the number of rows.
type side func(query string) (rows int, err error)

// A contest has both engines open on one directory.
type contest struct {
	dir    string
	db     *sql.DB
	server *clickhouse.Session
	runs   int
}

func openOurs(dir string) (*sql.DB, error) {
	return sql.Open("mergetree", dir+"?timezone=UTC&use_query_condition_cache=0")
}

func openTheirs(dir string) (*clickhouse.Session, error) {
	server, err := clickhouse.Open(dir)
	if err == nil {
		_, err = server.Query("SET use_query_condition_cache = 0", "Null")
	}
	return server, err
}

func (c *contest) ours(query string) (n int, err error) {
	rows, err := c.db.Query(query)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	row := make([]any, len(names))
	for i := range row {
		row[i] = new(any)
	}
	for ; err == nil && rows.Next(); n++ {
		err = rows.Scan(row...)
	}
	if err != nil {
		return 0, err
	}
	return n, rows.Err()
}

func (c *contest) theirs(query string) (int, error) {
	out, err := c.server.Query(query, "TSV")
	return bytes.Count(out, []byte("\n")), err
}

// An entry is one side with one query.
type entry struct {
	side
	query string
}

// race lets entries take turns, so that all meet the same noise, and returns the best time of each.
func (c *contest) race(sameRows bool, entries ...entry) ([]time.Duration, error) {
	best, rows := make([]time.Duration, len(entries)), make([]int, len(entries))
	for run := range c.runs {
		for i, e := range entries {
			start := time.Now()
			n, err := e.side(e.query)
			if elapsed := time.Since(start); run == 0 || elapsed < best[i] {
				best[i] = elapsed
			}
			if rows[i] = n; err != nil {
				return nil, fmt.Errorf("%s: %w", e.query, err)
			}
			if sameRows && n != rows[0] {
				return nil, fmt.Errorf("%s: %d rows against %d", e.query, rows[0], n)
			}
		}
	}
	return best, nil
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func milliseconds(d time.Duration) float64 { return ratio(d, time.Millisecond) }

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}
