package bind

import (
	"errors"
	"slices"
	"strings"

	"github.com/mergetree/mergetree/internal/base/errs"
	"github.com/mergetree/mergetree/internal/data/types"
	"github.com/mergetree/mergetree/internal/data/vector"
	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/planner/unnest"
	"github.com/mergetree/mergetree/parse"
)

// A correlation is what a subquery takes from the query around it.
type correlation struct {
	params []*expr.Column // as the subquery sees them
	values []expr.Expr    // over the outer query's columns
}

func (c *correlation) isCorrelated() bool { return len(c.params) > 0 }

func (c *correlation) param(b *Binder, value expr.Expr) *expr.Column {
	if i := slices.IndexFunc(c.values, func(other expr.Expr) bool { return expr.Equal(other, value) }); i >= 0 {
		return c.params[i]
	}
	if b.params == nil {
		b.params = map[*expr.Column]bool{}
	}
	param := expr.ColumnFor(value)
	c.params, c.values, b.params[param] = append(c.params, param), append(c.values, value), true
	return param
}

// lookUpOuter finds a column of a query around a subquery. Each subquery between them passes it on.
func (s *scope) lookUpOuter(parts []string) (named, error) {
	var between []*correlation
	for at := s; at != nil; at = at.parent {
		if at.correlation != nil {
			between = append(between, at.correlation)
		}
		if !at.correlates || between == nil {
			continue
		}
		found, err := at.lookUpColumn(parts)
		switch {
		case err != nil:
			return named{}, err
		case found.Expr == nil:
			continue
		case isInvariant(found.Expr):
			found.Expr, err = s.known(found.Expr)
			return found, err
		}
		for _, c := range slices.Backward(between) {
			found.Expr = c.param(s.binder, found.Expr)
		}
		return found, nil
	}
	return named{}, nil
}

// A lookup is a correlated subquery as a left join: each outer row takes its columns
// from one of the subquery's rows that satisfies the condition, or else has defaults.
type lookup struct {
	*correlation
	rows       plan.Node
	strictness parse.Strictness // AllMatches if the subquery has at most one row
	condition  expr.Expr        // may be nil
}

// lookUp has the columns of a subquery joined to the outer rows when they are first used.
func (s *scope) lookUp(l *lookup) error {
	if s.block.deferred == nil {
		return errors.New("a correlated subquery cannot be used outside a query")
	}
	for _, column := range l.rows.Columns() {
		s.block.deferred[column] = l
	}
	return nil
}

func (l *lookup) provide(st *stage, column *expr.Column) error {
	if l.rows == nil {
		return errs.Unsupported("the use of one correlated subquery, %s, both before and after GROUP BY", column)
	}
	values, err := each(l.values, st.prepare)
	if err != nil {
		return err
	}
	outer := plan.PassThrough(st.node)
	outer.Output, outer.Exprs = append(outer.Output, l.params...), append(outer.Exprs, values...)
	var conditions []expr.Expr
	if l.condition != nil {
		conditions = expr.Conjuncts(l.condition)
	}
	join, table, err := unnest.LeftJoin(st.block.env, outer, l.rows, l.params, l.strictness, conditions...)
	if l.rows = nil; err != nil {
		return err
	}
	if declared := st.block.binder.declared; table != nil {
		declared.Tables = append(declared.Tables, table)
	}
	st.push(join)
	return nil
}

// beforeLookups splits a condition in two, if some of it can thin the rows before a correlated subquery sees them.
func (b *block) beforeLookups(condition expr.Expr) [][]expr.Expr {
	looksUp := func(e expr.Expr) bool {
		return slices.ContainsFunc(expr.Columns(e), func(c *expr.Column) bool {
			_, ok := b.deferred[c].(*lookup)
			return ok
		})
	}
	if b.binder.params == nil || !looksUp(condition) {
		return [][]expr.Expr{{condition}}
	}
	var before, after []expr.Expr
	for _, conjunct := range expr.Conjuncts(condition) {
		if looksUp(conjunct) || len(after) > 0 && expr.CanFail(conjunct) {
			after = append(after, conjunct)
		} else {
			before = append(before, conjunct)
		}
	}
	return [][]expr.Expr{before, after}
}

func (s *scope) correlatedExists(query *nested) (expr.Expr, error) {
	if row, ok := singleRow(query.Node, expr.Bool(true)); ok && row.condition == nil {
		return expr.Bool(true), nil
	}
	return s.mark(query, withoutResults(query.Node), nil)
}

// withoutResults drops the operators that have no bearing on whether a query has a row.
func withoutResults(node plan.Node) plan.Node {
	switch node := node.(type) {
	case *plan.Limit:
		if node.Count == 0 || node.Offset > 0 {
			return node
		}
	case *plan.Project, *plan.Sort, *plan.Distinct:
	default:
		return node
	}
	return withoutResults(*node.Inputs()[0])
}

// mark returns a column that says whether a subquery has a row that satisfies a condition, or any row for nil.
func (s *scope) mark(query *nested, rows plan.Node, condition expr.Expr) (expr.Expr, error) {
	marked := plan.Select(rows, nil)
	if condition != nil {
		marked = plan.PassThrough(rows)
	}
	found := expr.NewColumn("exists", types.UInt8)
	marked.Output, marked.Exprs = append(marked.Output, found), append(marked.Exprs, expr.Bool(true))
	return found, s.lookUp(&lookup{query.correlation, marked, parse.AnyMatch, condition})
}

func (s *scope) correlatedScalar(query *nested, value expr.Expr) (_ expr.Expr, err error) {
	t := value.Type().Plain().OrNull()
	if row, ok := singleRow(query.Node, value); ok {
		value, err = s.ofOnlyRow(query, row)
	} else {
		value, err = s.ofFirstRow(query, value)
	}
	if err != nil {
		return nil, err
	}
	return expr.Cast(s.env, value, t)
}

// ofOnlyRow joins just the aggregates, and computes the value from them afterwards. Over no rows a
// count is thus 0, and another aggregate NULL.
func (s *scope) ofOnlyRow(query *nested, row onlyRow) (value expr.Expr, err error) {
	from, to := slices.Clone(query.params), slices.Clone(query.values)
	if row.groups != nil {
		row.groups.SkipEmpty = true
		results := plan.Select(row.groups, nil)
		for _, call := range row.groups.Calls {
			var result expr.Expr = call.Output
			if name := call.Func.Name; !strings.HasPrefix(name, "count") && !strings.HasPrefix(name, "uniq") {
				if result, err = expr.Cast(s.env, result, result.Type().OrNull()); err != nil {
					return nil, err
				}
			}
			from, to = append(from, call.Output), append(to, results.Add(result))
		}
		if err := s.lookUp(&lookup{query.correlation, results, parse.AllMatches, nil}); err != nil {
			return nil, err
		}
	}
	if value = row.value; row.condition != nil {
		if value, err = s.apply("if", row.condition, value, expr.NewConst(value.Type().OrNull(), vector.Default(value.Type().OrNull()))); err != nil {
			return nil, err
		}
	}
	return expr.Substitute(s.env, value, from, to)
}

// ofFirstRow takes the value of a subquery's row, and fails for an outer row that has several.
func (s *scope) ofFirstRow(query *nested, value expr.Expr) (expr.Expr, error) {
	value, err := expr.Cast(s.env, value, value.Type().Plain().OrNull())
	if err != nil {
		return nil, err
	}
	groups := &plan.Aggregate{Unary: plan.Unary{Input: project(query.Node, value)}, SkipEmpty: true}
	first, err := groups.Call(s.env, "any", groups.Input.Columns()...)
	if err != nil {
		return nil, err
	}
	count, err := groups.Call(s.env, "count")
	if err != nil {
		return nil, err
	}
	if err := s.lookUp(&lookup{query.correlation, groups, parse.AllMatches, nil}); err != nil {
		return nil, err
	}
	many, err := s.apply("greater", count, expr.Unsigned(1))
	if err != nil {
		return nil, err
	}
	failed, err := s.apply("throwIf", many, expr.Text(plan.ManyRows))
	if err != nil {
		return nil, err
	}
	return s.apply("if", failed, first, first)
}
