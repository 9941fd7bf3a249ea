package engine

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/join"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// Bounds on the right side whose keys go to the left side's scan.
const (
	// indexedKeys: more would rule out few granules.
	indexedKeys = 1 << 14
	// testedKeys: a larger set leaves the cache, and testing rows against it costs as much as joining them.
	testedKeys = 1 << 12
)

func (x *execution) join(node *plan.Join, want demand, out sink) error {
	j, err := join.New(node, x.team, out)
	if err != nil {
		return err
	}
	defer j.Close()
	add, probe := j.Add, j.Probe
	if node.Kind == parse.PasteJoin {
		add, probe = leaderOnly(add), leaderOnly(probe)
	}
	if err := x.run(node.Right, demand{}, add); err != nil {
		return err
	}
	if err := j.Build(); err != nil {
		return err
	}
	if !node.KeepsLeft() {
		if j.Rows() == 0 {
			return nil
		}
		if err := x.pushKeys(node, j); err != nil {
			return err
		}
	}
	if err := x.run(node.Left, demand{stopsEarly: want.stopsEarly}, probe); err != nil {
		return err
	}
	return j.Finish()
}

func leaderOnly(out sink) sink {
	return func(w *Worker, batch vector.Batch) error {
		if w.Index > 0 {
			return errs.Unsupported("PASTE JOIN of rows that have no order; sort them, or set max_threads = 1")
		}
		return out(w, batch)
	}
}

// pushKeys tells the scans on the left which key values can match, so that they skip the rest.
func (x *execution) pushKeys(node *plan.Join, j *join.Join) error {
	for i, key := range node.Keys {
		scan, column := plan.Origin(node.Left, key.Left)
		if scan == nil || key.NullSafe || j.Rows() > indexedKeys || !column.Type().Bare().CanBeNullable() {
			continue
		}
		values, _ := vector.SplitNulls(nil, j.KeyValues(i)) // what lies under a NULL only widens the set
		set := expr.NewConst(types.Array(column.Type().Plain().Bare()), vector.ArrayOf(values))
		condition, err := expr.NewCall(x.env, "in", column, set)
		if err != nil {
			return err
		}
		scan.Conditions = append(scan.Conditions, condition)
		if x.env.Settings.MoveToPrewhere && j.Rows() <= testedKeys && !scan.Final && len(scan.Output) > 1 && isFiltered(node.Right) {
			scan.Steps = append(scan.Steps, plan.Step{Condition: condition})
		}
	}
	return nil
}

// isFiltered reports whether a plan drops rows. The keys of a whole table tend to match every row.
func isFiltered(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Filter, *plan.Limit:
		return true
	case *plan.Scan:
		return len(node.Steps) > 0
	default:
		return slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return isFiltered(*input) })
	}
}
