// Package fromparquet reads a Parquet file as vectors, of the types that ClickHouse infers for it.
package fromparquet

import (
	"fmt"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Reader is a file whose footer has been read. It holds nothing that must be closed.
type Reader struct {
	Names []string
	Types []*types.Type

	file    *file.Reader
	columns []*node
}

// Open reads the footer of a file of the given size.
func Open(source io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{}
	err := guard(func() (err error) {
		properties := parquet.NewReaderProperties(nil)
		properties.BufferedStreamEnabled = true // a page at a time
		if r.file, err = file.NewParquetReader(io.NewSectionReader(source, 0, size), file.WithReadProps(properties)); err != nil {
			return fmt.Errorf("not a whole Parquet file: %w", err)
		}
		root, m := r.file.MetaData().Schema.Root(), &mapper{}
		for i := range root.NumFields() {
			field := root.Field(i)
			column, err := m.field(field, position{})
			if err != nil {
				return fmt.Errorf("column %s: %w", field.Name(), err)
			}
			r.Names, r.Types, r.columns = append(r.Names, field.Name()), append(r.Types, column.typ), append(r.columns, column)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Rows returns the number of rows in the file.
func (r *Reader) Rows() int64 { return r.file.NumRows() }

// Batches yields the rows of the columns with the given numbers, in the file's order. The batches
// belong to the caller. An error is the last thing yielded.
func (r *Reader) Batches(columns []int) iter.Seq2[vector.Batch, error] {
	return func(yield func(vector.Batch, error) bool) {
		for i := range r.file.NumRowGroups() {
			group := &rowGroup{reader: r.file.RowGroup(i), chunks: map[int]*chunk{}}
			for left := group.reader.NumRows(); left > 0; left -= vector.BatchRows {
				batch, err := r.readBatch(group, columns, int(min(left, vector.BatchRows)))
				if !yield(batch, err) || err != nil {
					return
				}
			}
		}
	}
}

func (r *Reader) readBatch(group *rowGroup, columns []int, rows int) (vector.Batch, error) {
	batch, read := vector.Batch{Rows: rows}, map[int]vector.Vector{}
	for _, i := range columns {
		err := guard(func() (err error) {
			if read[i] == nil {
				read[i], _, err = r.columns[i].assemble(group, rows)
			}
			return err
		})
		if err != nil {
			return vector.Batch{}, fmt.Errorf("column %s: %w", r.Names[i], err)
		}
		batch.Columns = append(batch.Columns, read[i])
	}
	return batch, nil
}

// guard blames the file for a panic, which is how the library meets much of the damage.
func guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errs.Corrupt("a damaged Parquet file: %v", cause)
		}
	}()
	return read()
}

var errLevels = errs.Corrupt("a Parquet column has fewer or more values than its rows need")
