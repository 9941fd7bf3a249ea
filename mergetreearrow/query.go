// Package mergetreearrow gives the result of a query as Apache Arrow record batches.
// It is a package of its own so that other programs do not link Arrow.
package mergetreearrow

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/mergetree/mergetree"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/toarrow"
	"github.com/mergetree/mergetree/internal/session"
)

// Query runs a query on a database that the mergetree driver opened. The caller must release the
// reader, which stops the query, and should check its Err once Next has returned false.
//
// A record batch has a few thousand rows. It is in Go's heap and stays valid for as long as it is
// referred to. The row of WITH TOTALS is left out.
func Query(ctx context.Context, db mergetree.Querier, query string, args ...any) (array.RecordReader, error) {
	r := &reader{}
	rows, err := db.QueryContext(session.WithPreparer(ctx, r.preparer), query, args...)
	if err != nil {
		return nil, err
	}
	if r.schema == nil {
		return nil, cmp.Or(rows.Close(), errors.New("mergetreearrow.Query needs a database that the mergetree driver opened"))
	}
	r.rows = rows
	r.Retain()
	return r, nil
}

type reader struct {
	rows       *sql.Rows // each is a record batch
	schema     *arrow.Schema
	current    arrow.RecordBatch
	err        error
	references atomic.Int64
}

func (r *reader) preparer(header session.Header) (session.Prepare[any], error) {
	converter, err := toarrow.NewConverter(header.Names, header.Types, header.Options)
	if err != nil {
		return nil, err
	}
	r.schema = converter.Schema
	keep, err := session.Copy(header)
	return func(a *vector.Arena, borrowed vector.Batch) (any, error) {
		batch, err := keep(a, borrowed)
		if err != nil {
			return nil, err
		}
		return converter.Convert(batch)
	}, err
}

func (r *reader) Next() bool {
	if r.current = nil; r.err == nil && r.rows.Next() {
		r.err = r.rows.Scan(&r.current)
	}
	return r.current != nil
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.current }
func (r *reader) Record() arrow.RecordBatch      { return r.current }
func (r *reader) Err() error                     { return cmp.Or(r.err, r.rows.Err()) }
func (r *reader) Retain()                        { r.references.Add(1) }

func (r *reader) Release() {
	if r.references.Add(-1) == 0 {
		r.err = cmp.Or(r.err, r.rows.Close())
	}
}
