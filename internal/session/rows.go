package session

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/mergetree/mergetree/engine"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/data/text"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/input"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// maxAttempts bounds the retries of a query whose parts a running server keeps replacing.
const maxAttempts = 20

// A Statement is a syntax tree with its arguments.
type Statement struct {
	*parse.Parsed
	Argument func(*parse.Placeholder) (bind.Argument, error) // may be nil
	// OpenFile serves file(). It is nil except in the command.
	OpenFile func(bind.File) (*input.Table, error)

	shown bool // its caller writes an output format, and so sees to INTO OUTFILE and extremes
}

// A Header describes a result's columns. A statement without a result has none.
type Header struct {
	Names []string
	Types []*types.Type
	text.Options
}

// A Prepare turns a borrowed batch into something that may be kept. Workers call it at the same time.
type Prepare[T any] func(*vector.Arena, vector.Batch) (T, error)

// Rows is a running statement. One goroutine uses it at a time, and must close it.
type Rows[T any] struct {
	Header

	ctx      context.Context
	access   *vfs.Access
	retry    bool
	run      *run
	prepare  Prepare[T]
	results  *engine.Results[T]
	totals   plan.Node
	first    T
	firstErr error
	held     bool // first and firstErr are yet to be returned
}

// Query starts a statement and waits for its first batch. Until then nobody has seen a row,
// so it starts again if the data changes underneath.
func Query[T any](ctx context.Context, s *Session, statement Statement, preparer func(Header) (Prepare[T], error)) (*Rows[T], error) {
	for attempt := 1; ; attempt++ {
		rows := &Rows[T]{retry: attempt > 1}
		rows.ctx, rows.access = vfs.Begin(ctx)
		s.instance.unreported.MoveTo(&rows.access.Fetches)
		err := errs.Guard(func() error { return rows.start(rows.ctx, s, statement, preparer) })
		if err = cmp.Or(errs.OfContext(rows.ctx), err); err == nil {
			return rows, nil
		}
		rows.Close()
		if !errors.Is(err, vfs.ErrChanged) || attempt == maxAttempts {
			return nil, err
		}
		rows.access.MoveTo(&s.instance.unreported)
	}
}

func (r *Rows[T]) start(ctx context.Context, s *Session, statement Statement, preparer func(Header) (Prepare[T], error)) (err error) {
	if vfs.IsInterruption(s.refusal) {
		s.Reset(ctx)
	}
	if statement.Outfile != nil && !statement.shown {
		return errs.Unsupported("INTO OUTFILE outside the mergetree command, since SQL must not write the host's files")
	}
	if r.run, err = s.newRun(ctx, statement); err != nil {
		return err
	}
	r.run.query.HoldEarly = r.retry
	query, err := r.run.planOrEdit(statement)
	if err != nil {
		return err
	}
	if query.Env.Settings.Extremes && len(query.Names) > 0 && !statement.shown {
		return errs.Unsupported("the setting extremes outside the mergetree command")
	}
	if query.Totals != nil { // now, while the query can still start again
		row, err := r.run.collect(query.Totals)
		if err != nil {
			return err
		}
		r.totals = &plan.Values{Output: query.Totals.Columns(), Batches: row}
	}
	r.Header = Header{Names: query.Names, Options: text.OptionsOf(query.Env.Settings)}
	for _, column := range query.Node.Columns() {
		r.Types = append(r.Types, column.Type())
	}
	if r.prepare, err = preparer(r.Header); err != nil {
		return err
	}
	if err := r.run.checkZone(); err != nil {
		return err
	}
	if err := r.stream(query.Node); err != nil {
		return err
	}
	r.first, r.firstErr = r.unlessRefuted(r.results.Next())
	if r.held = true; errors.Is(r.firstErr, io.EOF) {
		return nil
	}
	return r.firstErr
}

func (r *Rows[T]) stream(node plan.Node) error {
	node, err := r.run.optimize(node)
	if err == nil {
		r.results = engine.Stream(r.run.query, node, r.prepare)
	}
	return err
}

// Next returns the next batch, or io.EOF after the last.
func (r *Rows[T]) Next() (batch T, err error) {
	if r.held {
		batch, r.first, r.held = r.first, batch, false
		return r.unlessRefuted(batch, r.firstErr)
	}
	return r.unlessRefuted(r.results.Next())
}

// unlessRefuted withholds what may rest on a failed read or on the wrong time zone.
func (r *Rows[T]) unlessRefuted(batch T, err error) (T, error) {
	if refused := cmp.Or(errs.OfContext(r.ctx), r.run.checkZone()); refused != nil {
		var none T
		return none, refused
	}
	return batch, err
}

// HasTotals reports whether NextTotals has a row to give.
func (r *Rows[T]) HasTotals() bool { return r.totals != nil }

// NextTotals drops the remaining rows, so that Next gives the row of WITH TOTALS.
func (r *Rows[T]) NextTotals() error {
	totals := r.totals
	r.results.Close()
	r.totals, r.held = nil, false
	return errs.Guard(func() error { return r.stream(totals) })
}

// Close stops the statement and returns its figures.
func (r *Rows[T]) Close() stats.Stats {
	defer r.access.End()
	if r.results != nil {
		r.results.Close()
	}
	if r.run == nil {
		return stats.Stats{}
	}
	figures := r.run.finish()
	figures.Requests, figures.BytesFetched = r.access.Requests.Load(), r.access.Bytes.Load()
	return figures
}
