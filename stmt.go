package mergetree

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/argument"
	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/parse"
)

// A stmt keeps a syntax tree. It is planned anew each time, since arguments and parts change.
type stmt struct {
	conn   *conn
	parsed *parse.Parsed
}

var (
	_ driver.StmtQueryContext = (*stmt)(nil)
	_ driver.StmtExecContext  = (*stmt)(nil)
)

func (*stmt) Close() error { return nil }

// NumInput leaves the counting to bind, whose errors name the argument.
func (*stmt) NumInput() int { return -1 }

func (s *stmt) bind(args []driver.NamedValue) (statement session.Statement, err error) {
	statement.Parsed, statement.Argument, err = argument.Match(s.parsed, args)
	return statement, err
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := s.bind(args)
	if err != nil {
		return nil, err
	}
	if preparer := s.conn.batchPreparer(ctx); preparer != nil {
		result, err := session.Query(ctx, s.conn.session, statement, preparer)
		if err != nil {
			return nil, err
		}
		return &batchRows{result, statsOf(ctx)}, nil
	}
	r := &rows{stats: statsOf(ctx), widenIntegers: s.conn.widenIntegers}
	if r.result, err = session.Query(ctx, s.conn.session, statement, r.preparer); err != nil {
		return nil, err
	}
	return r, nil
}

// ExecContext runs a statement to its end and drops its rows.
func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	statement, err := s.bind(args)
	if err != nil {
		return nil, err
	}
	result, err := session.Query(ctx, s.conn.session, statement, discard)
	if err != nil {
		return nil, err
	}
	for err == nil {
		_, err = result.Next()
	}
	if *statsOf(ctx) = result.Close(); !errors.Is(err, io.EOF) {
		return nil, err
	}
	return driver.RowsAffected(0), nil
}

func discard(session.Header) (session.Prepare[struct{}], error) {
	return func(*vector.Arena, vector.Batch) (struct{}, error) { return struct{}{}, nil }, nil
}

func (s *stmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), unnamed(args))
}

func (s *stmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), unnamed(args))
}

func unnamed(args []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return named
}
