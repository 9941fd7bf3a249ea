package mergetree

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"iter"

	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/session"
)

// A Batch is some rows of a result, column by column. It and its slices belong to the caller.
type Batch struct {
	names  []string
	values []any // a slice for each column
	nulls  [][]bool
	rows   int
}

// Len returns the number of rows.
func (b *Batch) Len() int { return b.rows }

// Columns returns the names of the columns. All batches of a result share the slice.
func (b *Batch) Columns() []string { return b.names }

// Nulls says which rows of a column are NULL. It is nil if the column is not Nullable.
func (b *Batch) Nulls(column int) []bool { return b.nulls[column] }

// Column returns the values of a column, counted from 0. Those of NULL rows are arbitrary.
//
// T is the type that scanning into *any gives, if that is a number, bool, string or
// time.Time: uint32 for UInt32, string for a Decimal. For all other columns it is any.
func Column[T any](b *Batch, column int) ([]T, error) {
	if column < 0 || column >= len(b.values) {
		return nil, fmt.Errorf("there is no column %d among %d", column, len(b.values))
	}
	values, ok := b.values[column].([]T)
	if !ok {
		return nil, fmt.Errorf("column %s is a %T, not a %T", b.names[column], b.values[column], values)
	}
	return values, nil
}

// A Querier is a *sql.DB, *sql.Conn or *sql.Tx of this driver.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

type batchesKey struct{}

// Batches runs a query and yields its result a few thousand rows at a time, which spares
// the work that database/sql does for each row. An error is the last thing yielded.
// The row of WITH TOTALS is left out.
func Batches(ctx context.Context, db Querier, query string, args ...any) iter.Seq2[*Batch, error] {
	return func(yield func(*Batch, error) bool) {
		rows, err := db.QueryContext(context.WithValue(ctx, batchesKey{}, true), query, args...)
		if err != nil {
			yield(nil, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var batch *Batch
			if rows.Scan(&batch) != nil || batch == nil {
				yield(nil, cmp.Or(rows.Err(), errors.New("mergetree.Batches needs a database that the mergetree driver opened")))
				return
			}
			if !yield(batch, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// batchRows passes each batch through database/sql as a row of one value.
type batchRows struct {
	result *session.Rows[any]
	stats  *Stats
}

// batchPreparer returns nil unless the context asks for whole batches.
func (c *conn) batchPreparer(ctx context.Context) session.Preparer {
	if ctx.Value(batchesKey{}) == nil {
		return session.PreparerOf(ctx)
	}
	return func(header session.Header) (session.Prepare[any], error) {
		converters, err := convertersFor(header, c.widenIntegers)
		return func(a *vector.Arena, rows vector.Batch) (any, error) {
			batch := &Batch{header.Names, make([]any, len(converters)), make([][]bool, len(converters)), rows.Rows}
			for i, converter := range converters {
				batch.values[i], batch.nulls[i] = converter.Slice(a, rows.Columns[i])
			}
			return batch, nil
		}, err
	}
}

func (*batchRows) Columns() []string { return []string{"batch"} }

func (r *batchRows) Next(dest []driver.Value) (err error) {
	dest[0], err = r.result.Next()
	return err
}

func (r *batchRows) Close() error {
	*r.stats = r.result.Close()
	return nil
}
