package mergetree

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/session"
)

type conn struct {
	session       *session.Session
	widenIntegers bool
	owner         *connector // set if closing the connection closes that too
}

var (
	_ driver.Pinger             = (*conn)(nil)
	_ driver.QueryerContext     = (*conn)(nil)
	_ driver.ExecerContext      = (*conn)(nil)
	_ driver.ConnPrepareContext = (*conn)(nil)
	_ driver.ConnBeginTx        = (*conn)(nil)
	_ driver.NamedValueChecker  = (*conn)(nil)
	_ driver.SessionResetter    = (*conn)(nil)
	_ driver.Validator          = (*conn)(nil)
)

// Session lets the command, through sql.Conn.Raw, format vectors instead of Go values.
func (c *conn) Session() *session.Session { return c.session }

func (c *conn) Ping(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.session.Ping(ctx)
}

// CheckNamedValue accepts everything, since the default would refuse slices, maps and large uint64s.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

// IsValid is there so that a cancelled transaction does not cost its connection.
func (*conn) IsValid() bool { return true }

func (c *conn) ResetSession(ctx context.Context) error {
	c.session.Reset(ctx)
	return nil
}

func (c *conn) Close() error {
	if c.owner != nil {
		return c.owner.Close()
	}
	return nil
}

func (c *conn) Prepare(query string) (driver.Stmt, error) { return c.prepare(query) }

func (c *conn) PrepareContext(_ context.Context, query string) (driver.Stmt, error) {
	return c.prepare(query)
}

func (c *conn) prepare(query string) (*stmt, error) {
	parsed, err := c.session.Parse(query)
	if err != nil {
		return nil, err
	}
	return &stmt{c, parsed}, nil
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(ctx, args)
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.prepare(query)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(ctx, args)
}

func (*conn) Begin() (driver.Tx, error) { return tx{}, nil }

func (*conn) BeginTx(_ context.Context, options driver.TxOptions) (driver.Tx, error) {
	switch level := sql.IsolationLevel(options.Isolation); level {
	case sql.LevelDefault, sql.LevelReadUncommitted, sql.LevelReadCommitted:
		return tx{}, nil
	default:
		return nil, errs.Unsupported("the isolation level %v: each statement sees the parts that are active when it starts, which is Read Committed", level)
	}
}

// A tx does nothing: no statement writes, and each sees the parts that are active when it starts.
type tx struct{}

func (tx) Commit() error   { return nil }
func (tx) Rollback() error { return nil }
