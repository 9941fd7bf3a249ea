package engine

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/memory"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/exec/join"
	"github.com/mergetree/mergetree/internal/exec/keyfilter"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/scan"
)

// keyFilters holds the slots that running joins have filled. Only the leader uses it.
type keyFilters map[*plan.KeyFilter]*keyfilter.Filter

// filterBytes is the most that a key filter takes for each row.
const filterBytes = 8

// fillKeyFilters fills a join's slots where that can pay, and returns the function that empties them.
func (x *execution) fillKeyFilters(node *plan.Join, j *join.Join) (empty func()) {
	if x.keyFilters == nil {
		x.keyFilters = keyFilters{}
	}
	account := &memory.Account{Budget: x.team.Budget}
	for _, slot := range node.Filters {
		if values := j.Values(slot.Right); values != nil && 2*filterBytes*int64(values.Len()) < x.team.Budget.Room() {
			x.keyFilters[slot] = keyfilter.New(x.team.Leader().Arena, account, slot.Right.Type(), values, slot.NullSafe)
		}
	}
	return func() {
		for _, slot := range node.Filters {
			delete(x.keyFilters, slot)
		}
		account.Close()
	}
}

// applyKeyFilters gives a request the filters of the joins above its scan: as tests of rows, and
// as conditions for the indexes in a copy of the scan.
func (x *execution) applyKeyFilters(request *scan.Request) error {
	if len(request.Scan.KeyTests) == 0 {
		return nil
	}
	node := *request.Scan
	request.Scan = &node
	for _, test := range node.KeyTests {
		filter := x.keyFilters[test.Filter]
		if filter == nil {
			continue
		}
		if !node.Final {
			request.KeyTests = append(request.KeyTests, scan.KeyTest{Filter: filter, Column: test.Column})
		}
		if filter.PassesNull || !x.mayBeIndexed(node.Table, test.Column) {
			continue
		}
		conditions, err := x.keyConditions(filter, test.Column)
		if err != nil {
			return err
		}
		node.Conditions = slices.Concat(node.Conditions, conditions)
	}
	return nil
}

// mayBeIndexed spares the making of a set that no index would look at.
func (x *execution) mayBeIndexed(table *plan.Table, column *expr.Column) bool {
	origin, _ := table.OriginOf(column)
	return origin.Virtual || len(table.Indexes) > 0 || x.engine.Temporary.Covers(table.Table) ||
		slices.Contains(table.PrimaryKey.Columns, origin.Name) || slices.Contains(table.PartitionKey.Columns, origin.Name)
}

func (x *execution) keyConditions(filter *keyfilter.Filter, column *expr.Column) ([]expr.Expr, error) {
	if filter.Values != nil {
		values := vector.Clone(filter.Type, filter.Values) // the caches may outlast the join's memory
		// Values that the column's type cannot hold wrap around, which only widens the set.
		set, err := expr.Cast(x.env, expr.NewConst(types.Array(filter.Type), vector.ArrayOf(values)), types.Array(column.Type().Bare()))
		if err != nil {
			return nil, err
		}
		in, err := expr.NewCall(x.env, "in", column, set)
		return []expr.Expr{in}, err
	}
	if filter.Bounds == nil {
		return nil, nil
	}
	var conditions []expr.Expr
	for i, comparison := range []string{"greaterOrEquals", "lessOrEquals"} {
		condition, err := expr.NewCall(x.env, comparison, column, expr.NewConst(filter.Type, filter.Bounds.Slice(nil, i, i+1)))
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	return conditions, nil
}
