package session

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/result/extremes"
	"github.com/mergetree/mergetree/internal/result/format"
)

// A Writer shows a result, and may keep its batches. If it is a format.Result, it is also given the summary.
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
	start := time.Now()
	statement.shown = true
	rows, err := Query(ctx, s, statement, Copy)
	if err != nil {
		return stats.Stats{}, err
	}
	if len(rows.Names) == 0 {
		return rows.Close(), nil
	}
	var summary format.Summary
	out, err := open(rows.Header)
	if err == nil {
		summary.Extremes, err = show(rows, out)
	}
	figures := rows.Close()
	if result, ok := out.(format.Result); ok && err == nil {
		summary.RowsBeforeLimit = s.rowsBeforeLimit(ctx, statement, rows.ExactRowsBeforeLimit)
		summary.Elapsed, summary.RowsRead, summary.BytesRead = time.Since(start), figures.RowsRead, figures.BytesRead
		err = result.Summarize(summary)
	}
	if err != nil {
		return figures, err
	}
	return figures, out.Close()
}

// show writes the rows and the totals, and returns the extremes if they are wanted.
func show(rows *Rows[vector.Batch], out Writer) (bounds vector.Batch, err error) {
	err = drain(rows, func(batch vector.Batch) error {
		if rows.Extremes {
			bounds = extremes.Widen(rows.Types, bounds, batch)
		}
		return out.Write(batch)
	})
	if err == nil && rows.HasTotals() {
		if err = rows.NextTotals(); err == nil {
			err = drain(rows, out.Totals)
		}
	}
	return bounds, err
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

// Encloses reports whether a path of the operating system, named without links, lies in the opened place.
func (s *Session) Encloses(ctx context.Context, path string) (inside bool, err error) {
	err = s.instance.guarded(ctx, func(ctx context.Context) (err error) {
		inside, err = s.instance.catalog.Encloses(ctx, path)
		return err
	})
	return inside, err
}
