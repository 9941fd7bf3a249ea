package optimize

import (
	"slices"

	"github.com/mergetree/mergetree/internal/function"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/optimize/joinorder"
)

// A joinQuery is a tree of joins taken apart: its inputs, and its conditions over their columns.
type joinQuery struct {
	env         *function.Env
	leaves      []leaf
	owners      map[*expr.Column]int    // the leaf of each column
	definitions map[expr.Expr]expr.Expr // of the columns that were computed between the joins
	equal       classes                 // each member is of one leaf
	predicates  []*predicate            // in the order of their evaluation
}

// A leaf is an input of the joins.
type leaf struct {
	place *plan.Node
	// These are set for the right side of a left join.
	join     *plan.Join
	on       []expr.Expr
	requires joinorder.Set
}

// A predicate is a condition that can be tested once some leaves are joined.
type predicate struct {
	expr.Expr
	leaves joinorder.Set
	placed bool
}

// A shape makes the tree that the joins had.
type shape func(*joinorder.Graph) *joinorder.Tree

func (q *joinQuery) inline(e expr.Expr) expr.Expr {
	return expr.Replace(e, func(part expr.Expr) expr.Expr { return q.definitions[part] })
}

func (q *joinQuery) leavesOf(e expr.Expr) (set joinorder.Set) {
	for _, column := range expr.Columns(e) {
		set |= joinorder.Only(q.owners[column])
	}
	return set
}

// since returns the leaves from the given one on.
func (q *joinQuery) since(first int) joinorder.Set {
	return joinorder.Only(len(q.leaves)) - joinorder.Only(first)
}

func (q *joinQuery) addLeaf(place *plan.Node) shape {
	number := len(q.leaves)
	q.leaves = append(q.leaves, leaf{place: place})
	for _, column := range (*place).Columns() {
		q.owners[column] = number
	}
	return func(g *joinorder.Graph) *joinorder.Tree { return g.Leaf(number) }
}

// leadsToJoin reports whether a node is a join that can be taken apart, or only filters and computes above one.
func leadsToJoin(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Join:
		return isReorderable(node)
	case *plan.Filter:
		return !expr.IsVolatile(node.Condition) && leadsToJoin(node.Input)
	case *plan.Project:
		unsuited := func(e expr.Expr) bool {
			return expr.IsVolatile(e) || expr.CanFail(e) || expr.Size(e) > largestInlined/100
		}
		return !slices.ContainsFunc(node.Exprs, unsuited) && leadsToJoin(node.Input)
	}
	return false
}

func (q *joinQuery) flatten(place *plan.Node) (shape, error) {
	if !leadsToJoin(*place) {
		return q.addLeaf(place), nil
	}
	first := len(q.leaves)
	written, err := q.flatten((*place).Inputs()[0])
	if err != nil {
		return nil, err
	}
	switch node := (*place).(type) {
	case *plan.Filter:
		q.addPredicates(expr.Conjuncts(node.Condition), first)
	case *plan.Project:
		for i, column := range node.Output {
			if e := node.Exprs[i]; e != column {
				q.definitions[column] = q.inline(e)
			}
		}
	case *plan.Join:
		right, err := q.flattenJoin(node, first)
		return func(g *joinorder.Graph) *joinorder.Tree { return g.Join(written(g), right(g)) }, err
	}
	return written, nil
}

// flattenJoin adds the right side and the conditions of a join whose left side has the leaves from first on.
func (q *joinQuery) flattenJoin(node *plan.Join, first int) (right shape, err error) {
	on, err := conditionsOf(q.env, node)
	if err != nil {
		return nil, err
	}
	if isPlainInner(node) {
		right, err = q.flatten(&node.Right)
		q.addPredicates(on, first)
		return right, err
	}
	left := q.since(first)
	right = q.addLeaf(&node.Right)
	l := &q.leaves[len(q.leaves)-1]
	for _, condition := range on {
		l.on = append(l.on, q.inline(condition))
		l.requires |= q.leavesOf(q.inline(condition)) & left
	}
	if l.join = node; l.requires == 0 || slices.ContainsFunc(l.on, expr.CanFail) {
		l.requires = left
	}
	return right, nil
}

func conditionsOf(env *function.Env, node *plan.Join) (on []expr.Expr, err error) {
	for _, key := range node.Keys {
		equal, err := expr.NewCall(env, map[bool]string{false: "equals", true: "isNotDistinctFrom"}[key.NullSafe], key.Left, key.Right)
		if err != nil {
			return nil, err
		}
		on = append(on, equal)
	}
	if node.Residual != nil {
		on = append(on, expr.Conjuncts(node.Residual)...)
	}
	return on, nil
}

// addPredicates takes conditions on the leaves from first on. One that can fail waits for all of
// those, so that it meets no row that it would not have met.
func (q *joinQuery) addPredicates(conditions []expr.Expr, first int) {
	for _, condition := range conditions {
		condition = q.inline(condition)
		switch sides := expr.CallOf(condition, "equals"); {
		case expr.CanFail(condition):
			q.predicates = append(q.predicates, &predicate{Expr: condition, leaves: q.since(first)})
		case sides != nil && q.isMember(sides[0]) && q.isMember(sides[1]) && q.leavesOf(condition).Len() == 2 && areAlike(sides[0], sides[1]):
			q.equal.unite(sides[0], sides[1])
		default:
			q.predicates = append(q.predicates, &predicate{Expr: condition, leaves: q.leavesOf(condition)})
		}
	}
}

// isMember reports whether an expression is of one leaf, whose rows are never replaced by defaults.
func (q *joinQuery) isMember(e expr.Expr) bool {
	leaves := q.leavesOf(e)
	return leaves.Len() == 1 && leaves.First() < len(q.leaves) && q.leaves[leaves.First()].join == nil
}
