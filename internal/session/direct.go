package session

import (
	"cmp"
	"context"

	"github.com/mergetree/mergetree/engine"
	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/settings"
	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/base/stats/progress"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/bind"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/vfs"
	"github.com/mergetree/mergetree/parse"
)

// A Direct is a statement whose caller binds and runs the plans, to work on a table part by part.
type Direct struct {
	*bind.Binder
	Progress *progress.Meter
	run      *run
}

// Direct calls work once, as one statement, under the session's settings as adjust leaves them.
func (s *Session) Direct(ctx context.Context, adjust func(*settings.Settings), work func(*Direct) error) (figures stats.Stats, err error) {
	adjusted := *s
	adjust(&adjusted.settings)
	err = vfs.Within(ctx, func(ctx context.Context) error {
		return errs.Guard(func() error {
			r, err := adjusted.newRun(ctx, Statement{Parsed: new(parse.Parsed)})
			if err != nil {
				return err
			}
			defer func() { figures = r.finish() }()
			r.query.HoldEarly = true
			err = work(&Direct{r.binder, r.query.Progress, r})
			return cmp.Or(r.checkZone(), err)
		})
	})
	return figures, err
}

// Stream optimizes a plan and lends its batches to consume. With one thread they come in turn.
func (d *Direct) Stream(node plan.Node, consume func(vector.Batch) error) error {
	node, err := d.run.optimize(node)
	if err != nil {
		return err
	}
	return d.run.query.Run(node, func(_ *engine.Worker, batch vector.Batch) error { return consume(batch) })
}
