package mergetreetest

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/mergetree/mergetree/internal/session"
	"github.com/mergetree/mergetree/internal/writer"
	"github.com/mergetree/mergetree/parse"
)

// A connector gives the driver's connections an editor.
type connector struct {
	driver.Connector
	editor *writer.Directory
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	inner, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	own := &conn{driverConn: inner.(driverConn)}
	own.Session().AllowEdits(c.editor)
	return own, nil
}

func (c connector) Close() error {
	c.editor.Close()
	return c.Connector.(io.Closer).Close()
}

// driverConn leaves out driver.SessionResetter. So SET and USE stay with a connection when it goes
// back to the pool, as they do with clickhouse-go, on which migrations rely.
type driverConn interface {
	driver.Conn
	driver.Pinger
	driver.QueryerContext
	driver.ExecerContext
	driver.ConnPrepareContext
	driver.ConnBeginTx
	driver.NamedValueChecker
	driver.Validator
	Session() *session.Session
}

// A conn adds clickhouse-go's batches to the driver's connection.
type conn struct {
	driverConn
	tx *tx // nil outside a transaction
}

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if _, err := c.driverConn.BeginTx(ctx, options); err != nil {
		return nil, err
	}
	c.tx = &tx{conn: c, ctx: ctx, batches: map[*batchStmt]session.Batch{}}
	return c.tx, nil
}

// A tx holds back only the rows of prepared INSERTs. ClickHouse has no transactions for the rest.
type tx struct {
	conn    *conn
	ctx     context.Context
	batches map[*batchStmt]session.Batch
	order   []session.Batch
}

func (t *tx) Commit() error {
	t.conn.tx = nil
	for _, batch := range t.order {
		if err := batch.Send(t.ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) Rollback() error {
	t.conn.tx = nil
	return nil
}

// batchOf starts a statement's batch when it is first asked for.
func (t *tx) batchOf(ctx context.Context, s *batchStmt) (session.Batch, error) {
	if t.batches[s] == nil {
		batch, err := t.conn.Session().StartBatch(ctx, session.Statement{Parsed: s.parsed})
		if err != nil {
			return nil, err
		}
		t.batches[s], t.order = batch, append(t.order, batch)
	}
	return t.batches[s], nil
}

func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	stmt, err := c.driverConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	parsed, err := c.Session().Parse(query)
	if err != nil || !takesRows(parsed) {
		return stmt, err
	}
	own := &batchStmt{stmt.(driverStmt), c, parsed}
	if c.tx != nil { // a server too finds an unknown table or column now
		_, err = c.tx.batchOf(ctx, own)
	}
	return own, err
}

// takesRows reports whether a prepared statement gets a row with each Exec.
func takesRows(parsed *parse.Parsed) bool {
	insert, ok := parsed.Statement.(*parse.Insert)
	return ok && (insert.AwaitsRows() || insert.Rows != nil && len(parsed.Placeholders) > 0)
}

type driverStmt interface {
	driver.Stmt
	driver.StmtQueryContext
	driver.StmtExecContext
}

// A batchStmt is a prepared INSERT. In a transaction its arguments are the columns in their order,
// whatever follows VALUES, which is how clickhouse-go takes them.
type batchStmt struct {
	driverStmt
	conn   *conn
	parsed *parse.Parsed
}

func (s *batchStmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	if s.conn.tx == nil {
		return s.driverStmt.ExecContext(ctx, args)
	}
	batch, err := s.conn.tx.batchOf(ctx, s)
	if err != nil {
		return nil, err
	}
	return driver.RowsAffected(0), batch.AddRow(args)
}

func (s *batchStmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	if s.conn.tx == nil {
		return s.driverStmt.QueryContext(ctx, args)
	}
	return nil, errors.New("a batch takes its rows through Exec")
}
