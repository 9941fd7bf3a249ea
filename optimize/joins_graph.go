package optimize

import (
	"maps"
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/optimize/estimate"
	"github.com/mergetree/mergetree/optimize/joinorder"
	"github.com/mergetree/mergetree/parse"
)

// graph returns the query's sizes and selectivities.
func (q *joinQuery) graph(estimator *estimate.Estimator) *joinorder.Graph {
	g := &joinorder.Graph{Classes: len(q.equal.members)}
	// Of two leaves only the sides are to be chosen, and their keys need no describing.
	describe := func(e expr.Expr) estimate.Values {
		if leaves := q.leavesOf(e); leaves.Len() == 1 && len(q.leaves) > 2 {
			return estimator.Values(*q.leaves[leaves.First()].place, e)
		}
		return estimate.Values{Distinct: 1}
	}
	for i, l := range q.leaves {
		relation := joinorder.Relation{Rows: estimator.Rows(*l.place), Width: widthOf(*l.place), Requires: l.requires}
		if l.join != nil {
			relation.Keyed, relation.Builds = len(l.join.Keys) > 0, !canSwap(l.join)
			relation.PerRow = estimate.PerRow(l.join.Strictness, relation.Rows*q.matching(i, describe))
		}
		g.Relations = append(g.Relations, relation)
	}
	g.Edges = q.edges(describe)
	for _, p := range q.predicates {
		hashable := !expr.CanFail(p.Expr) && (expr.CallOf(p.Expr, "equals") != nil || expr.CallOf(p.Expr, "isNotDistinctFrom") != nil)
		selectivity := estimate.Residual(p.Expr, len(g.Edges) > 0, describe)
		g.Predicates = append(g.Predicates, joinorder.Predicate{Relations: p.leaves, Selectivity: selectivity, Hashable: hashable})
	}
	return g
}

// matching returns the share of pairs that satisfy the conditions of a leaf's left join.
func (q *joinQuery) matching(leaf int, describe func(expr.Expr) estimate.Values) float64 {
	var left, right []estimate.Values
	share, keys := 1.0, len(q.leaves[leaf].join.Keys)
	for i, condition := range q.leaves[leaf].on {
		if call, ok := condition.(*expr.Call); ok && i < keys {
			left, right = append(left, describe(call.Args[0])), append(right, describe(call.Args[1]))
		} else {
			share *= estimate.Residual(condition, keys > 0, describe)
		}
	}
	return share * estimate.Matching(left, right)
}

// edges links each two leaves that have members in the same classes.
func (q *joinQuery) edges(describe func(expr.Expr) estimate.Values) (edges []joinorder.Edge) {
	members := make([]map[int]estimate.Values, len(q.leaves)) // by leaf, then by class
	for class, list := range q.equal.members {
		for _, member := range list {
			leaf := q.leavesOf(member).First()
			if members[leaf] == nil {
				members[leaf] = map[int]estimate.Values{}
			}
			members[leaf][class] = describe(member)
		}
	}
	for a := range members {
		classes := slices.Sorted(maps.Keys(members[a]))
		for b := range a {
			edge := joinorder.Edge{A: a, B: b}
			var left, right []estimate.Values
			for _, class := range classes {
				if other, shared := members[b][class]; shared {
					left, right = append(left, members[a][class]), append(right, other)
					edge.Classes, edge.Each = append(edge.Classes, class), append(edge.Each, estimate.Matching(left[len(left)-1:], right[len(right)-1:]))
				}
			}
			if edge.Selectivity = estimate.Matching(left, right); left != nil {
				edges = append(edges, edge)
			}
		}
	}
	return edges
}

// build makes the plan of a tree. It tests each condition as early as it can.
func (q *joinQuery) build(tree *joinorder.Tree) (plan.Node, error) {
	if tree.Probe == nil {
		return *q.leaves[tree.Set.First()].place, nil
	}
	left, right := tree.Probe, tree.Build
	if q.leftJoined(left) != nil {
		left, right = right, left
	}
	join := &plan.Join{Kind: parse.InnerJoin, Strictness: parse.AllMatches}
	var err error
	if join.Left, err = q.build(left); err != nil {
		return nil, err
	}
	if join.Right, err = q.build(right); err != nil {
		return nil, err
	}
	on, err := q.equalities(left.Set, right.Set)
	if err != nil {
		return nil, err
	}
	outer := q.leftJoined(right)
	if outer != nil {
		join.Kind, join.Strictness, on = parse.LeftJoin, outer.join.Strictness, outer.on
	}
	var after []expr.Expr
	for _, p := range q.predicates {
		switch {
		case p.placed || !tree.Set.Has(p.leaves):
			continue
		case outer != nil || expr.CanFail(p.Expr):
			after = append(after, p.Expr)
		default:
			on = append(on, p.Expr)
		}
		p.placed = true
	}
	if err := join.On(q.env, on); err != nil {
		return nil, err
	}
	if left != tree.Probe {
		join.Swap()
	}
	var node plan.Node = join
	err = addFilters(q.env, &node, after)
	return node, err
}

// leftJoined returns the leaf that a tree is, if that is the right side of a left join.
func (q *joinQuery) leftJoined(tree *joinorder.Tree) *leaf {
	if l := &q.leaves[tree.Set.First()]; tree.Probe == nil && l.join != nil {
		return l
	}
	return nil
}

// equalities returns the conditions that make each class's members on two sides all equal.
func (q *joinQuery) equalities(left, right joinorder.Set) (on []expr.Expr, err error) {
	for _, members := range q.equal.members {
		a, b := q.unmatched(members, left), q.unmatched(members, right)
		for i := 0; len(a) > 0 && len(b) > 0 && i < len(a)+len(b)-1; i++ {
			equal, err := expr.NewCall(q.env, "equals", a[min(i, len(a)-1)], b[max(i-len(a)+1, 0)])
			if err != nil {
				return nil, err
			}
			on = append(on, equal)
		}
	}
	return on, nil
}

// unmatched returns a side's members of a class, or just one if a join there has made them equal already.
func (q *joinQuery) unmatched(members []expr.Expr, side joinorder.Set) (own []expr.Expr) {
	var leaves joinorder.Set
	for _, member := range members {
		if side.Has(q.leavesOf(member)) {
			own, leaves = append(own, member), leaves|q.leavesOf(member)
		}
	}
	if leaves.Len() > 1 {
		return own[:1]
	}
	return own
}
