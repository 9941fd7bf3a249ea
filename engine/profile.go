package engine

import (
	"time"

	"github.com/mergetree/mergetree/internal/base/stats"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// Analyze runs a plan for nothing but what each of its nodes does.
func (q *Query) Analyze(node plan.Node) (work map[plan.Node]*stats.Work, err error) {
	work = map[plan.Node]*stats.Work{}
	return work, q.do(func(x *execution) error {
		x.work = work
		return x.execute(node, demand{}, func(*Worker, vector.Batch) error { return nil })
	})
}

func (x *execution) profile(node plan.Node, out workers.Sink, run func(out workers.Sink) error) error {
	above := workers.NewLocal(x.team, func() *stats.Work { return new(stats.Work) })
	start := time.Now()
	err := run(func(w *Worker, batch vector.Batch) error {
		own, start := above.Of(w), time.Now()
		err := out(w, batch)
		own.Rows, own.Time = own.Rows+int64(batch.Rows), own.Time+time.Since(start)
		return err
	})
	elapsed, longest := time.Since(start), time.Duration(0)
	if x.work[node] == nil {
		x.work[node] = new(stats.Work)
	}
	for own := range above.All() {
		x.work[node].Rows += own.Rows
		longest = max(longest, own.Time)
	}
	x.work[node].Time += elapsed - longest
	return err
}

// profileAll is for nodes whose work the operator above them does. Each gets that operator's rows and time.
func (x *execution) profileAll(nodes []plan.Node, out workers.Sink, run func(out workers.Sink) error) error {
	if x.work == nil || len(nodes) == 0 {
		return run(out)
	}
	return x.profile(nodes[0], out, func(out workers.Sink) error { return x.profileAll(nodes[1:], out, run) })
}
