// Package unnest turns a correlated subquery into a join, after Neumann and Kemper,
// "Unnesting Arbitrary Queries".
//
// The subquery's plan uses parameters: columns of the outer rows. Conditions on them are pulled up
// through the plan, and end as the join's. An operator that looks at several rows at once, such as
// an aggregation, takes the inner side of each equality as one more key. Where that will not do,
// the rows are first joined with the domain: the distinct values that the parameters have.
package unnest

import (
	"slices"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

type unnester struct {
	env    *function.Env
	params []*expr.Column
	outer  plan.Node
	shared *plan.Materialized // the outer rows, once a domain needs them too
	// keyed holds, for the correlated tables met so far, the columns that now stand for params.
	keyed map[*plan.Materialized][]*expr.Column
}

// LeftJoin joins each outer row with the rows that the subquery has for it, and that satisfy the
// given conditions as well. The table, unless nil, must be declared above the join.
func LeftJoin(
	env *function.Env, outer, subquery plan.Node, params []*expr.Column, strictness parse.Strictness, conditions ...expr.Expr,
) (*plan.Join, *plan.Materialized, error) {
	u := &unnester{env: env, params: params, outer: outer, keyed: map[*plan.Materialized][]*expr.Column{}}
	pulled, err := u.pull(&subquery)
	if err != nil {
		return nil, nil, err
	}
	if u.shared != nil {
		outer = &plan.Reread{Table: u.shared, Sources: outer.Columns(), Output: outer.Columns()}
	}
	join := &plan.Join{Left: outer, Right: subquery, Kind: parse.LeftJoin, Strictness: strictness}
	return join, u.shared, join.On(env, append(pulled, conditions...))
}

func (u *unnester) usesParams(e expr.Expr) bool { return expr.UsesAny(e, u.params) }

func (u *unnester) isCorrelated(root plan.Node) bool {
	for node := range plan.All(root) {
		switch node := node.(type) {
		case *plan.Reread:
			if u.keyed[node.Table] != nil || u.isCorrelated(node.Table.Query) {
				return true
			}
		case *plan.ArrayJoin:
			if slices.ContainsFunc(expr.List(node.Arrays), u.usesParams) {
				return true
			}
		}
		if slices.ContainsFunc(plan.Exprs(node), u.usesParams) {
			return true
		}
	}
	return false
}

// innerColumns returns the columns of conditions that are no parameters.
func (u *unnester) innerColumns(conditions []expr.Expr) []*expr.Column {
	return slices.DeleteFunc(expr.Columns(conditions...), func(c *expr.Column) bool { return slices.Contains(u.params, c) })
}

// pull rids a plan of parameters. Its rows for one outer row are then those that satisfy the conditions.
func (u *unnester) pull(place *plan.Node) (conditions []expr.Expr, err error) {
	if !u.isCorrelated(*place) {
		return nil, nil
	}
	switch node := (*place).(type) {
	case *plan.Join:
		return u.join(node)
	case *plan.Union:
		return u.union(node)
	case *plan.Intersect:
		return u.intersect(node)
	case *plan.Reread:
		return u.reread(node)
	case *plan.Recursive, *plan.Fill, *plan.Scan:
		return nil, errs.Unsupported("a correlated subquery that is recursive, or has WITH FILL")
	case *plan.CTE: // its uses no longer have the same rows
		*place = node.Input
		return u.pull(place)
	}
	input := (*place).Inputs()[0]
	if conditions, err = u.pull(input); err != nil {
		return nil, err
	}
	return u.pullThrough(place, input, conditions)
}

func (u *unnester) pullThrough(place, input *plan.Node, conditions []expr.Expr) (_ []expr.Expr, err error) {
	switch node := (*place).(type) {
	case *plan.Filter:
		return u.filter(node, conditions)
	case *plan.Project:
		if node.Exprs, conditions, err = u.restate(input, node.Exprs, conditions); err != nil {
			return nil, err
		}
		for _, column := range u.innerColumns(conditions) {
			if !slices.Contains(node.Output, column) {
				node.Output, node.Exprs = append(slices.Clip(node.Output), column), append(node.Exprs, column)
			}
		}
		return conditions, nil
	case *plan.ArrayJoin:
		arrays, conditions, err := u.restate(input, expr.List(node.Arrays), conditions)
		for i, array := range arrays {
			node.Arrays[i] = array.(*expr.Column)
		}
		node.Output = plan.Merged(node.Output, u.innerColumns(conditions))
		return conditions, err
	case *plan.Sort, *plan.Expand, *plan.With:
		return conditions, nil
	case *plan.Aggregate:
		if len(node.Keys) == 0 && !node.SkipEmpty {
			return u.wholeAggregate(place, node, conditions)
		}
	}
	keys, conditions, err := u.keys(input, conditions)
	if err != nil {
		return nil, err
	}
	return conditions, addKeys(place, keys)
}

func (u *unnester) filter(node *plan.Filter, conditions []expr.Expr) ([]expr.Expr, error) {
	conjuncts, err := expr.Factor(u.env, node.Condition)
	if err != nil {
		return nil, err
	}
	var local []expr.Expr
	for _, conjunct := range conjuncts {
		if u.usesParams(conjunct) {
			conditions = append(conditions, conjunct)
		} else {
			local = append(local, conjunct)
		}
	}
	node.Output = node.Input.Columns()
	node.Condition, err = expr.And(u.env, local...)
	return conditions, err
}

// addKeys has an operator work on the rows of each value of some keys by themselves.
func addKeys(place *plan.Node, keys []*expr.Column) error {
	switch node := (*place).(type) {
	case *plan.Aggregate:
		node.Keys = plan.Merged(node.Keys, keys)
	case *plan.Distinct:
		node.Keys = plan.Merged(node.Keys, keys)
	case *plan.LimitBy:
		node.Keys = plan.Merged(node.Keys, keys)
	case *plan.Limit:
		if node.Ties != nil {
			return errs.Unsupported("a correlated subquery that has LIMIT WITH TIES")
		}
		*place = &plan.LimitBy{Unary: node.Unary, Keys: keys, Offset: node.Offset, Count: node.Count}
	case *plan.Window:
		node.PartitionBy = plan.Merged(keys, node.PartitionBy)
		node.Input = &plan.Sort{Unary: node.Unary, Top: plan.Top{Keys: node.Order()}}
	default:
		return errs.Unsupported("a correlated subquery with the operator %T", node)
	}
	return nil
}

// wholeAggregate handles an aggregation without keys, which has a row even where its input has none.
func (u *unnester) wholeAggregate(place *plan.Node, node *plan.Aggregate, conditions []expr.Expr) ([]expr.Expr, error) {
	keys, err := u.supply(&node.Input, conditions, u.params)
	if err != nil {
		return nil, err
	}
	node.Keys = plan.Merged(keys)
	domain := u.domain(u.params)
	join := &plan.Join{Left: domain, Right: node, Kind: parse.LeftJoin, Strictness: parse.AllMatches}
	found := plan.Compute(&join.Right, expr.Bool(true))
	groups, results := join.Right.(*plan.Project), plan.Select(join, domain.Columns())
	for i := range node.Calls {
		call := &node.Calls[i]
		result := call.Output
		call.Output = expr.ColumnFor(result)
		at := slices.Index(groups.Output, result)
		groups.Output[at], groups.Exprs[at] = call.Output, call.Output
		value, err := u.orEmpty(found, *call)
		if err != nil {
			return nil, err
		}
		results.Output, results.Exprs = append(results.Output, result), append(results.Exprs, value)
	}
	on, err := u.same(domain.Columns(), keys)
	if err == nil {
		err = join.On(u.env, on)
	}
	if *place = results; err != nil {
		return nil, err
	}
	return u.same(domain.Columns(), u.params)
}

// orEmpty returns a call's result where a group was found, and elsewhere its result for no rows.
func (u *unnester) orEmpty(found *expr.Column, call plan.AggregateCall) (expr.Expr, error) {
	empty, err := call.OfNoRows()
	if err != nil {
		return nil, err
	}
	value, err := expr.NewCall(u.env, "if", found, call.Output, empty)
	if err != nil {
		return nil, err
	}
	return expr.Cast(u.env, value, call.Output.Type())
}
