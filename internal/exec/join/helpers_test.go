package join

import (
	"context"
	"testing"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// A source gives the batches of one side, by number.
type source struct {
	batches int
	batch   func(a *vector.Arena, i int) vector.Batch
}

func sourceOf(batch vector.Batch, rows int) source {
	return source{(batch.Rows + rows - 1) / rows, func(a *vector.Arena, i int) vector.Batch {
		return batch.Slice(a, i*rows, min((i+1)*rows, batch.Rows))
	}}
}

// A setup is the conditions under which a join runs.
type setup struct {
	threads int
	budget  *memory.Budget
	options Options
}

// run runs a join as the engine does, and returns it closed.
func (s setup) run(tb testing.TB, node *plan.Join, left, right source, out workers.Sink) *Join {
	tb.Helper()
	team := workers.NewPool(s.threads).NewTeam(context.Background(), s.threads, s.budget)
	defer team.Close()
	j, err := New(node, team, s.options, out)
	if err != nil {
		tb.Fatal(err)
	}
	defer j.Close()
	feed := func(from source, to workers.Sink) func() error {
		return func() error {
			return team.Each(s.threads, from.batches, func(w *workers.Worker, i int) error { return to(w, from.batch(w.Arena, i)) })
		}
	}
	for _, step := range []func() error{feed(right, j.Add), j.Build, feed(left, j.Probe), j.Finish} {
		if err := errs.Guard(step); err != nil {
			tb.Fatal(err)
		}
	}
	return j
}
