// Package optimize rewrites a bound plan into one that gives the same rows for less work.
//
// The package is implementation and may change.
package optimize

import (
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/plan"
)

// A pass rewrites the plan below root, which keeps its columns.
type pass func(env *function.Env, root *plan.Node) error

// passes run in this order.
var passes = []pass{
	pushFilters, // conditions go down to the scans, and into joins
	followTextIndexes,
	pruneColumns, // so that the next passes see what is really used
	mergeProjects,
	spellKeysLate,
	dropDerivedKeys,
	factorSums,
	mergeSubtotals,
	stackDistinct,
	pruneColumns,
	readSubcolumns,
	moveToPrewhere,
	pruneColumns,
	mergeProjects,
	pushLimits,
	askForExtremes,
	readInOrder,
	fetchLate, // late: no other pass knows Fetch
	chooseJoinMethods,
	declareKeyFilters, // last: it records routes through the plan
}

// Plan optimizes a plan. It changes the nodes in place.
func Plan(env *function.Env, root plan.Node) (plan.Node, error) {
	for _, pass := range passes {
		if err := pass(env, &root); err != nil {
			return nil, err
		}
	}
	return root, nil
}

// rewrite calls change for the place of each node of type N, inputs first.
func rewrite[N plan.Node](place *plan.Node, change func(place *plan.Node, node N) error) error {
	for _, input := range (*place).Inputs() {
		if err := rewrite(input, change); err != nil {
			return err
		}
	}
	if node, ok := (*place).(N); ok {
		return change(place, node)
	}
	return nil
}
