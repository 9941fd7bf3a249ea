package projection

import (
	"slices"

	"github.com/mergetree/mergetree/internal/planner/expr"
	"github.com/mergetree/mergetree/internal/planner/plan"
	"github.com/mergetree/mergetree/internal/storage/catalog"
)

// A source is a scan under its filters and at most one Project.
type source struct {
	scan    *plan.Scan
	filters []expr.Expr // in the order in which they apply
	output  []*expr.Column
	values  []expr.Expr // of output
}

func mayProject(scan *plan.Scan) bool {
	return len(scan.Table.Projections) > 0 && !scan.Final && !scan.Sampled
}

// sourceOf returns nil for other nodes, and for those that no projection may serve.
func sourceOf(node plan.Node) *source {
	top := node
	project, computes := node.(*plan.Project)
	if computes {
		node = project.Input
	}
	var filters []expr.Expr
	for filter, ok := node.(*plan.Filter); ok; filter, ok = node.(*plan.Filter) {
		filters, node = slices.Insert(filters, 0, filter.Condition), filter.Input
	}
	scan, ok := node.(*plan.Scan)
	if !ok || !mayProject(scan) {
		return nil
	}
	s := &source{scan: scan, filters: filters, output: top.Columns(), values: expr.List(top.Columns())}
	if computes {
		s.values = project.Exprs
	}
	if slices.ContainsFunc(slices.Concat(s.tests(), s.values, scan.Conditions), dependsOnLayout) {
		return nil
	}
	return s
}

// dependsOnLayout reports whether e could tell a projection's rows or granules from the table's.
func dependsOnLayout(e expr.Expr) bool {
	depends := expr.IsVolatile(e)
	expr.Walk(e, func(e expr.Expr) bool {
		depends = depends || expr.CallOf(e, "indexHint") != nil
		return !depends
	})
	return depends
}

// tests returns the conditions that decide which rows the source gives.
func (s *source) tests() []expr.Expr { return slices.Concat(plan.Exprs(s.scan), s.filters) }

// valuesOf returns the expressions of some columns, and false unless the source gives them all.
func (s *source) valuesOf(columns []*expr.Column) (values []expr.Expr, ok bool) {
	for _, column := range columns {
		at := slices.Index(s.output, column)
		if at < 0 {
			return nil, false
		}
		values = append(values, s.values[at])
	}
	return values, true
}

// over restates the source for another table, with the given values as its output. Swap is as for
// expr.Replace. The result is nil if that leaves a column that the table does not have.
func (s *source) over(table *plan.Table, swap func(expr.Expr) expr.Expr, values []expr.Expr) *candidate {
	restate := func(list []expr.Expr) (restated []expr.Expr) {
		for _, e := range list {
			restated = append(restated, expr.Replace(e, swap))
		}
		return restated
	}
	isForeign := func(e expr.Expr) bool {
		return slices.ContainsFunc(expr.Columns(e), func(column *expr.Column) bool {
			_, own := table.OriginOf(column)
			return !own
		})
	}
	steps, filters, values := restate(plan.Exprs(s.scan)), restate(s.filters), restate(values)
	if slices.ContainsFunc(slices.Concat(steps, filters, values), isForeign) {
		return nil
	}
	scan := &plan.Scan{
		Table: table, Output: expr.Columns(slices.Concat(filters, values)...), Steps: slices.Clone(s.scan.Steps),
		Conditions: slices.DeleteFunc(restate(s.scan.Conditions), isForeign),
	}
	for i, step := range steps {
		scan.Steps[i].Condition = step
	}
	rows := &plan.Project{Unary: plan.Unary{Input: scan}}
	for _, filter := range filters {
		rows.Input = plan.NewFilter(rows.Input, filter)
	}
	for _, value := range values {
		rows.Add(value)
	}
	return &candidate{scan: scan, rows: rows}
}

// ofParts returns a copy of the source that reads only some parts.
func (s *source) ofParts(parts []*catalog.TablePart, values []expr.Expr) *plan.Project {
	from := s.scan.Table
	to := from.Open(from.Table, from.Snapshot.With(parts))
	return s.over(to, sameColumns(from, to), values).rows
}

// sameColumns swaps the columns of one table for those of the same name in another.
func sameColumns(from, to *plan.Table) func(expr.Expr) expr.Expr {
	return func(e expr.Expr) expr.Expr {
		column, _ := e.(*expr.Column)
		if origin, ok := from.OriginOf(column); ok && to.Column(origin.Name) != nil {
			return to.ColumnOf(origin, column.Type())
		}
		return nil
	}
}

// namesIn returns the stored columns that some expressions use, and false if they use any other.
func namesIn(table *plan.Table, list ...expr.Expr) (names []string, ok bool) {
	for _, column := range expr.Columns(list...) {
		origin, own := table.OriginOf(column)
		if !own || origin.Virtual {
			return nil, false
		}
		names = append(names, origin.Name)
	}
	return names, true
}
