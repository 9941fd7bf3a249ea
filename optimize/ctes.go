package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A shared result is held in memory, so it must be much smaller than what was read to make it.
const leastSharedReduction = 4

// inlineLoneCTEs removes the marks of the named queries that cannot be shared, and so lets conditions into them.
func inlineLoneCTEs(root *plan.Node, share bool) {
	uses := map[*parse.With]int{}
	for use := range plan.AllOf[*plan.CTE](*root) {
		uses[use.Definition]++
	}
	if len(uses) == 0 {
		return
	}
	_ = rewrite(root, func(place *plan.Node, use *plan.CTE) error {
		if !share || uses[use.Definition] < 2 || !isShareable(use.Input) {
			*place = use.Input
		}
		return nil
	})
}

// isShareable reports whether a plan does more than read, and gives the same rows wherever it runs.
func isShareable(root plan.Node) (works bool) {
	for node := range plan.All(root) {
		switch node := node.(type) {
		case *plan.Scan:
			if slices.ContainsFunc(node.Table.Indexes, changesSearches) { // a search means something else once it reaches the scan
				return false
			}
		case *plan.Reread, *plan.Recursive:
			return false
		case *plan.Aggregate, *plan.Join, *plan.Distinct, *plan.Window:
			works = true
		}
		if slices.ContainsFunc(plan.Exprs(node), expr.IsVolatile) {
			return false
		}
	}
	return works
}

// A use is a place where a named query is read, and what is asked of its rows there.
type use struct {
	place      *plan.Node
	conditions []expr.Expr
}

// shareCTEs computes a named query once for all its uses, where that is cheaper. It keeps
// only the rows that one of them can want.
func (o *optimizer) shareCTEs(root *plan.Node) error {
	var definitions []*parse.With // those inside others come first
	_ = rewrite(root, func(_ *plan.Node, node *plan.CTE) error {
		if !slices.Contains(definitions, node.Definition) {
			definitions = append(definitions, node.Definition)
		}
		return nil
	})
	if definitions == nil {
		return nil
	}
	with, ok := (*root).(*plan.With)
	if !ok {
		with = &plan.With{Unary: plan.Unary{Input: *root}}
	}
	top := plan.Node(with)
	for _, definition := range definitions {
		if err := o.share(with, definition, usesOf(&top, definition, nil)); err != nil {
			return err
		}
	}
	if len(with.Tables) > 0 {
		*root, with.Tables = with, inDependencyOrder(with.Tables)
	} else if !ok {
		*root = with.Input
	}
	if clear(o.scans); !o.env.Settings.PushFilters {
		return nil
	}
	return o.pushFilters(root)
}

func usesOf(place *plan.Node, definition *parse.With, above []expr.Expr) (uses []use) {
	switch node := (*place).(type) {
	case *plan.Filter:
		return usesOf(&node.Input, definition, slices.Concat(above, expr.Conjuncts(node.Condition)))
	case *plan.CTE:
		if node.Definition == definition {
			return []use{{place, above}}
		}
	}
	for _, input := range (*place).Inputs() {
		uses = append(uses, usesOf(input, definition, nil)...)
	}
	return uses
}

func (o *optimizer) share(with *plan.With, definition *parse.With, uses []use) error {
	if len(uses) == 0 {
		return nil
	}
	body := (*uses[0].place).(*plan.CTE).Input
	if estimator := o.estimator(); len(uses) == 1 || estimator.Rows(body)*leastSharedReduction > estimator.Work(body) {
		for _, u := range uses {
			*u.place = (*u.place).(*plan.CTE).Input
		}
		return nil
	}
	columns := body.Columns()
	wanted, err := o.wantedByAny(uses, columns)
	if err != nil {
		return err
	}
	table := &plan.Materialized{Name: definition.Name, Query: plan.Select(plan.NewFilter(body, wanted), nil)}
	for _, column := range columns { // the first use keeps its columns
		table.Query.(*plan.Project).Add(column)
	}
	for _, u := range uses {
		*u.place = &plan.Reread{Table: table, Sources: table.Query.Columns(), Output: (*u.place).Columns()}
	}
	with.Tables = append(with.Tables, table)
	return nil
}

// wantedByAny returns a condition on the given columns that every row of every use satisfies.
func (o *optimizer) wantedByAny(uses []use, columns []*expr.Column) (expr.Expr, error) {
	branches := make([]expr.Expr, len(uses))
	for i, u := range uses {
		// A slot's subquery may itself read the table.
		conditions := slices.DeleteFunc(u.conditions, func(e expr.Expr) bool { return expr.CanFail(e) || expr.IsVolatile(e) || expr.HasSlots(e) })
		all, err := expr.And(o.env, conditions...)
		if err != nil {
			return nil, err
		}
		branches[i] = expr.Rename(all, (*u.place).Columns(), columns)
	}
	return expr.Or(o.env, branches...)
}

// inDependencyOrder puts each table after those that it reads.
func inDependencyOrder(tables []*plan.Materialized) (ordered []*plan.Materialized) {
	var add func(table *plan.Materialized)
	add = func(table *plan.Materialized) {
		if slices.Contains(ordered, table) || !slices.Contains(tables, table) {
			return
		}
		for read := range plan.AllOf[*plan.Reread](table.Query) {
			add(read.Table)
		}
		ordered = append(ordered, table)
	}
	for _, table := range tables {
		add(table)
	}
	return ordered
}
