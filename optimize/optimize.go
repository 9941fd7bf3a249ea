// Package optimize rewrites a bound plan into one that gives the same rows for less work.
//
// The package is implementation and may change.
package optimize

import (
	"context"
	"slices"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/optimize/estimate"
	"github.com/mergetree/mergetree/optimize/projection"
)

// An optimizer holds what the passes over one plan share.
type optimizer struct {
	ctx        context.Context
	env        *function.Env
	statistics plan.Statistics
	scans      estimate.Scans
}

// A pass rewrites the plan below root, which keeps its columns. Each has a setting that turns it off.
type pass struct {
	setting string
	run     func(o *optimizer, root *plan.Node) error
}

const pushFilters = "query_plan_filter_push_down"

// passes run in this order.
var passes = []pass{
	{pushFilters, (*optimizer).pushFilters},
	{"optimize_shared_subqueries", (*optimizer).shareCTEs},
	{"use_skip_indexes", (*optimizer).followTextIndexes},
	{"optimize_large_sets_to_joins", (*optimizer).joinLargeSets},
	{"query_plan_remove_unused_columns", (*optimizer).pruneColumns}, // so that the next passes see what is really used
	{"query_plan_optimize_join_order", (*optimizer).orderJoins},
	{"query_plan_merge_expressions", (*optimizer).mergeProjects},
	{"optimize_use_projections", (*optimizer).readProjections}, // before the passes that change keys and aggregates
	{"optimize_injective_functions_in_group_by", (*optimizer).unwrapInjectiveKeys},
	{"optimize_group_by_function_keys", (*optimizer).dropDerivedKeys},
	{"optimize_linear_sums", (*optimizer).shareSums},
	{"optimize_subtotals", (*optimizer).mergeSubtotals},
	{"count_distinct_optimization", (*optimizer).stackDistinct},
	{"optimize_aggregation_before_join", (*optimizer).aggregateEarly},
	{"query_plan_remove_unused_columns", (*optimizer).pruneColumns},
	{"optimize_functions_to_subcolumns", (*optimizer).readSubcolumns},
	{"optimize_move_to_prewhere", (*optimizer).moveToPrewhere},
	{"query_plan_remove_unused_columns", (*optimizer).pruneColumns},
	{"query_plan_merge_expressions", (*optimizer).mergeProjects},
	{"query_plan_push_down_limit", (*optimizer).pushLimits},
	{"optimize_use_implicit_projections", (*optimizer).askForExtremes},
	{"optimize_read_in_order", (*optimizer).readInOrder},
	{"query_plan_optimize_lazy_materialization", (*optimizer).fetchLate}, // late: no other pass knows Fetch
	{"optimize_join_methods", (*optimizer).chooseJoinMethods},
	{"enable_join_runtime_filters", (*optimizer).declareKeyFilters}, // last: it records routes through the plan
}

// Switches returns the settings that each turn a pass off.
func Switches() (names []string) {
	for _, p := range passes {
		if !slices.Contains(names, p.setting) {
			names = append(names, p.setting)
		}
	}
	return names
}

// Plan optimizes a plan. It changes the nodes in place.
func Plan(ctx context.Context, env *function.Env, statistics plan.Statistics, root plan.Node) (plan.Node, error) {
	o := &optimizer{ctx: ctx, env: env, statistics: statistics, scans: estimate.Scans{}}
	inlineLoneCTEs(&root, env.Settings.ShareSubqueries)
	for _, p := range passes {
		if !env.Settings.IsOn(p.setting) && (p.setting != pushFilters || !choosesPartsForFinal(&root)) {
			continue
		}
		if err := p.run(o, &root); err != nil {
			return nil, err
		}
	}
	return root, nil
}

func (o *optimizer) readProjections(root *plan.Node) error {
	projection.Use(o.ctx, o.env, o.statistics, root)
	return nil
}

// estimator returns one that is good until the plan's nodes change.
func (o *optimizer) estimator() *estimate.Estimator { return estimate.New(o.statistics, o.scans) }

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
