package session

import (
	"context"
	"errors"
	"io"

	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/data/vector"
)

// A Writer shows a result. A format.Result is one.
type Writer interface {
	Write(vector.Batch) error
	Totals(vector.Batch) error
	Close() error
}

// Copy is the preparer that keeps batches as vectors.
func Copy(header Header) (Prepare[vector.Batch], error) {
	return func(_ *vector.Arena, batch vector.Batch) (vector.Batch, error) {
		kept := vector.Batch{Columns: make([]vector.Vector, len(batch.Columns)), Rows: batch.Rows}
		for i, column := range batch.Columns {
			kept.Columns[i] = vector.Clone(header.Types[i], column)
		}
		return kept, nil
	}, nil
}

// Show runs a statement and gives its result, if it has one, to the writer that open makes for it.
func (s *Session) Show(ctx context.Context, statement Statement, open func(Header) (Writer, error)) (stats.Stats, error) {
	rows, err := Query(ctx, s, statement, Copy)
	if err != nil {
		return stats.Stats{}, err
	}
	if len(rows.Names) > 0 {
		err = show(rows, open)
	}
	return rows.Close(), err
}

func show(rows *Rows[vector.Batch], open func(Header) (Writer, error)) error {
	out, err := open(rows.Header)
	if err == nil {
		err = drain(rows, out.Write)
	}
	if err == nil && rows.HasTotals() {
		if err = rows.NextTotals(); err == nil {
			err = drain(rows, out.Totals)
		}
	}
	if err != nil {
		return err
	}
	return out.Close()
}

func drain(rows *Rows[vector.Batch], write func(vector.Batch) error) error {
	for {
		batch, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = write(batch)
		}
		if err != nil {
			return err
		}
	}
}
