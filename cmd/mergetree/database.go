package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	_ "github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/lex"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
)

// A database is one connection, so that USE and SET last.
type database struct {
	pool *sql.DB
	conn *sql.Conn
}

func open(ctx context.Context, dsn string) (*database, error) {
	pool, err := sql.Open("mergetree", dsn)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &database{pool, conn}, nil
}

func (db *database) close() {
	_ = errors.Join(db.conn.Close(), db.pool.Close()) // nothing was written, so nothing can be lost
}

// withSession reaches the engine's vectors, which keep what Go values lose, such as a Map's order.
func (db *database) withSession(work func(*session.Session) error) error {
	return db.conn.Raw(func(conn any) error {
		return work(conn.(interface{ Session() *session.Session }).Session())
	})
}

// texts returns a query's rows with every value as text.
func (db *database) texts(ctx context.Context, query string, args ...any) (all [][]string, err error) {
	rows, err := db.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	for rows.Next() {
		row, targets := make([]string, len(names)), make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// A table is the full name of one.
type table parse.TableName

func (t table) String() string { return t.Database + "." + t.Table }
func (t table) quoted() string { return lex.BackQuote(t.Database) + "." + lex.BackQuote(t.Table) }

// storedTables picks the tables that have parts. One without an engine has a definition that cannot be read.
const storedTables = "(engine LIKE '%MergeTree' OR engine = '')"

// tables finds the named tables, or all if no name is given. A bare name is of the current database.
func (db *database) tables(ctx context.Context, names []string) (found []table, err error) {
	rows, err := db.texts(ctx, "SELECT database, name, currentDatabase() FROM system.tables WHERE "+storedTables+" ORDER BY database, name")
	if err != nil {
		return nil, err
	}
	var all []table
	var known []string
	for _, row := range rows {
		t := table{Database: row[0], Table: row[1]}
		all, known = append(all, t), append(known, t.String())
	}
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(rows, func(row []string) bool { return row[1] == name && row[0] == row[2] })
		if i < 0 {
			i = slices.Index(known, name)
		}
		if i < 0 {
			for _, t := range all {
				known = append(known, t.Table)
			}
			return nil, fmt.Errorf("%w; mergetree inspect DSN lists the tables", errs.Unknown("MergeTree table", name, known))
		}
		found = append(found, all[i])
	}
	return found, nil
}
