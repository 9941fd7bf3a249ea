package bind

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/parse"
)

// A deferred says how to make a column that an expression uses but no table has. It is an
// *aggregateCall, *windowCall, *unfolding or *lookup.
type deferred interface {
	// provide adds the column to a stage, or says why it cannot be had there.
	provide(st *stage, column *expr.Column) error
}

// A stage is the plan of one SELECT so far. Each clause puts its operators on top.
type stage struct {
	block    *block
	node     plan.Node
	has      map[*expr.Column]bool
	computed expr.Map[*expr.Column] // what node has worked out already, such as the keys of GROUP BY
	grouped  bool
}

func (b *block) newStage(node plan.Node) *stage {
	st := &stage{block: b}
	st.push(node)
	return st
}

func (st *stage) push(node plan.Node) {
	st.node, st.has = node, make(map[*expr.Column]bool)
	for _, column := range node.Columns() {
		st.has[column] = true
	}
}

func (st *stage) input() plan.Unary { return plan.Unary{Input: st.node} }

// prepare restates e in the stage's columns, and adds the deferred ones that it needs.
func (st *stage) prepare(e expr.Expr) (expr.Expr, error) {
	e, err := expr.Rewrite(st.block.env, e, func(part expr.Expr) expr.Expr {
		if column, ok := st.computed.Get(part); ok {
			return column
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, column := range expr.Columns(e) {
		switch source := st.block.deferred[column]; {
		case st.has[column] || st.block.binder.params[column]:
		case source != nil:
			if err := source.provide(st, column); err != nil {
				return nil, err
			}
		case st.grouped:
			return nil, fmt.Errorf("column %s is neither in GROUP BY nor under an aggregate function", column)
		default:
			return nil, fmt.Errorf("column %s cannot be used in this clause", column)
		}
	}
	return e, nil
}

// compute returns columns that hold the values of the expressions.
func (st *stage) compute(list ...expr.Expr) ([]*expr.Column, error) {
	prepared, err := each(list, st.prepare)
	if err != nil {
		return nil, err
	}
	project := plan.PassThrough(st.node)
	passed, columns := len(project.Output), make([]*expr.Column, len(list))
	var added expr.Map[*expr.Column]
	for i, e := range prepared {
		column, ok := e.(*expr.Column)
		if ok = ok && st.has[column]; !ok {
			column, ok = added.Get(e)
		}
		if !ok {
			column = project.Add(e)
			added.Put(e, column)
			if !isInvariant(e) { // a function may need its constants as such
				st.computed.Put(list[i], column)
			}
		}
		columns[i] = column
	}
	if len(project.Output) > passed {
		st.push(project)
	}
	return columns, nil
}

// column adds a new column with a constant value.
func (st *stage) column(value *expr.Const) *expr.Column {
	column := plan.Compute(&st.node, value)
	st.has[column] = true
	return column
}

// filter keeps the rows that satisfy a condition, if there is one.
func (st *stage) filter(condition expr.Expr) error {
	if condition == nil {
		return nil
	}
	// rand() in WHERE and in the result are one value.
	var volatile []expr.Expr
	expr.Walk(condition, func(e expr.Expr) bool {
		call, ok := e.(*expr.Call)
		if ok && call.Func.Volatile && call.Func.Name != "materialize" {
			volatile = append(volatile, call)
		}
		return ok && expr.IsVolatile(call)
	})
	if _, err := st.compute(volatile...); err != nil {
		return err
	}
	for _, conjuncts := range st.block.beforeLookups(condition) {
		condition, err := expr.And(st.block.env, conjuncts...)
		if err == nil {
			condition, err = st.prepare(condition)
		}
		if err != nil {
			return err
		}
		st.push(plan.NewFilter(st.node, condition))
	}
	return nil
}

// An unfolding is a call of arrayJoin.
type unfolding struct {
	array expr.Expr
	done  bool
}

func (s *scope) arrayJoinCall(call *parse.Call) (expr.Expr, error) {
	if s.block.deferred == nil {
		return nil, errors.New("arrayJoin can only be used in a SELECT")
	}
	array, err := s.expr(call.Args[0])
	if err != nil {
		return nil, err
	}
	if element, ok := s.block.unfolded.Get(array); ok {
		return element, nil
	}
	element, err := elementOf(array, "arrayJoin("+array.String()+")")
	if err != nil {
		return nil, err
	}
	s.block.unfolded.Put(array, element)
	s.block.deferred[element], s.block.elements = &unfolding{array: array}, append(s.block.elements, element)
	return element, nil
}

func (u *unfolding) provide(st *stage, element *expr.Column) error {
	arrays, err := st.compute(u.array)
	if err != nil {
		return err
	}
	elements := []*expr.Column{element}
	u.done = true
	st.push(&plan.ArrayJoin{Unary: st.input(), Arrays: arrays, Elements: elements, Output: slices.Concat(st.node.Columns(), elements)})
	return nil
}

// unfoldRest multiplies the rows for each arrayJoin whose value was folded away, as in toTypeName(arrayJoin(a)).
func (st *stage) unfoldRest() error {
	for _, element := range st.block.elements[:st.block.selectedElements] {
		if u := st.block.deferred[element].(*unfolding); !u.done && st.canCompute(u.array) {
			if err := u.provide(st, element); err != nil {
				return err
			}
		}
	}
	return nil
}

// canCompute is false for an array that grouping has left behind.
func (st *stage) canCompute(e expr.Expr) bool {
	return !slices.ContainsFunc(expr.Columns(e), func(c *expr.Column) bool { return !st.has[c] && st.block.deferred[c] == nil })
}
