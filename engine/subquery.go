package engine

import (
	"slices"
	"sync"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/rowstore"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// dependencies holds what a plan declares with plan.With, and the results of those that have run.
// Only the leader uses it.
type dependencies struct {
	subqueries map[*expr.Slot]*plan.Subquery
	values     map[*expr.Slot]*expr.Const
	tables     map[*plan.Materialized]*rowstore.Store
	accounts   map[*expr.Slot]*memory.Account // of the values
}

// declare records all subqueries below a node, since a shared table may have taken a slot out of its scope.
func (d *dependencies) declare(root *plan.With) {
	if d.subqueries == nil {
		d.subqueries, d.values = map[*expr.Slot]*plan.Subquery{}, map[*expr.Slot]*expr.Const{}
		d.accounts = map[*expr.Slot]*memory.Account{}
	}
	for with := range plan.AllOf[*plan.With](root) {
		for _, subquery := range with.Subqueries {
			d.subqueries[subquery.Slot] = subquery
		}
	}
}

// forget drops the results of what is declared below a node, so that it can run anew.
func (d *dependencies) forget(root plan.Node) {
	for with := range plan.AllOf[*plan.With](root) {
		for _, subquery := range with.Subqueries {
			if account := d.accounts[subquery.Slot]; account != nil {
				account.Close()
			}
			delete(d.values, subquery.Slot)
		}
		for _, table := range with.Tables {
			d.setTable(table, nil)
		}
	}
}

// setTable replaces the rows of a table, or drops them for nil.
func (d *dependencies) setTable(table *plan.Materialized, rows *rowstore.Store) {
	if d.tables == nil {
		d.tables = map[*plan.Materialized]*rowstore.Store{}
	}
	d.tables[table].Close()
	d.tables[table] = rows
}

func (d *dependencies) close() {
	for _, account := range d.accounts {
		account.Close()
	}
	for _, rows := range d.tables {
		rows.Close()
	}
}

// valueOf runs a slot's subquery, the first time.
func (x *execution) valueOf(slot *expr.Slot) (value *expr.Const, err error) {
	d := &x.dependencies
	if value = d.values[slot]; value != nil {
		return value, nil
	}
	subquery, account := d.subqueries[slot], &memory.Account{Budget: x.budget}
	d.accounts[slot] = account
	values := vector.NewIn(account, subquery.Query.Columns()[0].Type())
	var mu sync.Mutex
	err = x.run(subquery.Query, demand{}, func(_ *Worker, batch vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		values.Append(batch.Columns[0])
		return nil
	})
	if err == nil {
		value, err = subquery.Value(x.env, values)
	}
	d.values[slot] = value
	return value, err
}

func (x *execution) filled(list ...expr.Expr) (_ []expr.Expr, err error) {
	list = slices.Clone(list)
	for i := 0; i < len(list) && err == nil; i++ {
		list[i], err = expr.FillSlots(x.env, list[i], x.valueOf)
	}
	return list, err
}

// fillSlots returns a node itself, or a copy whose expressions have values in the place of their slots.
// A scan is left for the pruning stage.
func (x *execution) fillSlots(node plan.Node) (plan.Node, error) {
	if _, isScan := node.(*plan.Scan); isScan || x.dependencies.subqueries == nil || !slices.ContainsFunc(plan.Exprs(node), expr.HasSlots) {
		return node, nil
	}
	list, err := x.filled(plan.Exprs(node)...)
	if err != nil {
		return nil, err
	}
	return plan.WithExprs(node, list), nil
}

func (x *execution) fillScan(node *plan.Scan) (*plan.Scan, error) {
	if x.dependencies.subqueries == nil {
		return node, nil
	}
	steps, err := x.filled(plan.Exprs(node)...)
	if err != nil {
		return nil, err
	}
	filled := plan.WithExprs(node, steps).(*plan.Scan)
	filled.Conditions, err = x.filled(node.Conditions...)
	return filled, err
}
