package engine

import (
	"math"

	"github.com/mergetree/mergetree/internal/exec/sorting"
	"github.com/mergetree/mergetree/internal/exec/workers"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

func (x *execution) sort(node *plan.Sort, want demand, out workers.Sink) error {
	columns := node.Columns()
	order := orderOf(columns, node.Keys)
	if isFew(node.Top) {
		top := sorting.NewTop(x.team, typesOf(columns), sorting.NewThreshold(order), int(node.Limit))
		defer top.Close()
		if err := x.run(node.Input, demand{threshold: top.Threshold, sortedBy: node.Keys[0].Column}, top.Add); err != nil {
			return err
		}
		return top.Finish(out)
	}
	limit := math.MaxInt
	if node.Limit > 0 {
		limit = int(min(node.Limit, math.MaxInt))
	}
	sorter := sorting.NewSorter(x.team, typesOf(columns), order, limit, x.tempDir)
	defer sorter.Close()
	if err := x.feed(sorter, node, want.limitBy); err != nil {
		return err
	}
	return sorter.Finish(out)
}

// feed gives a sorter its input, without most of the rows that a LIMIT BY, which may be nil, would drop.
func (x *execution) feed(sorter *sorting.Sorter, node *plan.Sort, by *plan.LimitBy) error {
	if by == nil || by.Count == 0 || len(by.Keys) == 0 || node.Limit > 0 || endOf(by.Offset, by.Count) > sorting.MostTop {
		return x.run(node.Input, demand{}, sorter.Add)
	}
	top := sorting.NewTopByKey(sorter, positions(node.Columns(), by.Keys), int(by.Offset+by.Count))
	defer top.Close()
	if err := x.run(node.Input, demand{}, top.Add); err != nil {
		return err
	}
	return top.Flush()
}

// isFew reports whether a sorting.Top should find the given rows.
func isFew(top plan.Top) bool {
	return len(top.Keys) > 0 && top.Limit > 0 && top.Limit <= sorting.MostTop
}

// orderOf returns sort keys by their positions among columns.
func orderOf(columns []*expr.Column, keys []plan.SortKey) sorting.Order {
	order := make(sorting.Order, len(keys))
	for i, key := range keys {
		order[i] = sorting.Key{Column: positions(columns, []*expr.Column{key.Column})[0], Descending: key.Descending, Nulls: key.Nulls()}
	}
	return order
}
